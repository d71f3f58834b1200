import type { Desired } from "../../../api/config/desired.ts";
import type { Cluster } from "../../../api/ports/cluster.ts";
import type { Forge, PullRequest } from "../../../api/ports/forge.ts";
import type { ResourceOutcome } from "../../../api/resources.ts";
import { messageOf } from "../../../base/failure.ts";
import { digestOf } from "../../../base/hash.ts";
import type { Instant } from "../../../base/time.ts";
import { counted, named } from "../../../base/words.ts";
import { markerFor, type Section, sectionsOf } from "../../../render/plan/comment.ts";
import { redacted } from "../../../render/plan/outline.ts";
import { renderResources } from "../../../render/plan/resources.ts";
import type { ForgeWriter } from "../../forge/writer.ts";
import type { Observed } from "../preview.ts";
import type { SubjectRun } from "./plan-subject.ts";
import { filesToRun, type RunnerDeps, SubjectRunner } from "./runner.ts";
import { digestOfSubject, type PreviewSubject, titleOfSubject } from "./subject.ts";
import { whyUntrusted } from "./trust.ts";

export type ResourceOptions = {
  /** Absent if the engine is to plan no request. */
  engine?: RunnerDeps;
  planResources?: "safe" | "approved" | "never";
  forge: Forge;
  requireApprovals?: number;
  allowedSigners?: string;
};

type Held = ReadonlyMap<string, () => Observed | undefined>;

type Files = Pick<SubjectRun, "module" | "snapshot">;

/** `files` are those that were judged, and no others may run. `doubt` says why it waits for an approval. */
type Item = {
  subject: PreviewSubject;
  files?: Files;
  outcome: ResourceOutcome;
  doubt?: string;
  tries: number;
  retryAt?: Instant;
};

/** One request's section for one cluster. Each cluster has its own, since only its Lease's holder can fill it. */
type Entry = {
  request: PullRequest;
  cluster: string;
  outsider: boolean;
  maxChars: number;
  /** Of all that the section depends on. */
  digest: string;
  items: Item[];
  /** `confirm` reads the comment again after a write, since another controller may have edited it at the same moment. */
  next: "begin" | "write" | "confirm" | undefined;
  /** When to ask for approvals, or to try a failed step again. */
  lookAt: Instant;
  hasFailed?: boolean;
  ended: AbortController;
};

const MOST_SUBJECTS = 10;
const MOST_TRIES = 3;
const LOOK_MS = 60_000;
/** Of a comment, for all clusters together. The plan and the rollout have the rest. */
const SHARE = 0.2;
const LEAST_CHARS = 800;
const PENDING: ResourceOutcome = { kind: "pending" };

const none = (why: string): ResourceOutcome => ({ kind: "none", why });

/** Keeps the engine's view of each open request in its comment. The engine runs in the background, one plan at a time. */
export class RequestResources {
  readonly #options: ResourceOptions & { engine: RunnerDeps };
  readonly #writer: ForgeWriter;
  readonly #onNews: () => void;
  readonly #runner: SubjectRunner;
  readonly #entries = new Map<string, Entry>();
  #held: Held = new Map();

  constructor(options: ResourceOptions & { engine: RunnerDeps }, writer: ForgeWriter, onNews: () => void) {
    this.#options = options;
    this.#writer = writer;
    this.#onNews = onNews;
    this.#runner = new SubjectRunner(options.engine);
  }

  /** Drops the work for clusters whose Lease is no longer ours. */
  hold(held: Held): void {
    this.#held = held;
    this.#drop(({ cluster }) => !held.has(cluster));
  }

