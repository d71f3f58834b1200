import type { NodeView } from "../api/cluster/views.ts";
import type { Desired } from "../api/config/desired.ts";
import { formatProblem } from "../api/config/manifest.ts";
import type { StatusBranch, StatusTip } from "../api/ports/git.ts";
import type { AnyRecord } from "../api/record/record.ts";
import { combined, type KStatus } from "../api/status.ts";
import { backoffMs } from "../base/backoff.ts";
import { messageOf, reasonOf } from "../base/failure.ts";
import { joiner } from "../base/lists/joiner.ts";
import { listSome } from "../base/suggest.ts";
import type { Instant } from "../base/time.ts";
import { formatUnread } from "../config/manifest/unread.ts";
import type { Note } from "../render/status/commits.ts";
import { departureNotes, holdNote, homelessProblems, problemsNote } from "../render/status/notes.ts";
import { Fleet } from "./cluster/fleet.ts";
import { Identities, type Pins } from "./cluster/identities.ts";
import type { LeaderSession } from "./cluster/leader-session.ts";
import type { Observed } from "./preview/preview.ts";
import { Alarm, childOf } from "./runtime/alarm.ts";
import type { Dependencies } from "./runtime/dependencies.ts";
import { type Health, STEP_MS, Steps } from "./runtime/health.ts";
import type { Sync } from "./source/sync.ts";
import { Notifier, type NotifierOptions } from "./status/notifier.ts";
import { Publisher } from "./status/publisher.ts";

/** How long pending status gets to reach git at a stop. What is left stays in the records for the successor. */
const FLUSH_MS = 3000;

/** `held` are the clusters whose Lease this process holds, and the records are theirs. */
export type StatusSnapshot = {
  desired: Desired | undefined;
  held: ReadonlyMap<string, () => Observed | undefined>;
  records: AnyRecord[];
};

/** Tells the world what the controller does, and has no say in it. */
export interface Subscriber {
  /** Whether it has something to tell that is worth a moment's wait at a stop. */
  readonly busy: boolean;
  /** After each poll, and whenever a record may have changed. */
  see(snapshot: StatusSnapshot, polled: boolean): void;
  run(signal: AbortSignal, onRest: () => void): Promise<void>;
}

export type ControllerOptions = {
  deps: Dependencies;
  sync: Sync;
  statusBranch: StatusBranch;
  /** Whether the status branch is in the config repo, so that a poll shows its tip. */
  statusIsPolled: boolean;
  pins?: Pins;
  intervalMs: number;
  /** Posts to the webhook that is told when a person is needed. */
  notify?: NotifierOptions["send"];
  /** The Clusters with records from this source in the controller's own cluster. Asked only when git cannot say. */
  discover(): Promise<string[]>;
  /** After each poll, with the template repositories in use. */
  onPoll(repositories: string[]): void;
  /** Once no task's result will be recorded any more, and before running applies are waited for. */
  onStop?(): void;
  subscriber?: Subscriber;
};

/** Polls git, keeps a loop on each cluster, and publishes their status. */
export class Controller {
  readonly #options: ControllerOptions;
  readonly #stop = new AbortController();
  readonly #pollAlarm: Alarm;
  readonly #newsAlarm: Alarm;
  readonly #identities: Identities;
  readonly #fleet: Fleet;
  readonly #publisher: Publisher;
  readonly #notifier: Notifier | undefined;
  readonly #steps = new Steps();
  readonly #joinRecords = joiner((all: AnyRecord[]) => all);
  #polledAt: Instant | undefined;
  #poll: { failures: number; error: string | undefined } | undefined;
  #discovered = false;
  #complaints = new Set<string>();
  #invalid: { of: Desired; view: Desired } | undefined;

