import type { Generation } from "../../../controller/api/record/generation.ts";
import { isSuspended } from "../../../controller/api/record/queries.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { isOutgoing } from "../../../controller/api/record/unit.ts";
import type { Instant } from "../../../controller/base/time.ts";
import { PROMOTION_MS, type StackWish, WINDOW, type Wish } from "../config.ts";
import type { Apply } from "../fakes/apply.ts";
import type { Blueprint, Machine } from "../fakes/cloud.ts";
import { STACK } from "../fakes/stack.ts";
import type { Scenario } from "../scenario.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** A change to a stack that has been built begins inside a window. Going back from one that failed need not. */
function checkStackWindow(world: World): void {
  const begun = new Set<string>();
  world.events.on("writeRecord", ({ name, operation, generations }: AnyRecord) => {
    if (name !== STACK || operation?.task.kind !== "update") return;
    const { phase, fingerprint, conditions } = generations.find((each) => each.name === operation.generation);
    const change = `${operation.generation} ${operation.task.fingerprint}`;
    const goesOn = conditions.PartiallyApplied && (begun.has(change) || fingerprint === operation.task.fingerprint);
    if (phase === "Pending" || operation.startedAt % WINDOW.everyMs < WINDOW.openMs) begun.add(change);
    else if (!goesOn) world.fail("windows", `${operation.generation} is changed in place while the window is shut`);
  });
}

/** Unless the manifest says `InPlace`, no machine is ever without the network that it was built on. */
export function checkStack(world: World, ledger: Ledger, { windows }: Scenario): void {
  const { events, cloud } = world;
  if (windows) checkStackWindow(world);
  let inPlace = false;
  events.on("stackWish", ({ policy }: StackWish) => {
    inPlace ||= policy === "InPlace";
  });
  events.on("destroy", ({ id, pool, generation }: Machine, { order }: Apply) => {
    const replaced = order.operations.some(({ blueprint }) => blueprint);
    if (pool !== STACK || (inPlace && replaced) || ledger.restoredBlind) return;
    const user = cloud.all().find((each) => each.network === id && !ledger.lostBuilds.has(each.generation));
    if (user) world.fail("stack", `the network of ${generation} is destroyed while ${user.node} uses it`);
  });
  events.on("create", ({ name, network }: Blueprint) => {
    if (network !== undefined && !cloud.machines.has(network) && !inPlace && !ledger.restoredBlind)
      world.fail("stack", `${name} is built on a network that is gone`);
  });
}

/** A machine that boots finds its token valid, unless its generation has at some time stopped expecting it. */
export function checkTokens(world: World, ledger: Ledger): void {
  const interrupted = new Set<string>();
  world.events.on("writeRecord", (record: AnyRecord) => {
    const stopped = isSuspended(record) || record.rejection || record.lifecycle !== "Listed";
    for (const { name, units = [], conditions } of record.generations) {
      if (stopped || conditions.ScaleUpBlocked || name !== record.target || units.some((unit) => isOutgoing(unit)))
        interrupted.add(name);
    }
  });
  // The Node of a group's lost machine looks Ready for a while, and counts in place of one that is still booting.
  world.events.on("casualty", ({ pool, generation }: Machine) => {
    if (ledger.accounts.get(pool).wishes.some(({ unit }) => unit === "group")) interrupted.add(generation);
  });
  world.events.on("refusedToJoin", ({ node, generation }: Machine) => {
    // A restore takes tokens back, and a kubelet may ask before repool has put them there again.
    if (!interrupted.has(generation) && !ledger.restored)
      world.fail("join", `${node} boots, and its token is not valid`);
  });
}

const PROMOTED = ["version", "image", "restartedAt"] as const;

/** In the words of a wish. */
function settingsOf({ spec, template }: Generation) {
  const image = Number(String(spec.inputs.image).replace("image-", ""));
  const restartedAt = spec.restartedAt === undefined ? undefined : Number(spec.restartedAt);
  return { version: Number(template.ref.slice(1)), image, restartedAt, flaw: spec.inputs.flaw };
}

