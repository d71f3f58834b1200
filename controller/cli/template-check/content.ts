import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { parseAddress } from "../../adapters/git/transport/address.ts";
import { readDirectoryTree } from "../../adapters/os/directory.ts";
import type { Environment } from "../../adapters/os/process.ts";
import { createRedactor } from "../../adapters/os/redaction.ts";
import type { ReadModuleLfs } from "../../api/ports/engine.ts";
import type { LfsResult, Repositories } from "../../api/ports/git.ts";
import { Failure } from "../../base/failure.ts";
import { withAllowList } from "../../config/template/allow.ts";
import { SUBMODULES_FILE } from "../../config/template/content/submodule-address.ts";
import type { SourcedTree, TreeSource } from "../../config/template/content/template-tree.ts";
import { sourceIn } from "../../controllers/source/template-source.ts";
import type { GitSettings } from "../wiring/git-settings.ts";
import { wireModuleLfs } from "../wiring/module-lfs.ts";
import { isInitialised, submodulesOf, withOrigin, withSubmodules } from "../wiring/work-tree.ts";

export type ContentSettings = GitSettings & { allowTemplates?: string[]; offline?: boolean };
type Options = ContentSettings & { cacheDir: string; environment: Environment };
type Access = { all: Repositories; allowed: Repositories };

const CACHE_NAME = /^(node_modules|\.terraform|\.terragrunt-cache)$/;

/** The files under `root` as they are on disk, initialised submodules included. What is not there is fetched. */
export async function readWorkTree(root: string, options: Options): Promise<SourcedTree & { readLfs: ReadModuleLfs }> {
  const { environment, offline } = options;
  let access: Promise<Access> | undefined;
  // Most templates need nothing fetched, and then neither git nor its client.
  const connect = (): Promise<Access> => {
    access ??= wire(root, options);
    return access;
  };

  async function remoteSource(top: string): Promise<TreeSource> {
    const { all, allowed } = await connect();
    return sourceIn(withOrigin(all.open(top), offline ? top : await originOf(top, environment), all), allowed);
  }

  async function read(top: string): Promise<SourcedTree> {
    const tree = await readDirectoryTree(top, (path) => !CACHE_NAME.test(posix.basename(path)));
    if (!existsSync(join(top, ".git"))) return { tree, source: undefined };
    const source: TreeSource = {
      async openSubmodule(entry, gitmodules): Promise<SourcedTree> {
        if (isInitialised(join(top, entry.path))) return read(join(top, entry.path));
        if (offline) throw new Failure("TemplateNotFound", "it is not initialised, and --offline fetches nothing");
        return (await remoteSource(top)).openSubmodule(entry, gitmodules);
      },
      readLfs: async (pointers, lfsconfig): Promise<LfsResult> =>
        (await remoteSource(top)).readLfs(pointers, offline ? "" : lfsconfig),
    };
    // Without a git that can read the index, as in many a container, a template that is all on disk can still be checked.
    const submodules = tree.has(SUBMODULES_FILE) ? await submodulesOf(top, environment).catch(() => []) : [];
    return { tree: withSubmodules(tree, submodules), source };
  }

  const readLfs: ReadModuleLfs = async (address, request) => {
    const { all, allowed } = await connect();
    return wireModuleLfs(all, allowed)(address, request);
  };
  return { ...(await read(root)), readLfs };
}

/** As for `repool plan`, the origin stands for the config repo. */
async function wire(root: string, options: Options): Promise<Access> {
  const { wireGit } = await import("../wiring/git.ts");
  const repo = await originOf(root, options.environment);
  const all = wireGit({ ...options, repo, redactor: createRedactor() });
  return { all, allowed: withAllowList(all, { ...options, repo }) };
}

/** The work tree's own path, if it has no origin that repool can use. */
async function originOf(top: string, environment: Environment): Promise<string> {
  const { Checkout } = await import("../plan/checkout.ts");
  const origin = (await new Checkout(top, environment).origin()) ?? top;
  try {
    parseAddress(origin);
    return origin;
  } catch {
    return top;
  }
}
