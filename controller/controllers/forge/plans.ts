import type { Desired } from "../../api/config/desired.ts";
import type { Tree } from "../../api/config/files.ts";
import type { CommitId } from "../../api/config/template.ts";
import type { Plan, PlanFinding } from "../../api/plan.ts";
import type { CheckTarget, CommitStatus, Forge, PullRequest } from "../../api/ports/forge.ts";
import type { NamedRepositories } from "../../api/ports/git.ts";
import type { Log, Redactor } from "../../api/ports/log.ts";
import { groupBy } from "../../base/collections.ts";
import { isFailure, messageOf } from "../../base/failure.ts";
import { isSameJson } from "../../base/json.ts";
import type { Clock, Instant } from "../../base/time.ts";
import { manifestInputs } from "../../config/kustomize/inputs.ts";
import { type ShapeChecker, shapeChecker } from "../../config/kustomize/kustomization.ts";
import { mergeWithRenames } from "../../config/merge/merge.ts";
import { type AllowList, withPullRequestAllowList } from "../../config/template/allow.ts";
import type { SecretRules } from "../../config/template/allow-secrets.ts";
import { differingPaths } from "../../config/template/merge.ts";
import { PLAN, type Section } from "../../render/plan/comment.ts";
import { renderPlanMarkdown } from "../../render/plan/markdown.ts";
import { redacted } from "../../render/plan/outline.ts";
import { type Observed, preview } from "../preview/preview.ts";
import { quotingFor, requestChecks } from "../preview/request-checks.ts";
import type { RequestResources } from "../preview/resources/requests.ts";
import type { PreviewSubject } from "../preview/resources/subject.ts";
import { ancestryOf, type Branch, forkOf, treeAt } from "../source/review-branch.ts";
import type { ForgeWriter } from "./writer.ts";

export type PlansOptions = AllowList &
  Partial<SecretRules> & {
    forge: Forge;
    /** With a cache of their own, so that fetching a large request holds up no poll. */
    repositories: NamedRepositories;
    release: string;
    builtIn: () => Promise<Tree>;
    /** Whether review rules are on. */
    reviewed: boolean;
    planFailOn?: readonly PlanFinding[];
    clock: Clock;
    log: Log;
    redactor: Redactor;
  };

/** The clusters whose Lease is ours. Each gives nothing while it cannot be read. */
type Held = ReadonlyMap<string, () => Observed | undefined>;
/** A request as it would be merged now, or as a merge queue would merge it, which is then its `head`. */
type Subject = { key: string; request: PullRequest; target: CheckTarget | undefined };
/** `said` is the head, the check's state and the text, less what changes with every push to the branch. */
type Reported = { stamp: string; said: string | undefined; until: Instant };
/** `hasMissed` is whether a held cluster could not be read. */
type Planned = { plan: Plan | undefined; subjects: PreviewSubject[]; hasMissed: boolean };
type Wording = { text: string; check: CommitStatus; drains: CommitStatus[]; said: string };
/** Against our own last report. Another controller may word the same plan differently, which is no reason to write. */
type Comparison = { isSameStamp: boolean; isSame: boolean; hasChanged: boolean };

/** A problem may pass by itself, as when the tag that a request names is pushed later. */
const RETRY_MS = 120_000;
/** The rest of the comment is for the engine's plans and the rollout. */
const PLAN_SHARE = 0.6;

function templateReposOf({ pools }: Desired): string[] {
  return pools.flatMap((pool) =>
    pool.kind === "valid" && pool.template.kind === "found"
      ? [pool.template.pin.repository ?? [], pool.template.module.addresses ?? []].flat()
      : [],
  );
}

/** A symlink or a submodule can change which files are found, or what is left unread, though no file changes. */
async function touchesManifests(
  changed: readonly string[],
  trees: readonly Tree[],
  path: string,
  check: ShapeChecker,
): Promise<boolean> {
  const inputs = await Promise.all(trees.map((tree) => manifestInputs(tree, path, check)));
  const files = new Set(inputs.flatMap((each) => each.files));
  return changed.some((each) => files.has(each)) || !isSameJson(inputs.at(-2)?.layout, inputs.at(-1)?.layout);
}

/** A template that follows a branch is at another commit after each push, though its files are the same. */
function withoutPresentCommits(text: string, plan: Plan | undefined): string {
  const commits = new Set(plan?.changes.flatMap(({ template }) => template?.before?.commit?.slice(0, 7) ?? []));
  return [...commits].reduce((rest, commit) => rest.replaceAll(commit, ""), text);
}

function compare(before: Reported | undefined, stamp: string, said: string): Comparison {
  const isSame = before?.said === said;
  return { isSameStamp: before?.stamp === stamp, isSame, hasChanged: before?.said !== undefined && !isSame };
}

/** Whether the plan may come out differently with no new commit. */
function shouldPlanAgain({ plan, hasMissed }: Planned, { drains }: Wording): boolean {
  if (hasMissed || plan?.problems.length) return true;
  // Workloads change without a commit, so what a preflight has found, or not found, is looked at again.
  return drains.length > 0 && plan !== undefined && plan.changes.some(({ preflight }) => preflight);
}

