import type { Variables } from "../../../controller/api/record/outputs.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { firstNameOf } from "../names.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** A renamed pool is never a removed one or a new one, has one owner, and its template cannot tell that it has moved. */
export function checkMoves(world: World, ledger: Ledger): void {
  const { events, etcd } = world;
  let garbled = false;
  events.on("garbled", () => {
    garbled = true;
  });
  events.on("storeRecord", (record: AnyRecord) => {
    const pool = firstNameOf(record.name);
    const isWanted = !garbled && ledger.accounts.get(pool)?.wishes.every(({ listed }) => listed);
    if (record.accepted && record.lifecycle !== "Listed" && isWanted && !ledger.restored)
      world.fail("move", `${record.name} is taken for removed`);
    if (!record.accepted || ledger.isRestoring || ledger.restoredBlind) return;
    for (const { record: other } of etcd.records.values()) {
      if (other.name === record.name || firstNameOf(other.name) !== pool || !other.accepted) continue;
      const stages = [record, other].map(({ move }) => move?.stage).sort();
      if (stages.join() !== "Arrived,Leaving" && other.generations.length > 0)
        world.fail("move", `${record.name} and ${other.name} are both the pool ${pool}`);
    }
    if (record.move && record.operation) world.fail("move", `${record.name} has a task while it moves`);
  });

  const given = new Map<string, string>();
  events.on("plan", (generation: string, { repool }: Variables) => {
    const { cluster, pool, labels, shared = {} } = (repool ?? {}) as Variables;
    const names = JSON.stringify([cluster, pool, labels, Object.keys(shared)]);
    if ((given.get(generation) ?? names) !== names)
      world.fail("move", `${generation} was built with ${given.get(generation)}, and is given ${names}`);
    given.set(generation, names);
  });
}
