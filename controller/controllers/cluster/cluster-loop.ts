import type { Desired } from "../../api/config/desired.ts";
import type { Cluster, StoredRecord } from "../../api/ports/cluster.ts";
import { combined, type KStatus } from "../../api/status.ts";
import { backoffMs } from "../../base/backoff.ts";
import { type FailureCode, messageOf, reasonOf } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";
import { MovesInGit } from "../../policy/rules/move-context.ts";
import type { BackupMemory } from "../backup/keeper.ts";
import type { Siblings } from "../move/other-clusters.ts";
import { Alarm, childOf } from "../runtime/alarm.ts";
import type { Dependencies } from "../runtime/dependencies.ts";
import { LeaderElector, type Standby } from "../runtime/leader-elector.ts";
import type { LeaseHolders } from "../runtime/lease-holders.ts";
import { blankRecords, resolveRecord } from "../source/resolutions.ts";
import type { Identities } from "./identities.ts";
import { LeaderSession } from "./leader-session.ts";
import { type Address, checkSource, checkUid } from "./ownership.ts";
import type { DesiredState } from "./promotion.ts";
import type { ClusterState, SessionOptions } from "./session-options.ts";

/** How long an error must last to count as trouble: at the start, and once the cluster has been seen to work. */
const PATIENCE_MS = { first: 3000, later: 60_000 };

export type Trouble = { reason: FailureCode | "InternalError"; message: string };

export type ClusterLoopOptions = {
  name: string;
  spec: Address;
  deps: Dependencies;
  holders: LeaseHolders;
  identities: Identities;
  siblings: Siblings;
  desired(): DesiredState | undefined;
  /** Its kstatus, its trouble or a record may have changed. */
  onNews(): void;
};

/** How the pools stand by the records of another controller that is at work. */
function kstatusByRecords(name: string, stored: readonly StoredRecord[], desired: Desired | undefined): KStatus {
  if (blankRecords(name, new Set(stored.map(({ pool }) => pool)), desired, stored).length > 0) return "Reconciling";
  const git = new MovesInGit(desired?.pools ?? []);
  return combined(
    stored.map((each) => {
      if (each.kind === "unreadable") return "Stalled";
      const { record, resolution } = resolveRecord(each.record, desired);
      const taken = {
        accepted:
          resolution?.kind === "accepted" && resolution.accepted === record.accepted && record.lifecycle === "Listed",
        invalid: record.specProblem?.refused === true,
        absent: record.lifecycle !== "Listed",
      };
      // While a move waits or is refused, neither name takes in what git says of it.
      const isRefused = !record.accepted && taken.invalid && git.manifestOf(record)?.movedFrom;
      const awaitsMove = record.move ?? git.destinationOf(record) ?? isRefused;
      return resolution && (taken[resolution.kind] || awaitsMove) && record.outbox.length === 0
        ? record.kstatus
        : "Reconciling";
    }),
  );
}

/** Looks after one cluster for as long as it runs: connects, waits for the Lease, runs a leader session, and again. */
export class ClusterLoop {
  readonly spec: Address;
  session: LeaderSession | undefined;
  /** Undefined while all is well, and until it is known whether it is. */
  trouble: Trouble | undefined;
  /** Whether the cluster has been seen to work. */
  reached = false;
  readonly backupMemory: BackupMemory = { sequence: 0, behindSince: undefined };
  readonly #options: ClusterLoopOptions;
  readonly #alarm: Alarm;
  #state: ClusterState = { desired: undefined, kstatus: "Reconciling", error: undefined };
  #failingSince: Instant | undefined;
  #failures = 0;
  #dismissed = false;

  constructor(options: ClusterLoopOptions) {
    this.#options = options;
    this.spec = options.spec;
    this.#alarm = new Alarm(options.deps.clock);
  }

