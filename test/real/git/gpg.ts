import { execaSync } from "execa";
import { onTestFinished } from "vitest";
import { GIT_ENV, scratchDirectory } from "../../support/git.ts";

/** Real gpg, with a keyring of its own that has one key. `at` sets gpg's clock back. */
export function gpgKey({ algorithm = "ed25519", usage = "sign", life = "never", at = "", passphrase = "" } = {}) {
  const GNUPGHOME = scratchDirectory();
  const env = { ...GIT_ENV, GNUPGHOME };
  onTestFinished(() => void execaSync({ env })`gpgconf --kill gpg-agent`);
  const gpg = (args: string[], { input = "", time = "" } = {}) => {
    const clock = time ? ["--faked-system-time", `${time}T120000`] : [];
    return execaSync("gpg", ["--no-tty", "--pinentry-mode=loopback", "--passphrase", passphrase, ...clock, ...args], {
      env,
      input,
    }).stdout;
  };
  const fingerprints = () =>
    [...gpg(["--list-keys", "--with-colons"]).matchAll(/^fpr:+(\w+):/gm)].map(([, each]) => each);
  gpg(["--batch", "--quick-generate-key", "Dev <dev@example.com>", algorithm, usage, life], { time: at });
  const [fingerprint] = fingerprints();
  return {
    env,
    gpg,
    fingerprint,
    exported: () => `${gpg(["--armor", "--export"])}\n`,
    addSubkey(subkeyLife = "never") {
      gpg(["--batch", "--quick-add-key", fingerprint, "ed25519", "sign", subkeyLife], { time: at });
      return fingerprints().at(-1);
    },
    /** The key, or its subkey with this number. The reason is that it is no longer used, the mildest there is. */
    revoke: (subkey = 0) =>
      gpg(["--command-fd=0", "--edit-key", fingerprint], { input: `key ${subkey}\nrevkey\ny\n3\n\ny\nsave\n` }),
    sign: (input, { time = "", by = fingerprint, flags = [] } = {}) =>
      gpg(["--armor", "--detach-sign", "--local-user", `${by}!`, ...flags], { input, time }),
  };
}
