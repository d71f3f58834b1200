import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { minorOf, patchOf } from "../fakes/api-servers.ts";
import type { Blueprint } from "../fakes/cloud.ts";
import type { UpgradeScenario } from "../upgrades.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** The versions in kube-system: kubeadm's, with which a member joins, and kube-proxy's. */
export function checkKubeadm(world: World, _: Ledger, { upgrades }: UpgradeScenario): void {
  if (upgrades?.by !== "pool") return;
  const { events, members, apiServers } = world;
  const fail = (message: string) => world.fail("version skew", message);

  // An apply that outlives its controller may make a machine that has been given up since.
  events.on("apply", ({ order, isLate }) => {
    for (const { name, kubelet, certificateKey } of order.operations.flatMap(
      ({ blueprint }) => blueprint ?? [],
    ) as Blueprint[])
      if (certificateKey && !isLate && !apiServers.wasKubeadmEdited && apiServers.kubeadm !== kubelet)
        fail(`${name} is built at ${kubelet}, and kubeadm-config has ${apiServers.kubeadm}`);
  });

  events.on("writeRecord", ({ generations }: AnyRecord) => {
    for (const unit of generations.flatMap((generation) => ("units" in generation ? generation.units : []))) {
      const { version, machine } = (unit.served && members.named(unit.name)) || {};
      if (machine && version !== machine.kubelet)
        fail(`${unit.name} serves with the kubelet ${machine.kubelet} and the API server ${version}`);
    }
  });

  events.on("kubeProxy", (version: string) => {
    const isOlder = (server: string) => (minorOf(server) - minorOf(version) || patchOf(server) - patchOf(version)) < 0;
    const older = apiServers.members.find(isOlder);
    if (older) fail(`kube-proxy goes to ${version}, and an API server runs ${older}`);
  });

  /** By then nothing is left for repool to do about a pool that has failed. */
  events.on("atRest", () => {
    const [version, ...others] = new Set(apiServers.members);
    const { accepted, resumedAt, kstatus } = world.etcd.owner("web")?.record ?? {};
    const isWell = [...members.all.values()].every((member) => members.view(member).apiServer === "ready");
    if (others.length > 0 || !isWell || !accepted || resumedAt === null || kstatus === "Reconciling") return;
    const stale = Object.entries({ "kubeadm-config": apiServers.kubeadm, "kube-proxy": apiServers.kubeProxy }).find(
      ([, has]) => has !== version,
    );
    const isDone = world.cloud.of("web").every(({ node }) => members.named(node));
    if (stale && isDone && !apiServers.wasKubeadmEdited)
      fail(`every API server runs ${version}, and ${stale.join(" has ")}`);
  });
}
