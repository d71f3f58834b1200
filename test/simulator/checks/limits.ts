import type { NodeView, PodView } from "../../../controller/api/cluster/views.ts";
import { POOL_LABEL } from "../../../controller/api/names.ts";
import { unitsOf } from "../../../controller/api/record/generation.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import type { Instant } from "../../../controller/base/time.ts";
import { WINDOW } from "../config.ts";
import type { Blueprint } from "../fakes/cloud.ts";
import { STACK } from "../fakes/stack.ts";
import { firstNameOf } from "../names.ts";
import type { Scenario } from "../scenario.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** How long a request may be on its way. */
const IN_FLIGHT_MS = 100;

/** `maxSurge`, on each machine as it is made. `maxUnavailable` is part of the floor that each cordon is held to. */
export function checkSurge(world: World, ledger: Ledger): void {
  world.events.on("create", ({ pool, name }: Blueprint) => {
    if (pool === STACK) return;
    const { wishes } = ledger.accounts.get(pool);
    const { maxSurge } = wishes[0];
    if (maxSurge === undefined || ledger.restoredBlind) return;
    const machines =
      world.cloud.of(pool).filter(({ generation, isStray }) => !isStray && !ledger.lostBuilds.has(generation)).length +
      1;
    const most = Math.max(...wishes.map(({ count }) => count)) + maxSurge;
    if (machines > most) world.fail("maxSurge", `${name} makes ${machines} machines, and ${most} are allowed`);
  });
}

/** A rollout begins when a generation is recorded beside one that has served. */
export function checkAdmission(world: World, ledger: Ledger, { windows, maxConcurrentRollouts = 1 }: Scenario): void {
  const { etcd, timeline } = world;
  // A pool that git does not show is left alone, and holds no slot.
  let garbled = false;
  world.events.on("garbled", () => {
    garbled = true;
  });
  world.events.on("slotAdded", () => maxConcurrentRollouts++);
  const isListed = (pool: string) => ledger.accounts.get(pool)?.wishes.every(({ listed }) => listed) && !garbled;
  const holdsSlot = ({ generations: [older, newer], target }: AnyRecord) =>
    older?.served &&
    newer?.name === target &&
    unitsOf(older).some(({ phase }) => phase === "Running" || phase === "Draining");

  world.events.on("writeRecord", (record: AnyRecord) => {
    const [older, newer] = record.generations;
    const known = etcd.owner(record.name)?.record.generations.some(({ name }) => name === newer?.name);
    // Replacing a group that has lost a node is healing, which waits for nothing.
    if (record.name === STACK || !newer || known || !older.served || older.conditions.NeedsReplacement || world.isLate)
      return;
    if (ledger.isRestoring || older.phase !== "Provisioned" || older.conditions.Failed) return;
    const isOpen = (at: Instant) => at % WINDOW.everyMs < WINDOW.openMs;
    if (windows && !isOpen(timeline.now) && !isOpen(timeline.now - IN_FLIGHT_MS)) {
      world.fail("windows", `the rollout to ${newer.name} begins while the window is shut`);
    }
    const others = etcd.records
      .all()
      .map((other) => ({ ...other, pool: firstNameOf(other.pool) }))
      .filter((other) => other.pool !== record.name && isListed(other.pool) && holdsSlot(other.record));
    if (others.length >= maxConcurrentRollouts) {
      world.fail("maxConcurrentRollouts", `the rollout to ${newer.name} begins beside that of ${others[0].pool}`);
    }
  });
}

/** Once a pool's record says that it is suspended or paused, no pod leaves it and no task begins. */
export function checkSuspension(world: World): void {
  const { events, etcd, timeline } = world;
  const since = new Map<string, Instant>();
  const isHalted = (pool: string) => timeline.now > since.get(pool) + IN_FLIGHT_MS && !world.isLate;
  events.on("restore", () => since.clear());
  events.on("writeRecord", ({ name, accepted, requests, operation }: AnyRecord) => {
    const withCluster = requests.cluster?.kind === "pause" && !requests.abortedInPause;
    if (!accepted?.spec.suspend && !requests.pause && !withCluster) since.delete(name);
    else if (!since.has(name)) since.set(name, timeline.now);
    if (operation?.startedAt > since.get(name))
      world.fail("suspend", `${name} is suspended, but begins to ${operation.task.kind}`);
  });
  events.on("evict", ({ name, node }: PodView) => {
    const { labels }: Partial<NodeView> = etcd.nodes.get(node) ?? {};
    if (isHalted(labels?.[POOL_LABEL])) world.fail("suspend", `${name} is evicted from a suspended pool`);
  });
}
