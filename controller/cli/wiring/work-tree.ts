import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Environment, runProcess } from "../../adapters/os/process.ts";
import type { Tree } from "../../api/config/files.ts";
import type { Commit, History, LfsResult, Refs, Repositories, Repository } from "../../api/ports/git.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { oneLine } from "../../base/text.ts";
import type { SubmoduleEntry } from "../../config/template/locate.ts";

// A clone in CI has no submodule initialised and no LFS object, so those come from where it was cloned from.

const TIMEOUT_MS = 60_000;
const SUBMODULE = /(?:^|\0)160000 (\w+) \d\t([^\0]+)/g;

/** `origin` is the checkout's own path if it has none. */
export function withOrigin(checkout: Repository, origin: string, repositories: Repositories): Repository {
  const [own, remote] = [repositories.open(checkout.url), repositories.open(origin)];
  return {
    url: checkout.url,
    originUrl: remote.url,
    listRefs: (also): Promise<Refs> => checkout.listRefs(also),
    readTree: (commit, refs): Promise<Tree | undefined> => checkout.readTree(commit, refs),
    readHistory: (commit, refs): Promise<History> => checkout.readHistory(commit, refs),
    readCommit: (commit): Promise<Commit> => checkout.readCommit(commit),
    async readLfs(request): Promise<LfsResult> {
      const here = await own.readLfs?.({ ...request, lfsconfig: "" });
      const pointers = request.pointers.filter(({ oid }) => !here?.objects.has(oid));
      const there = pointers.length > 0 ? await remote.readLfs?.({ ...request, pointers }) : undefined;
      return { ...there, objects: new Map([...(here?.objects ?? []), ...(there?.objects ?? [])]) };
    },
  };
}

export function isInitialised(submodule: string): boolean {
  return existsSync(join(submodule, ".git"));
}

/** At the commits that `git add --all` would record: each one's own HEAD, or the index's if it is not initialised. */
export async function submodulesOf(top: string, environment: Environment): Promise<SubmoduleEntry[]> {
  const entries: SubmoduleEntry[] = [];
  for (const [, staged, path = ""] of (await git(top, environment, "ls-files", "--stage", "-z")).matchAll(SUBMODULE)) {
    const place = join(top, path);
    const read = ["--git-dir", join(place, ".git"), "rev-parse", "--verify", "HEAD"];
    // One that is broken must not stop a template that has no use for it.
    const head = isInitialised(place) ? await git(top, environment, ...read).catch(() => "") : "";
    entries.push({ kind: "submodule", path, commit: head.trim() || staged });
  }
  return entries;
}

/** With these submodules and no others. Whatever the tree has inside one is left out. */
export function withSubmodules(tree: Tree, submodules: readonly SubmoduleEntry[]): Tree {
  const isInside = (path: string): boolean => submodules.some((each) => path.startsWith(`${each.path}/`));
  const others = [...tree].filter(([path, { kind }]) => kind !== "submodule" && !isInside(path));
  return new Map([...others, ...submodules.map((entry) => [entry.path, entry] as const)]);
}

async function git(cwd: string, env: Environment, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runProcess({ program: "git", args, env, cwd, timeoutMs: TIMEOUT_MS }).catch(
    (error: unknown) => Promise.reject(new Failure("GitUnavailable", messageOf(error))),
  );
  if (code !== 0) throw new Failure("GitUnavailable", `${cwd}: ${oneLine(stderr.replaceAll("fatal: ", ""))}`);
  return stdout;
}