function subjectsOf(requests: readonly PullRequest[], targets: readonly CheckTarget[]): Subject[] {
  const byRequest = groupBy(targets, ({ number }) => number);
  return requests.flatMap((request) => {
    const own = byRequest.get(request.number) ?? [];
    const queued = own
      .filter((target) => target.queued)
      .map((target) => ({
        key: `${request.label} ${target.commit}`,
        request: { ...request, head: target.commit },
        target,
      }));
    return [...queued, { key: request.label, request, target: own.find((target) => !target.queued) }];
  });
}

/** Keeps a plan and its check on each open request, and the check on each commit of a merge queue. */
export class RequestPlans {
  readonly #options: PlansOptions;
  readonly #writer: ForgeWriter;
  readonly #reported = new Map<string, Reported>();
  readonly #checkShape = shapeChecker();
  #due: Subject[] = [];
  readonly #resources: RequestResources | undefined;

  constructor(options: PlansOptions, writer: ForgeWriter, resources?: RequestResources) {
    this.#resources = resources;
    this.#options = options;
    this.#writer = writer;
  }

  get busy(): boolean {
    return this.#due.length > 0;
  }

  /** Makes every request due at the next poll. */
  expire(): void {
    for (const reported of this.#reported.values()) reported.until = 0;
  }

  async list(desired: Desired): Promise<void> {
    const { forge, clock, repositories, repo } = this.#options;
    const { branch } = desired.source;
    const open = await forge.openRequests(branch);
    this.#resources?.keep(open);
    const targets = await forge.checkTargets(
      branch,
      open,
      async () => (await repositories.open(repo).listRefs()).branches,
    );
    const subjects = subjectsOf(open, targets);
    const keys = new Set(subjects.map(({ key }) => key));
    for (const key of this.#reported.keys()) if (!keys.has(key)) this.#reported.delete(key);
    const isNew = ({ key, request }: Subject): boolean => !this.#reported.get(key)?.stamp.startsWith(request.head);
    const isDue = (subject: Subject): boolean => {
      const reported = this.#reported.get(subject.key);
      return reported?.stamp !== stampOf(subject, desired) || clock.now() >= reported.until;
    };
    // Someone is waiting for those with a new head, and a whole queue for one of its commits.
    const urgency = (subject: Subject): number => (isNew(subject) ? (subject.target?.queued ? 2 : 1) : 0);
    this.#due = subjects.filter(isDue).sort((a, b) => urgency(b) - urgency(a));
  }

  /** Plans and reports the next due request. One that keeps failing, such as a locked one, is retried only seldom. */
  async reportNext(desired: Desired, held: Held): Promise<void> {
    const { clock, log } = this.#options;
    const subject = this.#due.shift();
    if (!subject) return;
    const stamp = stampOf(subject, desired);
    try {
      await this.#report(subject, stamp, desired, held);
    } catch (error) {
      const before = this.#reported.get(subject.key);
      // Its head may reach git a moment after the forge lists it.
      const again = before?.stamp === stamp;
      this.#reported.set(subject.key, { stamp, said: before?.said, until: clock.now() + (again ? RETRY_MS : 0) });
      if (isFailure(error, "ForgeUnavailable")) throw error;
      log[again ? "warn" : "debug"](`${subject.key} cannot be planned`, { error: messageOf(error) });
    }
  }

  async #report({ key, request, target }: Subject, stamp: string, desired: Desired, held: Held): Promise<void> {
    // Only someone with write access can queue a request, and a queue's commit gets no comment.
    const outsider = !target?.queued && (await this.#writer.isOutsider(request));
    const planned = await this.#planObserving(request, desired, outsider, held);
    const { plan, subjects } = planned;
    const wording = this.#word(plan, request, desired, held);
    const comparison = compare(this.#reported.get(key), stamp, wording.said);
    if (target) await this.#writeChecks(target, wording, comparison);
    const wrote = !target?.queued && (await this.#writeComment(request, desired, plan, wording, comparison));
    if (!target?.queued) this.#resources?.note(request, plan && subjects, outsider);
    const retry = shouldPlanAgain(planned, wording) ? this.#options.clock.now() + RETRY_MS : Number.POSITIVE_INFINITY;
    this.#reported.set(key, { stamp, said: wording.said, until: wrote && !comparison.isSameStamp ? 0 : retry });
  }

  async #planObserving(request: PullRequest, desired: Desired, outsider: boolean, held: Held): Promise<Planned> {
    const subjects: PreviewSubject[] = [];
    let hasMissed = false;
    const observe = (cluster: string): Observed | undefined => {
      const observed = held.get(cluster)?.();
      hasMissed ||= !observed && held.has(cluster);
      return observed;
    };
    const plan = await this.#plan(request, desired, outsider, observe, subjects);
    return { plan, subjects, hasMissed };
  }

  #word(plan: Plan | undefined, { head }: PullRequest, { source }: Desired, held: Held): Wording {
    const { forge, redactor, planFailOn: failOn = [] } = this.#options;
    const maxChars = Math.floor(forge.maxCommentChars * PLAN_SHARE);
    const text = plan
      ? renderPlanMarkdown(redacted(plan, redactor), { maxChars })
      : "This request no longer touches a manifest.";
    const [check, ...drains] = requestChecks(plan, { path: source.path, failOn, held: [...held.keys()] });
    return { text, check, drains, said: `${head} ${check.state} ${withoutPresentCommits(text, plan)}` };
  }

  async #writeChecks(
    { commit, ref, pipeline }: CheckTarget,
    { check, drains }: Wording,
    { isSame, isSameStamp }: Comparison,
  ): Promise<void> {
    const shouldKeep = ({ state }: CommitStatus): boolean => isSame && (isSameStamp || state === check.state);
    for (const drain of drains) await this.#writer.check(commit, ref, { ...drain, pipeline });
    await this.#writer.check(commit, ref, { ...check, pipeline }, shouldKeep);
  }

  /** Returns whether it wrote. */
  #writeComment(
    request: PullRequest,
    desired: Desired,
    plan: Plan | undefined,
    { text, check }: Wording,
    { isSame, hasChanged }: Comparison,
  ): Promise<boolean> {
    const section = { id: PLAN, stamp: `${request.head}:${tipOf(desired)}:${check.state}`, text };
    const shouldKeep = (present: Section): boolean =>
      present.stamp === section.stamp ? !hasChanged : isSame && present.stamp.endsWith(`:${check.state}`);
    return this.#writer.comment(request, { sections: [section], mayCreate: plan !== undefined, shouldKeep });
  }

