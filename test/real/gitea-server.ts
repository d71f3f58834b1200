import { chown, copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { vi } from "vitest";
import { startProcess } from "../support/process.ts";
import { requireIsolation } from "./isolation/isolate.ts";
import { condaPrefix } from "./programs.ts";

const HOST = "127.0.0.1:3077";
const NOBODY = 65_534;
const PEOPLE = ["owner", "bot", "author", "writer", "stranger"];
export const WAIT = { timeout: 60_000, interval: 300 };

const SETTINGS = `
RUN_USER = nobody
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = 3077
ROOT_URL = http://${HOST}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
; So that even short lists have pages.
MAX_RESPONSE_ITEMS = 2
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
`;

const SIGNING = `
[repository.signing]
SIGNING_KEY = gitea@example.com
SIGNING_NAME = Gitea
SIGNING_EMAIL = gitea@example.com
MERGES = always
`;

/** A real Gitea on loopback, with an account and a token for each of a few people. It can sign its merges with gpg. `settings` go in its app.ini. */
export async function startGitea({ signs = false, settings = "" } = {}) {
  // The port is fixed, and free only in a network namespace of our own.
  requireIsolation();
  const home = await mkdtemp(join(tmpdir(), "repool-gitea-"));
  const [program, config] = [join(home, "gitea"), join(home, "app.ini")];
  // Gitea does not run as root, and nobody else can reach root's cache.
  await copyFile(join(condaPrefix("gitea"), "bin", "gitea"), program);
  await writeFile(config, SETTINGS + settings + (signs ? SIGNING : ""));
  for (const path of [home, program, config]) await chown(path, NOBODY, NOBODY);
  const env = {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    HOME: home,
    USER: "nobody",
    GITEA_WORK_DIR: home,
    GNUPGHOME: home,
  };
  const asNobody = [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
  const command = [...asNobody, program, "--config", config];
  const run = execa({ env, extendEnv: false, cwd: home });
  if (signs)
    await run`setpriv ${asNobody} gpg --batch --passphrase ${""} --quick-generate-key gitea@example.com ed25519`;
  const gitea = (...args) => execa("setpriv", [...command, ...args], { env, extendEnv: false, cwd: home });

  await gitea("migrate");
  const tokens = {};
  for (const name of PEOPLE) {
    const account = ["--username", name, "--email", `${name}@example.com`, "--random-password"];
    await gitea("admin", "user", "create", ...account, "--must-change-password=false");
    const scopes = name === "bot" ? "write:repository,write:issue,read:user" : "all";
    const made = await gitea("admin", "user", "generate-access-token", "--username", name, "--scopes", scopes, "--raw");
    tokens[name] = /[\da-f]{40}/.exec(made.stdout)[0];
  }
  const outputFile = join(home, "server.log");
  const server = await startProcess({ program: "setpriv", args: [...command, "web"], env, cwd: home, outputFile });

  async function call(who, method, path, body) {
    const headers = { authorization: `token ${tokens[who]}`, "content-type": "application/json" };
    const response = await fetch(`http://${HOST}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }
  await vi.waitFor(() => call("owner", "GET", "/user"), { timeout: 60_000, interval: 200 });

  /** Gitea handles a push in the background. A merge that overtakes that work can lose the request's list of commits. */
  async function settle() {
    await gitea("manager", "flush-queues");
    const busy = async () =>
      /pushUpdates|AddTestPullRequestTask/.test((await gitea("manager", "processes", "--stacktraces")).stdout);
    await vi.waitUntil(async () => !(await busy()), { timeout: 60_000, interval: 100 });
  }

  /** A repo of the owner's that all but the stranger may write to. The author opens and merges its requests. */
  async function createProject(name) {
    const api = (who, method, path, body) => call(who, method, `/repos/owner/${name}${path}`, body);
    await call("owner", "POST", "/user/repos", { name, default_branch: "main" });
    for (const who of ["bot", "author", "writer"])
      await api("owner", "PUT", `/collaborators/${who}`, { permission: "write" });

    async function openRequest(head, base) {
      // Gitea learns of a push a moment after git does.
      return (await vi.waitFor(() => api("author", "POST", "/pulls", { base, head, title: head }), WAIT)).number;
    }
    async function mergeRequest(number, style) {
      await settle();
      // Gitea refuses until it has checked for conflicts.
      await vi.waitFor(() => api("author", "POST", `/pulls/${number}/merge`, { Do: style }), WAIT);
    }
    return { api, openRequest, mergeRequest };
  }

  return {
    tokens,
    call,
    createProject,
    settle,
    url: (project, who) => `http://${who ? `${who}:${tokens[who]}@` : ""}${HOST}/${project}.git`,
    async stop() {
      await server.stop();
      if (signs) await run`setpriv ${asNobody} gpgconf --kill gpg-agent`;
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
