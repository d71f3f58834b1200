import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type LfsObjects, type LfsPointer, matchesPointer } from "../../api/config/lfs.ts";
import { quoteOutput } from "../git/transport/transport.ts";
import { type Environment, runProcess } from "../os/process.ts";

/** Enough to find git and its settings. The likes of GIT_DIR would point it at another repository. */
const PASSED_ON = /^(PATH|HOME|XDG_CONFIG_HOME|GIT_EXEC_PATH|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;
const TIMEOUT_MS = 30_000;

/** Reads the directory in which git-lfs keeps a local repository's objects. A damaged one counts as missing. */
export async function readLocalStore(
  path: string,
  pointers: readonly LfsPointer[],
  environment: Environment,
): Promise<LfsObjects> {
  const store = await storeOf(existsSync(path) ? path : `${path}.git`, environment);
  const objects = new Map<string, Uint8Array>();
  for (const pointer of pointers) {
    const { oid, size } = pointer;
    const file = join(store, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
    const found = await stat(file).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    const content = found?.isFile() && found.size === size && (await readFile(file));
    if (content && matchesPointer(content, pointer)) objects.set(oid, content);
  }
  return objects;
}

async function storeOf(path: string, environment: Environment): Promise<string> {
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => PASSED_ON.test(name)));
  async function git(...args: string[]): Promise<string> {
    const command = { program: "git", args: ["-C", path, ...args], env, timeoutMs: TIMEOUT_MS };
    const { code, stdout, stderr } = await runProcess(command);
    if (code !== 0) throw new Error(quoteOutput(stderr.replaceAll("fatal: ", "")));
    return stdout.replace(/\n$/, "");
  }
  const gitDirectory = await git("rev-parse", "--git-common-dir");
  return resolve(path, gitDirectory, await git("config", "--default", "lfs", "--get", "lfs.storage"));
}