  /** Drops the work for requests that have been closed or pushed to. */
  keep(open: readonly PullRequest[]): void {
    const heads = new Map(open.map(({ number, head }) => [number, head]));
    this.#drop(({ request }) => !heads.has(request.number));
    // After a push it is remembered, since its section may have to be cleared.
    for (const { request, ended } of this.#entries.values())
      if (heads.get(request.number) !== request.head) ended.abort();
  }

  /** After each plan of a request. `subjects` is undefined if it touches no manifest. */
  note(request: PullRequest, subjects: readonly PreviewSubject[] | undefined, outsider: boolean): void {
    const clusters = new Set(subjects?.map(({ record }) => record.cluster));
    const maxChars = Math.max(LEAST_CHARS, (this.#options.forge.maxCommentChars * SHARE) / Math.max(1, clusters.size));
    const { planResources, requireApprovals, allowedSigners } = this.#options;
    const rules = `${planResources} ${requireApprovals} ${allowedSigners}`;
    for (const cluster of this.#held.keys()) {
      const key = `${request.number} ${cluster}`;
      const before = this.#entries.get(key);
      const own = (subjects ?? []).filter(({ record }) => record.cluster === cluster);
      const digest = digestOf([outsider, rules, ...own.map(digestOfSubject)]).slice(0, 32);
      const isSame = before?.digest === digest && before.request.head === request.head && !before.ended.signal.aborted;
      if (isSame || (!subjects && !before)) continue;
      before?.ended.abort();
      const items = own.map((subject) => ({ subject, outcome: PENDING, tries: 0 }));
      const ended = new AbortController();
      this.#entries.set(key, { request, cluster, outsider, maxChars, digest, items, next: "begin", lookAt: 0, ended });
    }
  }

  /** One step for each section that is due. They are the forge loop's to take, so that no two edit a comment at once. */
  due(desired: Desired): (() => Promise<void>)[] {
    const { clock, log } = this.#options.engine;
    const isDue = ({ next, items, lookAt, ended }: Entry): boolean =>
      !ended.signal.aborted && clock.now() >= lookAt && (next !== undefined || items.some(isWaiting));
    return [...this.#entries.values()].filter(isDue).map((entry) => async (): Promise<void> => {
      try {
        await this.#step(entry, desired);
      } catch (error) {
        // One that keeps failing, such as a locked one, must not keep the loop from the others.
        entry.lookAt = clock.now() + LOOK_MS;
        const level = entry.hasFailed ? "debug" : "warn";
        log[level](`the resources of ${entry.request.label} cannot be shown`, { error: messageOf(error) });
        entry.hasFailed = true;
      }
    });
  }

  #drop(isOver: (entry: Entry) => boolean): void {
    for (const [key, entry] of this.#entries) {
      if (!isOver(entry)) continue;
      entry.ended.abort();
      this.#entries.delete(key);
    }
  }

  async #step(entry: Entry, desired: Desired): Promise<void> {
    const { clock } = this.#options.engine;
    const cluster = this.#held.get(entry.cluster)?.()?.cluster;
    if (!cluster) throw new Error(`${entry.cluster} cannot be read now`);
    if (entry.next === "begin") {
      if (await this.#isWritten(entry, desired)) return void Object.assign(entry, { next: undefined, items: [] });
      for (const [index, item] of entry.items.entries()) await this.#judge(entry, item, index, cluster);
      entry.next = "write";
    }
    const isApproved = entry.items.some(({ doubt }) => doubt) && (await this.#isApproved(entry.request));
    for (const item of entry.items) {
      const mayStart = item.doubt ? isApproved : clock.now() >= (item.retryAt ?? Number.POSITIVE_INFINITY);
      if (mayStart) this.#start(entry, item, cluster, desired);
    }
    const { next } = entry;
    entry.next = undefined;
    const wrote = await (next && this.#write(entry))?.catch((error: unknown) => {
      entry.next = next;
      throw error;
    });
    if (wrote && next === "write") entry.next ??= "confirm";
    entry.lookAt = entry.next ? 0 : clock.now() + LOOK_MS;
    // The templates' files are let go of.
    if (!entry.next && entry.items.every(isFinal)) entry.items = [];
  }

  /** Whether the comment says all there is to say, as it may after a restart. */
  async #isWritten({ request, cluster, digest, items }: Entry, { source }: Desired): Promise<boolean> {
    const comments = await this.#options.forge.ownComments(request);
    const own = comments.filter(({ body }) => body.startsWith(markerFor(source.path)));
    const present = own.flatMap(({ body }) => sectionsOf(body)).find(({ id }) => id === sectionId(cluster));
    return present ? [digest, `${digest}:${request.head}`].includes(present.stamp) : items.length === 0;
  }