/**
 * A pool that comes `after` web takes a change only once web has served on it for long enough: a template, an image that
 * the two had in common, or whatever one commit changed in both. It may go back to what it has served on.
 */
export function checkPromotion(world: World, ledger: Ledger, { pools }: Scenario): void {
  const follower = pools.find(({ follows }) => follows)?.name;
  if (!follower) return;
  const webServedAt = new Map<string, Instant>();
  /** By a setting and the follower's value: the value that the same commit gave web, while web still asks for it. */
  const paired = new Map<string, number>();
  const [known, served] = [new Set<string>(), new Set<string>()];
  let [wishes, pushed]: Record<string, Wish>[] = [{}, {}];
  let free = false;

  world.events.on("wish", (wish: Wish) => {
    free ||= wish.name === "web" ? !wish.listed : !wish.follows;
    wishes = { ...wishes, [wish.name]: wish };
  });
  world.events.on("pushed", () => {
    for (const setting of PROMOTED) {
      const changed = (pool: string) => pushed[pool]?.[setting] !== wishes[pool]?.[setting];
      if (!changed("web")) continue;
      for (const key of paired.keys()) if (key.startsWith(setting)) paired.delete(key);
      if (changed(follower)) paired.set(`${setting} ${wishes[follower][setting]}`, wishes.web[setting]);
    }
    pushed = wishes;
  });

  function noteWeb(generation: Generation): void {
    const { now } = world.timeline;
    // A write that a pause held up tells of something that happened before.
    const at = world.isLate ? Math.min(now, Math.max(...generation.units.map(({ since }) => since))) : now;
    for (const setting of PROMOTED) {
      const key = `${setting} ${settingsOf(generation)[setting]}`;
      if (!webServedAt.has(key)) webServedAt.set(key, at);
    }
  }

  function checkNew(generation: Generation, predecessor: Generation | undefined): void {
    const [after, before] = [settingsOf(generation), predecessor && settingsOf(predecessor)];
    if (served.has(JSON.stringify(after)) || free || ledger.restoredBlind) return;
    for (const setting of PROMOTED.filter((each) => after[each] !== before?.[each])) {
      const isShared = setting === "version" || (setting === "image" && webServedAt.has(`image ${before?.image}`));
      const wanted = isShared ? after[setting] : paired.get(`${setting} ${after[setting]}`);
      const proven = world.timeline.now - webServedAt.get(`${setting} ${wanted}`) >= PROMOTION_MS - 100;
      if (wanted !== undefined && !proven)
        world.fail(
          "promotion",
          `${generation.name} begins before web has served on ${setting} ${wanted} for long enough`,
        );
    }
  }

  world.events.on("writeRecord", ({ name, generations }: AnyRecord) => {
    for (const generation of generations) {
      if (name === "web" && generation.served) noteWeb(generation);
      if (name !== follower) continue;
      if (!known.has(generation.name))
        checkNew(
          generation,
          generations.find((each) => each.served),
        );
      known.add(generation.name);
      if (generation.served) served.add(JSON.stringify(settingsOf(generation)));
    }
  });
}

/** A generation keeps the engine that built it for as long as that is installed. */
export function checkEngineVersions(world: World, ledger: Ledger): void {
  const builtWith = new Map<string, string>();
  world.events.on("apply", ({ order: { generation, version } }: Apply) => {
    // A stack takes new files, and the newest engine, until one of its applies has succeeded.
    if (world.etcd.owner(STACK)?.record.generations.some(({ name, served }) => name === generation && !served))
      builtWith.delete(generation);
    const first = builtWith.get(generation) ?? version;
    builtWith.set(generation, first);
    if (first !== version && !ledger.restoredBlind && !ledger.engineWasRemoved)
      world.fail("engine version", `${generation} was built with ${first}, and is applied with ${version}`);
  });
}