  get kstatus(): KStatus {
    const { desired, kstatus, error } = this.#state;
    if (this.#dismissed) return "Ready";
    if (desired !== this.#options.desired() || (error !== undefined && !this.trouble)) return "Reconciling";
    // Pools that are getting on are not given up because another's record is damaged.
    if (this.trouble && this.trouble.reason !== "StoreUnreadable") return "Stalled";
    return combined([kstatus, this.session?.backup?.kstatus ?? "Ready"]);
  }

  wake(): void {
    this.#alarm.ring();
    this.session?.wake();
  }

  /** Makes a loop that has been stopped for good stand in nobody's way. */
  dismiss(): void {
    this.#dismissed = true;
    this.trouble = undefined;
    this.reached = true;
  }

  /** Never rejects. Ends once the signal has aborted, the Lease is released, and no engine is running. */
  async run(signal: AbortSignal): Promise<void> {
    const { deps, desired } = this.#options;
    while (!signal.aborted) {
      try {
        await this.#attempt(signal);
      } catch (error) {
        this.#options.holders.note(this.#options.name, undefined);
        if (signal.aborted) return;
        this.#observe({ desired: desired(), kstatus: "Stalled", error });
        await this.#alarm.wait(backoffMs(++this.#failures, { firstMs: 500, maxMs: 30_000 }, deps.random()), signal);
      }
    }
  }

  async #attempt(signal: AbortSignal): Promise<void> {
    const { name, spec, deps, desired } = this.#options;
    const cluster = await deps.connect(name, spec.connection);
    const identify = this.#identifier(cluster);
    // Before the Lease, so that the wrong controller never keeps the right one waiting.
    await identify(desired());
    await cluster.prepare();

    const leader = new LeaderElector(cluster.store, deps);
    await leader.acquire(signal, this.#standby(cluster));
    try {
      if (!signal.aborted) await this.#serve({ cluster, leader, identify }, signal);
    } finally {
      if (leader.heldSince() !== undefined) await leader.release();
    }
  }

  /** A cluster that was admitted without the status branch is checked again before each new commit is acted on. */
  #identifier(cluster: Cluster): SessionOptions["identify"] {
    const { name, spec, deps, identities } = this.#options;
    let last: { confirmed: boolean; commit: string | undefined } | undefined;
    return async (desired: Desired | undefined): Promise<void> => {
      const source = desired?.source;
      if (last && (last.confirmed || last.commit === source?.commit)) return;
      // First, since the wrong cluster may hold another source's records, and --take-over would be bad advice.
      await checkUid(cluster, spec);
      const stored = await cluster.store.readRecords();
      checkSource(stored, desired, deps);
      last = { confirmed: await identities.admit({ name, spec, cluster, stored, source }), commit: source?.commit };
    };
  }

  #standby(cluster: Cluster): Standby {
    const { name, deps, holders, desired } = this.#options;
    let leader: string | undefined;
    return {
      onLook: (lease): void => holders.note(name, lease?.holder ?? lease?.wantedBy, lease?.wantedBy),
      onRenewed: async (holder): Promise<boolean> => {
        if (holder !== leader)
          deps.log.info("standing by: another controller holds the Lease", { cluster: name, holder });
        leader = holder;
        const asked = desired();
        const kstatus = deps.once ? kstatusByRecords(name, await cluster.store.readRecords(), asked) : "Reconciling";
        this.#observe({ desired: asked, kstatus, error: undefined });
        return !deps.once && holders.mayAskFor(name);
      },
    };
  }

  async #serve(held: Pick<SessionOptions, "cluster" | "leader" | "identify">, stopping: AbortSignal): Promise<void> {
    const { leader } = held;
    const { name, deps, desired, siblings } = this.#options;
    const ended = childOf(stopping);
    const { signal } = ended;
    const onPass = (state: ClusterState): void => this.#observe(state);
    const backup = { restoreFrom: this.spec.restoreFrom, backupMemory: this.backupMemory };
    const session = new LeaderSession({ ...held, ...backup, name, deps, desired, siblings, onPass, signal });
    deps.log.info("holding the Lease", { cluster: name });
    this.#options.holders.note(name, deps.identity);
    const atRest = (): boolean => !deps.once && this.kstatus !== "Reconciling";
    const keeping = leader.keep(signal, session.wake, atRest).then((end) => {
      if (end === "lost") deps.log.warn("lost the Lease to another controller", { cluster: name });
      if (end === "yielded") deps.log.info("handing the Lease to a controller that holds fewer", { cluster: name });
      ended.abort();
    });
    this.session = session;
    try {
      await session.run();
    } finally {
      ended.abort();
      this.session = undefined;
      this.#state = { ...this.#state, kstatus: "Reconciling" };
      await Promise.all([keeping, session.writesSettled()]);
      // A successor need not wait for our engine here: it finds that engine's apply lease, and waits for it there.
      await leader.release();
      await session.operationsSettled();
    }
  }

  #observe(state: ClusterState): void {
    const { name, deps, onNews } = this.#options;
    const { error } = state;
    this.#state = state;
    if (error === undefined) {
      if (this.trouble) deps.log.info("the cluster's trouble is over", { cluster: name });
      [this.trouble, this.#failingSince, this.#failures, this.reached] = [undefined, undefined, 0, true];
    } else {
      const reason = reasonOf(error);
      const message = deps.redactor.redact(messageOf(error));
      const now = deps.clock.now();
      if (this.#failingSince === undefined) deps.log.warn(message, { cluster: name, reason });
      this.#failingSince ??= now;
      const lasting = now - this.#failingSince >= PATIENCE_MS[this.reached ? "later" : "first"];
      // The first wording stands, so that an outage is one status commit.
      if ((lasting || reason !== "ClusterUnavailable") && this.trouble?.reason !== reason) {
        if (now > this.#failingSince) deps.log.error(message, { cluster: name, reason });
        this.trouble = { reason, message };
      }
    }
    onNews();
  }
}