  async #judge(entry: Entry, item: Item, index: number, cluster: Cluster): Promise<void> {
    const { planResources, requireApprovals, allowedSigners } = this.#options;
    const { subject } = item;
    const settled = whyNever(entry, subject, index) ?? this.#runner.known(subject);
    if (settled) return void Object.assign(item, { outcome: settled });
    const { module, snapshot } = await filesToRun(cluster, subject);
    if (!module) return void Object.assign(item, { outcome: none("Git no longer has its template's files.") });
    item.files = { module, snapshot };
    const doubt = whyUntrusted(subject.trusted, subject.asked, module);
    if (!doubt) return void Object.assign(item, { retryAt: 0 });
    const why = `A plan runs the template with its credentials, and ${doubt}.`;
    // By default, approvals allow a plan only where they would be enough to have the code applied.
    if (planResources !== "approved" && (!requireApprovals || allowedSigners)) {
      const remedy = "With --plan-resources approved, the controller plans it once it is approved.";
      return void Object.assign(item, { outcome: none(`${why} ${remedy}`) });
    }
    const who = `${counted(requireApprovals ?? 1, "approval")} of this head, from others who may write to the repo`;
    Object.assign(item, { doubt, outcome: none(`${why} It is planned once the request has ${who}.`) });
  }

  async #isApproved(request: PullRequest): Promise<boolean> {
    const { forge, requireApprovals = 1 } = this.#options;
    const valid = (await forge.approvalsOf(request, "open")).filter(
      ({ by, atHead, atTarget, mayWrite }) => atHead && atTarget && mayWrite && by.id !== request.author.id,
    );
    return valid.length >= requireApprovals;
  }

  #start(entry: Entry, item: Item, cluster: Cluster, { clusters }: Desired): void {
    const { subject, files } = item;
    if (!files) throw new Error(`${titleOfSubject(subject)} has not been judged`);
    const manifest = clusters.find(({ name }) => name === entry.cluster);
    const clusterSpec = manifest?.kind === "valid" ? manifest.spec : undefined;
    if (item.doubt) entry.next = "write";
    [item.outcome, item.doubt, item.retryAt] = [PENDING, undefined, undefined];
    void this.#runner.run({ ...files, cluster, clusterSpec, subject, signal: entry.ended.signal }).then((ran) => {
      if (!ran) return;
      item.outcome = ran.outcome;
      if (ran.mayPass && ++item.tries < MOST_TRIES) item.retryAt = this.#options.engine.clock.now() + LOOK_MS;
      // One edit tells of all that were under way.
      if (entry.items.some(({ outcome }) => outcome === PENDING)) return;
      [entry.next, entry.lookAt] = ["write", 0];
      this.#onNews();
    });
  }

  #write({ request, cluster, maxChars, digest, items }: Entry): Promise<boolean> {
    const { engine } = this.#options;
    const reports = items.map(({ subject, outcome }) => ({ of: titleOfSubject(subject), outcome }));
    const text = renderResources(cluster, redacted(reports, engine.redactor), maxChars);
    // A failure may have been mended by the next push, even if that changes nothing here.
    const final = items.some(({ outcome }) => outcome.kind === "failed") ? `${digest}:${request.head}` : digest;
    const section: Section = { id: sectionId(cluster), stamp: items.every(isFinal) ? final : "open", text };
    return this.#writer.comment(request, { sections: [section], mayCreate: false, shouldKeep: () => false });
  }
}

/** No pool's section has such an id, and it sorts before them all. */
function sectionId(cluster: string): string {
  return `+resources:${cluster}`;
}

function isWaiting({ doubt, retryAt }: Item): boolean {
  return doubt !== undefined || retryAt !== undefined;
}

function isFinal(item: Item): boolean {
  return item.outcome !== PENDING && !isWaiting(item);
}

/** What no approval changes. */
function whyNever({ outsider }: Entry, subject: PreviewSubject, index: number): ResourceOutcome | undefined {
  const { observed, missingStacks } = subject;
  if (outsider)
    return none("The request is from an outsider's fork. Someone with write access can open it from a branch.");
  if (!observed) return none("The request conflicts with its branch, or the cluster could not be read.");
  if (missingStacks.length > 0) return none(`It uses ${named(missingStacks)}, whose outputs are not known yet.`);
  return index >= MOST_SUBJECTS ? none(`At most ${MOST_SUBJECTS} of a cluster are planned for a request.`) : undefined;
}