  constructor(options: ControllerOptions) {
    const { deps, statusBranch } = options;
    this.#options = options;
    this.#pollAlarm = new Alarm(deps.clock);
    this.#newsAlarm = new Alarm(deps.clock);
    const onNews = (): void => {
      this.#publisher.wake();
      this.#notifier?.wake();
      this.#show(false);
      this.#newsAlarm.ring();
    };
    this.#identities = new Identities({
      pins: options.pins,
      readBranch: async (): Promise<StatusTip["files"]> => (await statusBranch.read()).files,
      amendBranch: (choose): Promise<void> => this.#publisher.amend(choose),
    });
    this.#fleet = new Fleet({
      ...{ deps, onNews, pollNow: this.pollNow },
      identities: this.#identities,
      signal: this.#stop.signal,
    });
    this.#publisher = new Publisher({
      deps,
      branch: {
        read: (how): Promise<StatusTip> => this.#step("status", statusBranch.read(how)),
        append: (...what): ReturnType<StatusBranch["append"]> => this.#step("status", statusBranch.append(...what)),
      },
      intervalMs: options.intervalMs,
      records: (): AnyRecord[] => this.records(),
      notes: (files): Note[] => this.#notes(files),
      acknowledge: ({ cluster, name }, sequence): void =>
        this.#fleet.loops().get(cluster)?.session?.notePublished(name, sequence),
      onNews: this.#newsAlarm.ring,
    });
    const sessionOf = ({ cluster }: AnyRecord): LeaderSession | undefined => this.#fleet.loops().get(cluster)?.session;
    this.#notifier =
      options.notify &&
      new Notifier({
        deps,
        send: options.notify,
        records: (): AnyRecord[] => this.records(),
        isTold: (record, need): boolean => sessionOf(record)?.notified.get(record.name) === need,
        acknowledge: (record, need): void => sessionOf(record)?.noteNotified(record.name, need),
        onNews: this.#newsAlarm.ring,
      });
  }

  /** Git may have changed. */
  readonly pollNow = (): void => this.#pollAlarm.ring();

  /** The records of the clusters whose Lease this process holds. It is the same array until one of them changes. */
  records(): AnyRecord[] {
    const parts = [...this.#fleet.loops().values()].map(({ session }) => session?.records()).filter((part) => !!part);
    return this.#joinRecords(...parts);
  }

  /** None unless this process holds the cluster's Lease. */
  nodesOf(cluster: string): readonly NodeView[] {
    return this.#fleet.loops().get(cluster)?.session?.observed()?.view.nodes ?? [];
  }

  health(): Health {
    const now = this.#options.deps.clock.now();
    const loops = [...this.#fleet.loops()];
    const stuck = loops.filter(([, { session }]) => now - (session?.passingSince ?? now) > STEP_MS);
    return {
      ready: this.#poll !== undefined && !this.#stop.signal.aborted,
      hung: [...this.#steps.overdue(now), ...stuck.map(([name]) => `cluster ${name}`)],
      polledAt: this.#polledAt,
      notificationFailures: this.#notifier?.failures ?? 0,
      // A loop that was dismissed has left git, and is nobody's to lead.
      clusters: loops
        .filter(
          ([name, { session }]) => session ?? this.#fleet.desired?.clusters.some((each) => each.name === name) ?? true,
        )
        .map(([name, { session, trouble, backupMemory }]) => ({
          name,
          leading: session?.records() !== undefined,
          trouble: trouble?.reason,
          backupBehindSince: session && backupMemory.behindSince,
        })),
    };
  }

  get kstatus(): KStatus {
    const { desired } = this.#fleet;
    if (!this.#poll) return "Reconciling";
    // With no Cluster there is nothing to be wrong, but a green job would hide a mistaken --path.
    const unreadable =
      this.#poll.error !== undefined ||
      !desired?.clusters.length ||
      homelessProblems(this.#onlyInvalid(desired)).length > 0;
    if (this.#notifier?.kstatus === "Reconciling") return "Reconciling";
    return combined([this.#fleet.kstatus, this.#publisher.kstatus, unreadable ? "Stalled" : "Ready"]);
  }

  /** Until the signal aborts or, with `once`, nothing is left to do. Returns how things stood then. */
  async run(signal: AbortSignal): Promise<KStatus> {
    const { once, clock } = this.#options.deps;
    const { subscriber } = this.#options;
    const loops = [this.#keepPolling(), this.#publisher.run(this.#stop.signal), this.#notifier?.run(this.#stop.signal)];
    // Not waited for: a forge that hangs must not hold up a stop.
    void subscriber?.run(this.#stop.signal, this.#newsAlarm.ring);
    while (!signal.aborted && !(once && this.kstatus !== "Reconciling")) await this.#newsAlarm.wait(60_000, signal);
    const { kstatus } = this;

    const flushed = childOf(this.#stop.signal);
    void clock.sleep(FLUSH_MS, flushed.signal).then(() => flushed.abort());
    this.#publisher.flush();
    this.#flushBackups();
    while (
      !flushed.signal.aborted &&
      (this.#publisher.kstatus === "Reconciling" || subscriber?.busy || this.#isNotifying() || this.#flushBackups())
    )
      await this.#newsAlarm.wait(FLUSH_MS, flushed.signal);
    this.#stop.abort();
    this.#options.onStop?.();
    await Promise.all(loops);
    await this.#fleet.ended();
    return kstatus;
  }

  /** True while one is under way. */
  #flushBackups(): boolean {
    const backups = [...this.#fleet.loops().values()].flatMap(({ session }) => session?.backup ?? []);
    for (const backup of backups) backup.flush();
    return backups.some(({ kstatus }) => kstatus === "Reconciling");
  }

  /** Until the records say what has been sent, a successor would send it again. */
  #isNotifying(): boolean {
    return (
      this.#notifier?.kstatus === "Reconciling" ||
      [...this.#fleet.loops().values()].some(({ session }) => session?.notified.size)
    );
  }

  #step<T>(loop: string, work: Promise<T>, allowances = 1): Promise<T> {
    return this.#steps.during(loop, this.#options.deps.clock.now() + STEP_MS * allowances, work);
  }

  async #keepPolling(): Promise<void> {
    const { deps, intervalMs } = this.#options;
    const { signal } = this.#stop;
    while (!signal.aborted) {
      const error = await this.#fleet.polls.during(() => this.#pollOnce());
      const clusters = this.#fleet.desired?.clusters ?? [];
      const unguided = clusters.length === 0 || clusters.some(({ kind }) => kind === "invalid");
      if (unguided && !this.#discovered && !signal.aborted) await this.#discover();
      const failures = error === undefined ? 0 : (this.#poll?.failures ?? 0) + 1;
      this.#poll = { failures, error };
      this.#newsAlarm.ring();
      await this.#pollAlarm.wait(
        failures > 0 ? backoffMs(failures, { firstMs: 500, maxMs: intervalMs }, deps.random()) : intervalMs,
        signal,
      );
    }
  }

  /** Returns what went wrong, if anything. A poll that fails leaves the last view of git in force. */
  async #pollOnce(): Promise<string | undefined> {
    const { deps, sync, statusIsPolled, onPoll } = this.#options;
    try {
      // Each repository may be away in its own slow way.
      const desired = await this.#step("git", sync.poll(), 1 + sync.templateRepositories().length);
      this.#polledAt = deps.clock.now();
      const { hold } = desired;
      if (hold && hold.message !== this.#poll?.error) deps.log.error(hold.message, { reason: hold.reason });
      if (!hold && this.#poll?.error !== undefined)
        deps.log.info(this.#fleet.desired?.hold ? "the branch is followed again" : "the config repo can be read again");
      const before = this.#fleet.desired;
      this.#fleet.follow(desired);
      if (!hold && desired !== before) this.#announce(desired, before);
      for (const { name, connection } of desired.hold?.clusters ?? [])
        if (!this.#fleet.loops().has(name)) this.#fleet.attend(name, { connection });
      this.#show(true);
      this.#publisher.compare(statusIsPolled ? sync.statusTip() : "unknown");
      onPoll(sync.templateRepositories());
      return hold?.message;
    } catch (error) {
      const [message, reason] = [messageOf(error), reasonOf(error)];
      if (message !== this.#poll?.error) deps.log.error(message, { reason });
      return message;
    }
  }

  #show(polled: boolean): void {
    const { subscriber } = this.#options;
    if (!subscriber) return;
    const held = new Map<string, () => Observed | undefined>();
    for (const [name, { session }] of this.#fleet.loops()) if (session?.records()) held.set(name, session.observed);
    subscriber.see({ desired: this.#fleet.desired, held, records: this.records() }, polled);
  }

  #announce(desired: Desired, before: Desired | undefined): void {
    const { log } = this.#options.deps;
    const { source, clusters, pools } = desired;
    if (source.commit !== before?.source.commit) {
      log.info("read the config repo", { commit: source.commit, clusters: clusters.length, pools: pools.length });
    }
    const unread = (view?: Desired): string => listSome(view?.unread?.map(formatUnread) ?? [], "; ");
    if (unread(desired) && unread(desired) !== unread(before)) log.info(unread(desired));
    const outages: string[] = [];
    for (const pool of pools) {
      const lookup = pool.kind === "valid" ? pool.template : undefined;
      if (lookup?.kind === "failed" && lookup.code === "GitUnavailable") outages.push(lookup.message);
    }
    const complaints = new Set([...homelessProblems(this.#onlyInvalid(desired)).map(formatProblem), ...outages]);
    if (clusters.length === 0)
      complaints.add(`the path "${source.path}" on the branch "${source.branch}" holds no Cluster`);
    for (const name of this.#fleet.unknownClusters)
      complaints.add(`--cluster names "${name}", which git does not have`);
    for (const complaint of complaints) if (!this.#complaints.has(complaint)) log.warn(complaint);
    this.#complaints = complaints;
  }

  /** So that a restart during a git outage, or with a broken Cluster manifest, strands no half-drained pool. */
  async #discover(): Promise<void> {
    try {
      for (const name of await this.#options.discover())
        if (!this.#fleet.loops().has(name)) this.#fleet.attend(name, {});
      this.#discovered = true;
    } catch (error) {
      this.#options.deps.log.debug("no records were found without git", { error: messageOf(error) });
    }
  }

  /** Without the valid pools. Its problems are asked for after every pass. */
  #onlyInvalid(desired: Desired): Desired {
    if (this.#invalid?.of !== desired)
      this.#invalid = {
        of: desired,
        view: { ...desired, pools: desired.pools.filter(({ kind }) => kind === "invalid") },
      };
    return this.#invalid.view;
  }

  #notes(files: StatusTip["files"]): Note[] {
    const { desired } = this.#fleet;
    const loops = [...this.#fleet.loops()];
    // The status branch may be the rightful controller's too.
    if (!desired || loops.some(([, loop]) => loop.trouble?.reason === "ForeignSource")) return [];
    const known = loops.filter(([, loop]) => loop.trouble || loop.reached);
    const names = [...this.#fleet.loops().keys(), ...desired.clusters.map(({ name }) => name)];
    const redact = (text: string): string => this.#options.deps.redactor.redact(text);
    const troubles = known.flatMap(([, loop]) => loop.note(desired.source, files) ?? []);
    const review = holdNote(desired, redact);
    const pins = this.#identities.notes(files);
    if (desired.hold) return [...pins, ...troubles, review];
    const notes = [...pins, ...troubles, ...departureNotes(files, names, desired.source)];
    // One cluster that works shows that the source is ours, so the notes need not wait for one that hangs.
    const isInDoubt = known.length < loops.length && !known.some(([, loop]) => loop.reached);
    return isInDoubt ? notes : [...notes, problemsNote(this.#onlyInvalid(desired), redact), review];
  }
}
