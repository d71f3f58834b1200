import type { Accepted, Desired } from "../../api/config/desired.ts";
import type { CommitId, Module, TemplatePin } from "../../api/config/template.ts";
import type { FileDiff, TemplateChange, TemplateVersion } from "../../api/plan.ts";
import type { Repository } from "../../api/ports/git.ts";
import { Failure } from "../../base/failure.ts";
import { listedModule } from "../../config/template/listed.ts";
import { selectModule } from "../../config/template/select.ts";
import { sourceIn } from "../source/template-source.ts";
import { changedFiles, createDiffer, type FilePair } from "./diff.ts";
import { type GitSide, UNKNOWN_CONTENT } from "./git.ts";

/** Stands for a head that is no commit. */
export const CHECKOUT: CommitId = "0".repeat(40);
const MOST_SUBJECTS = 10;
const NOT_QUOTED = 'its repository may be private, so only "repool plan" shows it';

/** Whether the plan's readers may see the text of both templates. */
export type MayQuote = (before: TemplatePin, after: TemplatePin) => boolean;

type Sources = { side: GitSide; views: readonly Desired[]; mayQuote?: MayQuote };

export type TemplateComparison = { template: TemplateChange; diff: FileDiff[] };

function versionOf({ repository, path, ref, commit }: TemplatePin): TemplateVersion {
  return { ...(repository && { repository }), path, ref, ...(commit && commit !== CHECKOUT && { commit }) };
}

/** The action stands without these details, so a repository that will not give them only leaves them out. */
function unlessRefused<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error) => (error instanceof Failure ? undefined : Promise.reject(error)));
}

async function moduleOf({ spec, template }: Accepted, { side, views }: Sources): Promise<Module | undefined> {
  if (template.content === UNKNOWN_CONTENT) return undefined;
  const listed = listedModule(views, template.content);
  if (listed) return listed;
  // The cluster's record names a commit that no manifest does, as when a tag has moved.
  if (!template.repository || !template.commit) return undefined;
  const repository = side.repositories.open(template.repository);
  const tree = await repository.readTree(template.commit, await repository.listRefs());
  const source = sourceIn(repository, side.repositories);
  return tree && (await selectModule(tree, template.path, spec.engine.name, source)).module;
}

async function filesBetween(before: Accepted, after: Accepted, sources: Sources): Promise<FilePair[] | undefined> {
  if (before.template.content === after.template.content) return [];
  const [old, fresh] = await Promise.all([moduleOf(before, sources), moduleOf(after, sources)]);
  return old && fresh && changedFiles(old, fresh);
}

async function ancestorsOf(repository: Repository, commit: CommitId): Promise<ReadonlySet<CommitId>> {
  return (await repository.readHistory(commit, await repository.listRefs())).commits;
}

async function commitsBetween(
  before: TemplateVersion,
  after: TemplateVersion,
  side: GitSide,
): Promise<TemplateChange["commits"]> {
  if (!before.commit || !after.commit || !after.repository || before.repository !== after.repository) return undefined;
  const repository = side.repositories.open(after.repository);
  const had = await ancestorsOf(repository, before.commit);
  const has = await ancestorsOf(repository, after.commit);
  const [gained, lost] = [[...has].filter((id) => !had.has(id)), [...had].filter((id) => !has.has(id))];
  const latest: { id: CommitId; subject: string }[] = [];
  const queue = new Set([after.commit]);
  for (const id of queue) {
    if (had.has(id) || !has.has(id) || latest.length === MOST_SUBJECTS) continue;
    const { subject, parents } = await repository.readCommit(id);
    latest.push({ id, subject });
    for (const parent of parents) queue.add(parent);
  }
  return { gained: gained.length, lost: lost.length, latest };
}

/** How a pool's template differs from the one that it has. Pools that make the same move share the work. */
export function templateComparer(
  sources: Sources,
): (before: Accepted | undefined, after: Accepted) => Promise<TemplateComparison | undefined> {
  const compared = new Map<string, TemplateComparison>();
  const diffOf = createDiffer();
  return async (before, after): Promise<TemplateComparison | undefined> => {
    const to = versionOf(after.template);
    if (!before) return { template: { after: to }, diff: [] };
    const from = versionOf(before.template);
    const place = ({ repository, path, ref, content }: TemplatePin): string =>
      JSON.stringify([repository, path, ref, content]);
    if (place(before.template) === place(after.template)) return undefined;
    const key = JSON.stringify([from, to, before.template.content, after.template.content]);
    if (!compared.has(key)) {
      const pairs = await unlessRefused(filesBetween(before, after, sources));
      const files = pairs?.map(({ path, change }) => ({ path, change }));
      const isQuoted = sources.mayQuote?.(before.template, after.template) ?? true;
      const diff = isQuoted ? diffOf(pairs ?? []) : (files ?? []).map((file) => ({ ...file, note: NOT_QUOTED }));
      const commits = await unlessRefused(commitsBetween(from, to, sources.side));
      const template = { before: from, after: to, ...(files && { files }), ...(commits && { commits }) };
      compared.set(key, { template, diff });
    }
    return compared.get(key);
  };
}
