import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Environment } from "../../adapters/os/process.ts";

/** The XDG specification says to ignore a relative path. */
function userDirectory(chosen: string | undefined, ...fallback: string[]): string {
  return join(chosen && isAbsolute(chosen) ? chosen : join(homedir(), ...fallback), "repool");
}

export function workDirectory(chosen: string | undefined, { XDG_CACHE_HOME }: Environment): string {
  return resolve(chosen || join(userDirectory(XDG_CACHE_HOME, ".cache"), "work"));
}

export function sandboxDirectory(chosen: string | undefined, { XDG_STATE_HOME }: Environment): string {
  return resolve(chosen || join(userDirectory(XDG_STATE_HOME, ".local", "state"), "sandbox"));
}

export function creationDirectory(name: string, { XDG_STATE_HOME }: Environment): string {
  return join(userDirectory(XDG_STATE_HOME, ".local", "state"), "create", name);
}

/** Not in the current directory, which may be a checkout of the config repo. */
export function kubeconfigCopy(cluster: string, { XDG_STATE_HOME }: Environment): string {
  return join(userDirectory(XDG_STATE_HOME, ".local", "state"), `${cluster}.kubeconfig`);
}

/** Not in the work directory, which may vanish. */
export function backupKeysDirectory({ XDG_STATE_HOME }: Environment): string {
  return join(userDirectory(XDG_STATE_HOME, ".local", "state"), "backup-keys");
}

export function backupKeyCopy(uid: string, environment: Environment): string {
  return join(backupKeysDirectory(environment), `${uid}.agekey`);
}