  /** Undefined if the request touches no manifest, and no template that a pool takes from the branch. */
  async #plan(
    request: PullRequest,
    desired: Desired,
    outsider: boolean,
    observe: (cluster: string) => Observed | undefined,
    subjects: PreviewSubject[],
  ): Promise<Plan | undefined> {
    const options = this.#options;
    const { path, branch: name } = desired.source;
    const config = options.repositories.open(options.repo);
    const branch: Branch = { config, name, refs: await config.listRefs({ pulls: true }) };
    const tip = tipOf(desired);
    const [tipTree, headTree] = [await treeAt(branch, tip), await treeAt(branch, request.head)];
    const merged = await ancestryOf(branch, tip);
    const own = [...(await ancestryOf(branch, request.head))].filter((id) => !merged.has(id));
    const fork = await forkOf(branch, new Set(own));
    const forkTree = fork === undefined ? tipTree : await treeAt(branch, fork);
    if (own.length === 0) return undefined;

    // The head alone would seem to undo whatever the branch has gained since, and may edit a file by its former name.
    const merge = await mergeWithRenames(tipTree, forkTree, headTree);
    const clean = merge.kind === "merged";
    const changed = clean
      ? await differingPaths(tipTree, merge.tree)
      : [merge.path, ...(await differingPaths(forkTree, headTree))];
    const trees = clean ? [tipTree, merge.tree] : [tipTree, forkTree, headTree];
    const touches = await touchesManifests(changed, trees, path, this.#checkShape);
    if (!touches && (changed.length === 0 || !templateReposOf(desired).includes(config.url))) return undefined;

    const plan = await preview({
      ...options,
      repositories: withPullRequestAllowList(options.repositories, options, templateReposOf(desired), outsider),
      config,
      branch: name,
      path,
      base: clean ? { tree: tipTree, commit: tip } : { tree: forkTree, commit: fork ?? tip },
      head: { tree: clean ? merge.tree : headTree, commit: request.head },
      now: options.clock.now(),
      observe: async (cluster) => (outsider || !clean ? undefined : observe(cluster)),
      mayQuote: quotingFor(config.url, outsider),
      onSubjects: (found) => void subjects.push(...found),
    });
    if (!clean) plan.warnings.push(`${merge.path} conflicts with ${name}, so this is the plan from their merge base.`);
    for (const { template: { before, after, commits } = {} } of plan.changes) {
      // The head stands in for the merge, which will have all of the branch's commits too.
      if (commits && after?.commit === request.head && merged.has(before?.commit ?? "")) commits.lost = 0;
    }
    if (touches) return plan;
    // Changes that the cluster has yet to apply, and manifests that were invalid before, are not caused by this
    // request. Files that could not be compared may be.
    const mayMatter = ({ template }: Plan["changes"][number]): boolean =>
      template?.before !== undefined && template.files?.length !== 0;
    const refused = plan.problems.length > 0 && desired.pools.every(({ kind }) => kind === "valid");
    return refused || plan.changes.some(mayMatter) ? plan : undefined;
  }
}

/** The two commits that a plan is made from, and where its check goes. */
function stampOf({ request, target }: Subject, desired: Desired): string {
  return [request.head, tipOf(desired), target?.commit, target?.pipeline].join(":");
}

function tipOf({ source, hold }: Desired): CommitId {
  return hold?.tip ?? source.commit;
}
