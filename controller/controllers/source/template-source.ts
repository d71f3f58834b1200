import type { Tree } from "../../api/config/files.ts";
import type { CommitId } from "../../api/config/template.ts";
import type { LfsResult, Refs, Repositories, Repository } from "../../api/ports/git.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import { branchesOf, missingCommit } from "../../config/template/choose.ts";
import { submoduleAddress } from "../../config/template/content/submodule-address.ts";
import type { SourcedTree, TreeSource } from "../../config/template/content/template-tree.ts";

/** Throws `TemplateNotFound` unless the commit is on a branch or tag. */
export type ReadPinned = (repository: Repository, commit: CommitId) => Promise<Tree>;

/** Every address that a repository's content names goes through `repositories`, and so past the allow-list. */
export function sourceIn(
  repository: Repository,
  repositories: Repositories,
  readPinned: ReadPinned = listAndRead,
): TreeSource {
  function open(address: string): Repository {
    try {
      return repositories.open(address);
    } catch (error) {
      // Opening asks no server, so this is the address's own fault.
      throw isFailure(error, "GitUnavailable") ? new Failure("TemplateInvalid", error.message) : error;
    }
  }

  return {
    async openSubmodule({ path, commit }, gitmodules): Promise<SourcedTree> {
      if (commit === undefined) throw new Failure("TemplateInvalid", "git has no commit for it");
      const submodule = open(submoduleAddress(gitmodules, path, repository.originUrl ?? repository.url));
      return { tree: await readPinned(submodule, commit), source: sourceIn(submodule, repositories, readPinned) };
    },
    async readLfs(pointers, lfsconfig): Promise<LfsResult> {
      if (!repository.readLfs) throw new Failure("TemplateInvalid", `${repository.url} gives no LFS files`);
      return repository.readLfs({ pointers, lfsconfig, checkAddress: open });
    },
  };
}

/** Undefined unless the commit is on a branch or tag. */
export async function readPublished(repository: Repository, commit: CommitId, refs: Refs): Promise<Tree | undefined> {
  const tree = await repository.readTree(commit, refs);
  return tree !== undefined && (await isOnBranchOrTag(repository, commit, refs)) ? tree : undefined;
}

async function listAndRead(repository: Repository, commit: CommitId): Promise<Tree> {
  const refs = await repository.listRefs();
  const tree = await readPublished(repository, commit, refs);
  if (tree === undefined) throw new Failure("TemplateNotFound", missingCommit(commit, { url: repository.url, refs }));
  return tree;
}

/** A forge also serves, by its hash, any commit of a pull request or a fork, and anyone can make one of those. */
async function isOnBranchOrTag(repository: Repository, commit: CommitId, refs: Refs): Promise<boolean> {
  const branches = branchesOf(refs).sort((a, b) => Number(b === refs.head) - Number(a === refs.head));
  const tips = new Set([...branches.flatMap((name) => refs.branches.get(name) ?? []), ...refs.tags.values()]);
  if (tips.has(commit)) return true;
  for (const tip of tips) {
    const { commits } = await repository.readHistory(tip, refs);
    if (commits.has(commit)) return true;
    for (const other of tips) if (commits.has(other)) tips.delete(other);
  }
  return false;
}
