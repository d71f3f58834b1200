import type { NodeView, PodView } from "../../../controller/api/cluster/views.ts";
import type { WorkloadView } from "../../../controller/api/cluster/workloads.ts";
import { GENERATION_LABEL } from "../../../controller/api/names.ts";
import type { StatusCommit } from "../../../controller/api/ports/git.ts";
import { unitsOf } from "../../../controller/api/record/generation.ts";
import { createRecordReader } from "../../../controller/api/record/read.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { isOutgoing } from "../../../controller/api/record/unit.ts";
import { MISSED_EVENT } from "../../../controller/controllers/cluster/reconciler.ts";
import { SECRETS } from "../config.ts";
import { LEASE_MS } from "../controllers.ts";
import type { Apply } from "../fakes/apply.ts";
import type { Blueprint } from "../fakes/cloud.ts";
import { LEASE } from "../fakes/cluster.ts";
import { STACK } from "../fakes/stack.ts";
import type { Host, Request } from "../host.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** Only the holder of the Lease asks for a change to the cluster or to its machines. */
export function checkOneActor(world: World, ledger: Ledger): void {
  world.events.on("request", (host: Host, { service, kind, name }: Request) => {
    // The second half of a discard is one act with the first.
    if ((kind !== "effect" && name !== "open") || service === "git" || name === "discardSnapshot") return;
    const holder = world.etcd.leases.get(LEASE)?.holder;
    const rewound = world.timeline.now < ledger.restoredAt + LEASE_MS;
    if (holder !== host.name && !rewound) world.fail("one actor", `${host.name} asks for ${name} without the Lease`);
  });
}

/** Promise 5: by the time that an act lands, a record that asks for it has been stored. */
export function checkIntent(world: World, ledger: Ledger): void {
  const { events, etcd, cloud } = world;
  const intents = new Set<string>();
  const expect = (intent: string) => intents.has(intent) || world.fail("promise 5", `no record said "${intent}" first`);

  events.on("writeRecord", (record: AnyRecord) => {
    const { name, generations, operation } = record;
    if (generations.length > 2) world.fail("promise 4", `${name} has ${generations.length} generations`);
    for (const generation of generations) {
      intents.add(`keep ${generation.name}`);
      for (const spare of generation.spares ?? []) intents.add(`build ${spare.name}`);
      for (const unit of unitsOf(generation)) {
        if (isOutgoing(unit)) intents.add(`drain from ${generation.name}`);
        for (const machine of unit.machines) {
          intents.add(`build ${machine.name}`);
          if (isOutgoing(unit)) intents.add(`drain ${machine.name}`);
        }
      }
    }
    if (operation) intents.add(`run on ${operation.generation}`);
    if (record.kind !== "NodePool") return;
    if (record.adoptedNodes.some(isOutgoing)) intents.add("drain from outside");
    for (const { workload } of record.drain.baselines) intents.add(`move ${workload}`);
    for (const { target } of record.drain.surgeReplicas) intents.add(`scale ${target.uid}`);
  });
  events.on("writeSnapshot", (generation: string) => expect(`keep ${generation}`));
  events.on("cordon", ({ name, labels }: NodeView) => {
    const machine = cloud.behind(name);
    const known = machine && intents.has(`build ${machine.name}`) && !machine.grouped;
    if (!known || !intents.has(`drain ${machine.name}`)) expect(`drain from ${labels[GENERATION_LABEL] ?? "outside"}`);
  });
  events.on(
    "evict",
    ({ labels, runsOnce }: PodView) => runsOnce || expect(`move ${etcd.workloads.get(labels.app)?.uid}`),
  );
  events.on("scale", ({ uid }: WorkloadView) => expect(`scale ${uid}`));
  events.on("apply", ({ order }: Apply) => {
    expect(`run on ${order.generation}`);
    for (const { name, blueprint } of order.operations)
      if (blueprint && blueprint.pool !== STACK) expect(`build ${name}`);
    // An etcd restore takes snapshots back too, and cannot stop a request that is already on its way.
    if (!etcd.snapshots.has(order.generation) && !(ledger.restored && world.isLate))
      world.fail("promise 5", `${order.generation} is applied with no snapshot`);
  });
}

/** Promise 7, that the controller meets no bug, and that a pass over every pool finds nothing that the queue missed. */
export function checkWords(world: World, hasSecrets: boolean): void {
  const planted = Object.values(SECRETS);
  const tokens: string[] = [];
  world.events.on("create", ({ token }: Blueprint) => token && tokens.push(token.slice(7)));
  world.events.on("create", ({ certificateKey }: Blueprint) => certificateKey && tokens.push(certificateKey));
  const inspect = (place: string, text: string, secrets = [...planted, ...tokens]) => {
    if (secrets.some((secret) => text.includes(secret))) world.fail("promise 7", `a secret is in ${place}`);
  };
  world.events.on("log", (message: string, fields?: { reason?: string; error?: string; detail?: string }) => {
    if (fields?.reason === "InternalError") world.fail("no bug", `${message} ${fields.error ?? fields.detail ?? ""}`);
    if (message === MISSED_EVENT) world.fail("work queue", `a full pass had work to do: ${JSON.stringify(fields)}`);
    if (hasSecrets) inspect("the log", `${message} ${JSON.stringify(fields)}`);
  });
  if (!hasSecrets) return;
  // A record is a Secret, and is where a token is kept.
  world.events.on("writeRecord", (record: AnyRecord) => inspect("a record", JSON.stringify(record), planted));
  world.events.on("statusCommit", ({ message, changes }: StatusCommit) =>
    inspect("a commit", [message, ...changes.values()].join()),
  );
}

const readRecord = createRecordReader();

/** Every record that is written could be read again. */
export function checkRecords(world: World): void {
  world.events.on("storeRecord", (record: AnyRecord) => {
    const { why } = readRecord(record);
    if (why) world.fail("record", `the record of ${record.name} ${why}`);
  });
}
