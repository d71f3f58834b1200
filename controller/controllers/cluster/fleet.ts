import { isDeepStrictEqual } from "node:util";
import type { Desired } from "../../api/config/desired.ts";
import type { Connection } from "../../api/config/spec.generated.ts";
import type { Cluster } from "../../api/ports/cluster.ts";
import { combined, type KStatus } from "../../api/status.ts";
import type { Siblings } from "../move/other-clusters.ts";
import { childOf } from "../runtime/alarm.ts";
import type { Dependencies } from "../runtime/dependencies.ts";
import { LeaseHolders } from "../runtime/lease-holders.ts";
import { ClusterLoop } from "./cluster-loop.ts";
import type { Identities } from "./identities.ts";
import type { Address } from "./ownership.ts";
import { type DesiredState, Promotion } from "./promotion.ts";

type Member = { loop: ClusterLoop; stop: AbortController; ended: Promise<void> };

/** One loop for each Cluster. A Cluster that leaves git, or turns invalid, keeps its loop and its last connection. */
export class Fleet {
  desired: Desired | undefined;
  readonly #deps: Dependencies;
  readonly #identities: Identities;
  readonly #onNews: () => void;
  readonly #promotion: Promotion;
  readonly #holders: LeaseHolders;
  readonly #signal: AbortSignal;
  readonly #members = new Map<string, Member>();

  constructor(deps: Dependencies, identities: Identities, onNews: () => void, signal: AbortSignal) {
    this.#deps = deps;
    this.#identities = identities;
    this.#holders = new LeaseHolders(deps.identity);
    this.#promotion = new Promotion({ ...deps, connect: this.#connectToRead }, (name) =>
      this.#members.get(name)?.loop.session?.records(),
    );
    this.#onNews = (): void => {
      if (this.#promotion.refresh()) for (const { loop } of this.#members.values()) loop.wake();
      onNews();
    };
    this.#signal = signal;
  }

  /** The names in `--cluster` that git lacks. */
  get unknownClusters(): string[] {
    return (this.#deps.clusters ?? []).filter((name) => !this.desired?.clusters.some((each) => each.name === name));
  }

  get kstatus(): KStatus {
    const loops = [...this.#members.values()].map(({ loop }) => loop.kstatus);
    return combined([
      ...loops,
      this.#promotion.busy ? "Reconciling" : this.unknownClusters.length > 0 ? "Stalled" : "Ready",
    ]);
  }

  loops(): Map<string, ClusterLoop> {
    return new Map([...this.#members].map(([name, { loop }]) => [name, loop]));
  }

  follow(desired: Desired): void {
    this.desired = desired;
    const changed = this.#promotion.refresh(desired);
    this.#promotion.readOthers(this.#onNews);
    for (const cluster of desired.clusters) if (cluster.kind === "valid") this.attend(cluster.name, cluster.spec);
    for (const { name, address } of desired.clusters)
      if (address && !this.#members.has(name)) this.attend(name, address);
    for (const [name, { loop, stop }] of this.#members) {
      // One that cannot be reached and has left git has been torn down, or was a mistake.
      const gone = !desired.clusters.some((cluster) => cluster.name === name);
      if (gone && (loop.trouble?.reason === "ClusterUnavailable" || loop.trouble?.reason === "WrongCluster")) {
        stop.abort();
        loop.dismiss();
      } else if (changed) loop.wake();
    }
  }

  attend(name: string, spec: Address): void {
    if (this.#deps.clusters?.includes(name) === false) return;
    const before = this.#members.get(name);
    const address = ({ connection, uid, restoreFrom }: Address): unknown => [connection, uid, restoreFrom];
    if (before && !before.stop.signal.aborted && isDeepStrictEqual(address(before.loop.spec), address(spec))) return;
    before?.stop.abort();
    const stop = childOf(this.#signal);
    const desired = (): DesiredState | undefined => this.#promotion.desiredState;
    const loop = new ClusterLoop({
      name,
      spec,
      deps: this.#deps,
      holders: this.#holders,
      identities: this.#identities,
      siblings: this.#siblingsOf(spec),
      desired,
      onNews: this.#onNews,
    });
    // Both loops have this process's identity, so the Lease would not keep them apart.
    const ended = (before?.ended ?? Promise.resolve()).then(() => loop.run(stop.signal));
    this.#members.set(name, { loop, stop, ended });
  }

  #siblingsOf({ connection, uid }: Address): Siblings {
    return {
      connect: (name): Promise<Cluster> => this.#deps.connect(name, connection),
      attend: (name): void => {
        if (!this.#signal.aborted && this.#members.get(name)?.stop.signal.aborted !== false)
          this.attend(name, { connection, uid });
      },
    };
  }

  /** For a cluster that another controller drives. The wrong one must promote nothing. */
  readonly #connectToRead = async (name: string, connection: Connection | undefined): Promise<Cluster> => {
    const cluster = await this.#deps.connect(name, connection);
    const manifest = this.desired?.clusters.find((each) => each.name === name);
    const spec = manifest?.kind === "valid" ? manifest.spec : {};
    const stored = await cluster.store.readRecords();
    await this.#identities.check({ name, spec, cluster, stored, source: this.desired?.source });
    return cluster;
  };

  async ended(): Promise<void> {
    await Promise.all([...this.#members.values()].map(({ ended }) => ended));
  }
}
