import type { Desired } from "../../api/config/desired.ts";
import type { Tree } from "../../api/config/files.ts";
import type { CommitId } from "../../api/config/template.ts";
import type { Plan, PlanFinding } from "../../api/plan.ts";
import type { Forge, PullRequest } from "../../api/ports/forge.ts";
import type { NamedRepositories } from "../../api/ports/git.ts";
import type { Log, Redactor } from "../../api/ports/log.ts";
import { isFailure, messageOf } from "../../base/failure.ts";
import type { Clock, Instant } from "../../base/time.ts";
import { findFiles } from "../../config/manifest/files.ts";
import { type AllowList, withPullRequestAllowList } from "../../config/template/allow.ts";
import type { SecretRules } from "../../config/template/allow-secrets.ts";
import { differingPaths, mergeTrees } from "../../config/template/merge.ts";
import { PLAN } from "../../render/plan/comment.ts";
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

type Observe = (cluster: string) => Observed | undefined;
type Reported = { stamp: string; text: string | undefined; until: Instant };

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

function touchesManifests(changed: readonly string[], trees: readonly Tree[], path: string): boolean {
  const found = trees.map((tree) => findFiles(tree, [path]));
  const paths = new Set(found.flatMap(({ files, obstacles }) => [...files, ...obstacles].map((each) => each.path)));
  return changed.some((each) => paths.has(each));
}

/** Keeps a plan and its check on each open request. */
export class RequestPlans {
  readonly #options: PlansOptions;
  readonly #writer: ForgeWriter;
  readonly #reported = new Map<number, Reported>();
  readonly #resources: RequestResources | undefined;
  #due: PullRequest[] = [];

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
    const { forge, clock } = this.#options;
    const open = await forge.openRequests(desired.source.branch);
    this.#resources?.keep(open);
    for (const number of this.#reported.keys())
      if (!open.some((each) => each.number === number)) this.#reported.delete(number);
    const isNew = ({ number, head }: PullRequest): boolean => !this.#reported.get(number)?.stamp.startsWith(head);
    const isDue = (request: PullRequest): boolean => {
      const reported = this.#reported.get(request.number);
      return reported?.stamp !== stampOf(request, desired) || clock.now() >= reported.until;
    };
    // Someone is waiting for those with a new head.
    this.#due = open.filter(isDue).sort((a, b) => Number(isNew(b)) - Number(isNew(a)));
  }

  /** Plans and reports the next due request. One that keeps failing, such as a locked one, is retried only seldom. */
  async reportNext(desired: Desired, observe: Observe): Promise<void> {
    const { clock, log } = this.#options;
    const request = this.#due.shift();
    if (!request) return;
    const stamp = stampOf(request, desired);
    try {
      await this.#report(request, stamp, desired, observe);
    } catch (error) {
      const before = this.#reported.get(request.number);
      // Its head may reach git a moment after the forge lists it.
      const again = before?.stamp === stamp;
      this.#reported.set(request.number, { stamp, text: before?.text, until: clock.now() + (again ? RETRY_MS : 0) });
      if (isFailure(error, "ForgeUnavailable")) throw error;
      log[again ? "warn" : "debug"](`${request.label} cannot be planned`, { error: messageOf(error) });
    }
  }

  async #report(request: PullRequest, stamp: string, desired: Desired, observe: Observe): Promise<void> {
    const { forge, clock, planFailOn: failOn = [] } = this.#options;
    const outsider = await this.#writer.isOutsider(request);
    const subjects: PreviewSubject[] = [];
    const plan = await this.#plan(request, desired, outsider, observe, subjects);
    const maxChars = Math.floor(forge.maxCommentChars * PLAN_SHARE);
    const text = plan
      ? renderPlanMarkdown(redacted(plan, this.#options.redactor), { maxChars })
      : "This request no longer touches a manifest.";
    // Another controller may word the same plan differently. Overwrite it only if our own text has changed.
    const before = this.#reported.get(request.number);
    const hasChanged = before?.text !== undefined && before.text !== text;
    const held = failOn.length > 0 ? desired.clusters.map(({ name }) => name).filter(observe) : [];
    const [check, ...drains] = requestChecks(plan, { path: desired.source.path, failOn, held });
    for (const drain of drains) await this.#writer.check(request.head, request.headRef, drain);
    await this.#writer.check(
      request.head,
      request.headRef,
      check,
      () => before?.stamp === stamp && before.text === text,
    );
    const section = { id: PLAN, stamp: `${stamp}:${check.state}`, text };
    const wrote = await this.#writer.comment(request, {
      sections: [section],
      mayCreate: plan !== undefined,
      shouldKeep: (present) => present.stamp === section.stamp && !hasChanged,
    });
    this.#resources?.note(request, plan && subjects, outsider);
    // Workloads change without a commit, so what a preflight has found, or not found, is looked at again.
    const mayChange = drains.length > 0 && plan?.changes.some(({ preflight }) => preflight);
    const retry = plan?.problems.length || mayChange ? clock.now() + RETRY_MS : Number.POSITIVE_INFINITY;
    this.#reported.set(request.number, { stamp, text, until: wrote && before?.stamp !== stamp ? 0 : retry });
  }

  /** Undefined if the request touches no manifest, and no template that a pool takes from the branch. */
  async #plan(
    request: PullRequest,
    desired: Desired,
    outsider: boolean,
    observe: Observe,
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
    const changed = own.length > 0 ? await differingPaths(forkTree, headTree) : [];
    const touches = touchesManifests(changed, [forkTree, headTree], path);
    if (!touches && (changed.length === 0 || !templateReposOf(desired).includes(config.url))) return undefined;

    // The head alone would seem to undo whatever the branch has gained since.
    const merge = await mergeTrees(tipTree, forkTree, headTree);
    const clean = merge.kind === "merged";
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
    if (touches) return plan;
    // Changes that the cluster has yet to apply, and manifests that were invalid before, are not caused by this
    // request.
    const mayMatter = ({ template }: Plan["changes"][number]): boolean => (template?.files?.length ?? 0) > 0;
    const refused = plan.problems.length > 0 && desired.pools.every(({ kind }) => kind === "valid");
    return refused || plan.changes.some(mayMatter) ? plan : undefined;
  }
}

/** The two commits that a plan is made from. */
function stampOf({ head }: PullRequest, desired: Desired): string {
  return `${head}:${tipOf(desired)}`;
}

function tipOf({ source, hold }: Desired): CommitId {
  return hold?.tip ?? source.commit;
}
