import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { manifest } from "../support/fleet.ts";
import { startClients } from "./control-plane/clients.ts";
import { FIRST_MACHINE } from "./control-plane/cluster.ts";
import { POOL, type Scene, startScene } from "./control-plane/scene.ts";

const [OLD, NEW] = ["1.33.4", "1.34.3"];
const KUBEADM_CONFIG = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config";
const KUBE_PROXY = "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy";

/** By Node. */
async function kubelets({ cluster }: Scene): Promise<Record<string, string>> {
  const { items } = await cluster.api.get("/api/v1/nodes");
  return Object.fromEntries(items.map(({ metadata, status }) => [metadata.name, status.nodeInfo.kubeletVersion]));
}

/** By machine, asked at its own address. */
async function apiServers({ cluster }: Scene): Promise<Record<string, string>> {
  const running = [...cluster.machines.values()].filter(({ isOn }) => isOn);
  return Object.fromEntries(await Promise.all(running.map(async (each) => [each.name, await each.askVersion()])));
}

/** In whole seconds, as Kubernetes keeps times. */
function writtenAt({ metadata }): number {
  return Math.max(...metadata.managedFields.flatMap(({ time }) => Date.parse(time)));
}

test("one changed line upgrades three members from 1.33 to 1.34, and then kube-proxy and the workers", async () => {
  const scene = await startScene(OLD);
  onTestFinished(scene.stop);
  const { cluster, fleet } = scene;
  const { api, directory, machines } = cluster;
  await machines.get(FIRST_MACHINE).kubeadm("init phase addon kube-proxy");
  fleet.start();
  await scene.adopt({ count: 3 });
  const rollout = { minReady: "0s", soak: "0s", loadBalancerDelay: "0s", deregistrationDelay: "0s" };
  const template = { repository: scene.templates, path: "workers", tag: "v1" };
  const workers = manifest("NodePool", "web", { cluster: "prod", count: 2, template, inputs: { directory }, rollout });
  await fleet.until("web", { phase: "Ready", configCommit: await fleet.push({ "web.yaml": workers }) });
  const old = await scene.voters();
  expect(await apiServers(scene)).toEqual(Object.fromEntries(old.map((name) => [name, `v${OLD}`])));
  expect(Object.values(await kubelets(scene))).toEqual(Array(5).fill(`v${OLD}`));
  const [configBefore, proxyBefore] = await Promise.all([api.get(KUBEADM_CONFIG), api.get(KUBE_PROXY)]);

  const [clients, began] = [startClients(cluster), Date.now()];
  const text = readFileSync(join(fleet.checkout, "cluster.yaml"), "utf8");
  const configCommit = await fleet.push({ "cluster.yaml": text.replace(OLD, NEW) });
  await fleet.until("web", { phase: "Waiting", reason: "AwaitingControlPlane" });
  await scene.ready(configCommit);
  await fleet.until("web", { phase: "Ready", reason: "AsDesired", configCommit });
  const { lost, writes, outside, inside } = await clients.stop();
  console.log(JSON.stringify({ seconds: (Date.now() - began) / 1000, writes, outside, inside }));
  expect(writes).toBeGreaterThan(0);
  expect(lost).toEqual([]);
  expect(cluster.problems).toEqual([]);

  const { target } = await fleet.record(POOL);
  const members = [0, 1, 2].map((number) => `${target}-${number}`);
  expect(await scene.voters()).toEqual(members);
  expect(await apiServers(scene)).toEqual(Object.fromEntries(members.map((name) => [name, `v${NEW}`])));
  expect(Object.values(await kubelets(scene))).toEqual(Array(5).fill(`v${NEW}`));
  const [config, proxy] = await Promise.all([api.get(KUBEADM_CONFIG), api.get(KUBE_PROXY)]);
  const upgraded = (before: object) => JSON.parse(JSON.stringify(before).replace(`v${OLD}`, `v${NEW}`));
  expect(config.data).toEqual(upgraded(configBefore.data));
  expect(proxy.spec.template.spec).toEqual(upgraded(proxyBefore.spec.template.spec));

  // Each old member went once a new one had come, and kube-proxy and the workers waited for the last.
  const life = cluster.history.filter(({ at }) => at > began);
  expect(life.map(({ name }) => name)).toEqual(members.flatMap((name, index) => [name, old[index]]));
  const lastGoneAt = Math.floor(life.at(-1).at / 1000) * 1000;
  const { items } = await api.get("/api/v1/nodes");
  const workerNodes = items.filter(({ metadata }) => !members.includes(metadata.name));
  for (const at of [writtenAt(proxy), ...workerNodes.map(({ metadata }) => Date.parse(metadata.creationTimestamp))])
    expect(at).toBeGreaterThanOrEqual(lastGoneAt);
  expect(writtenAt(config)).toBeLessThanOrEqual(life[0].at);
});
