# For each entry of the value `secrets`: the variables that it sets, and the key of the Secret that each points to.
# The chart and `repool bootstrap` both read this.
gitToken: { REPOOL_GIT_TOKEN_FILE: token }
gitSsh: { REPOOL_GIT_SSH_KEY: ssh-privatekey, REPOOL_GIT_KNOWN_HOSTS: known_hosts }
githubApp: { REPOOL_GITHUB_APP_KEY_FILE: private-key }
statusSigning: { REPOOL_STATUS_SIGNING_KEY: ssh-privatekey }
allowedSigners: { REPOOL_ALLOWED_SIGNERS: allowed_signers }
webhook: { REPOOL_WEBHOOK_SECRET_FILE: secret }
notify: { REPOOL_NOTIFY_URL_FILE: url }
backupKey: { REPOOL_BACKUP_KEY_FILE: age.agekey }
