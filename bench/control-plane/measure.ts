import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { readAuthority } from "../../controller/adapters/kubernetes/actions/join-tokens.ts";
import { startClients } from "../../test/real/control-plane/clients.ts";
import { FIRST_MACHINE } from "../../test/real/control-plane/cluster.ts";
import type { Machine } from "../../test/real/control-plane/machine.ts";
import { type Scene, startScene } from "../../test/real/control-plane/scene.ts";
import { eventually } from "../../test/support/fleet.ts";
import { printTable, SOAK_NOTE, seconds } from "../benchmark.ts";

/** For the clients' last requests, and for the Service to forget a dead API server. */
const AFTERMATH_MS = 15_000;

/** Destroys each machine, removes its member as kubeadm needs, and waits for a new one to serve. */
async function rebuildOneByOne({ cluster }: Scene): Promise<void> {
  const { api, endpoint, machines } = cluster;
  const [token, key] = [`abcdef.${randomBytes(8).toString("hex")}`, randomBytes(32).toString("hex")];
  await (machines.get(FIRST_MACHINE) as Machine).offerJoin(token, key);
  const join = { endpoint, token, certificate_key: key, ca_cert_hash: (await readAuthority(api)).caCertHash };
  const succeeds = (work: Promise<unknown>): Promise<boolean> => work.then(Boolean, () => false);
  for (const [index, { id, name }] of (await cluster.members()).entries()) {
    cluster.setBackend(name, false);
    await (machines.get(name) as Machine).powerOff();
    await eventually(() => succeeds(cluster.etcdctl("member", "remove", id)));
    await eventually(() => succeeds(api.delete(`/api/v1/nodes/${name}`).then(() => true)));
    const machine = cluster.addMachine(`rebuilt-${index}`);
    await machine.join({}, join);
    await eventually(async () => (await cluster.serviceAddresses()).includes(machine.address));
    cluster.setBackend(machine.name, true);
  }
}

const scene = await startScene();
const rows: (string | number)[][] = [];
let lostWrites = 0;

async function measure(way: string, replace: () => Promise<unknown>): Promise<void> {
  const [clients, began] = [startClients(scene.cluster), Date.now()];
  await replace();
  const tookMs = Date.now() - began;
  await sleep(AFTERMATH_MS);
  const { outside, inside, writes, lost } = await clients.stop();
  const cells = [outside, inside].flatMap(({ failures, requests, longestPauseMs }) => [
    `${failures.length} of ${requests}`,
    seconds(longestPauseMs),
  ]);
  rows.push([way, seconds(tookMs), ...cells, `${lost.length} of ${writes}`]);
  for (const failure of [...outside.failures, ...inside.failures].sort()) console.error(`${way}: ${failure}`);
  for (const retry of [...outside.retries, ...inside.retries].sort()) console.error(`${way}, retried: ${retry}`);
  lostWrites += lost.length;
}

try {
  const controller = scene.fleet.start();
  await scene.adopt({ count: 3 });
  await measure("repool", async () => scene.ready(await scene.push({ image: "second" })));
  await controller.stop();
  await measure("Destroy and rebuild", () => rebuildOneByOne(scene));
  console.log(SOAK_NOTE);
  const ways = ["Load balancer", "Service"].flatMap((way) => [`${way}: failed`, "Longest pause"]);
  printTable(["Way", "Time", ...ways, "Writes lost"], rows);
  for (const problem of scene.cluster.problems) console.error(problem);
  process.exitCode = lostWrites + scene.cluster.problems.length > 0 ? 1 : 0;
} finally {
  await scene.stop();
}
process.exit();
