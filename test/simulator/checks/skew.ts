import { minorOf, patchOf } from "../fakes/api-servers.ts";
import type { Blueprint } from "../fakes/cloud.ts";
import type { UpgradeScenario } from "../upgrades.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** The version skew policy, on each machine as it is made and on each API server as it changes. */
export function checkSkew(world: World, _: Ledger, { upgrades }: UpgradeScenario): void {
  const { events, apiServers, cloud } = world;
  const fail = (message: string) => world.fail("version skew", message);

  // A control-plane pool may go back until a member of the later version has been in the endpoint.
  let servedMinor = 0;
  events.on("request", () => {
    for (const { name, kubelet } of upgrades?.by === "pool" ? cloud.all() : [])
      if (world.members.endpoint.has(name)) servedMinor = Math.max(servedMinor, minorOf(kubelet));
  });

  events.on("create", ({ name, kubelet, certificateKey }: Blueprint) => {
    if (kubelet && certificateKey) return void events.emit("apiServer", `1.${servedMinor}`, kubelet);
    for (const server of kubelet ? apiServers.members : []) {
      const behind = minorOf(server) - minorOf(kubelet);
      // Patches never go down in a scenario, and repool orders them only for a control plane that it upgrades.
      const isEarly = upgrades.by === "stack" && behind === 0 && patchOf(kubelet) > patchOf(server);
      if (behind < 0 || behind > 3 || isEarly) fail(`${name} is built at ${kubelet}, and an API server runs ${server}`);
    }
  });

  events.on("apiServer", (before: string, after: string) => {
    if (minorOf(after) < minorOf(before)) fail(`an API server goes down from ${before} to ${after}`);
    const far = apiServers.members.find((server) => minorOf(after) - minorOf(server) > 1);
    if (far) fail(`an API server goes to ${after}, and one runs ${far}`);
    const left = cloud.all().find(({ kubelet }) => kubelet && minorOf(after) - minorOf(kubelet) > 3);
    if (left) fail(`an API server goes to ${after}, and ${left.node} runs ${left.kubelet}`);
  });
}
