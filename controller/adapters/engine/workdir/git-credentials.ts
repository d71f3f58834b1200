import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Module } from "../../../api/config/template.ts";
import type { PassGitCredentials, ReadModuleLfs } from "../../../api/ports/engine.ts";
import type { Log } from "../../../api/ports/log.ts";
import type { Environment } from "../../os/process.ts";
import { mayFetchModules } from "./freeze.ts";

type Options = {
  passGitCredentials?: PassGitCredentials;
  readModuleLfs?: ReadModuleLfs;
  module: Module;
  /** The pool's. */
  env: Environment;
  scratchDir: string;
  log: Log;
};

/** A pool that sets one of these may reach servers that the controller cannot. */
const OWN_ACCESS = /^(GIT|SSH)_/;

/** The credentials are on disk only during `work`. It must not run a template's providers, which could read them. */
export async function withGitCredentials(
  { passGitCredentials, readModuleLfs, module, env: own, scratchDir, log }: Options,
  work: (env: Environment) => Promise<void>,
): Promise<void> {
  if (passGitCredentials === undefined || !mayFetchModules(module)) return work({});
  const directory = join(scratchDir, "git");
  await mkdir(directory, { mode: 0o700 });
  try {
    const { env, problems } = await passGitCredentials(directory);
    for (const error of problems) log.warn("Modules will be fetched without one of the git credentials", { error });
    // git-lfs, where it is installed, would download all of a repository's files, and not just the module's.
    const skipsLfs = readModuleLfs && !Object.keys(own).some((name) => OWN_ACCESS.test(name));
    await work(skipsLfs ? { ...env, GIT_LFS_SKIP_SMUDGE: "1" } : env);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
