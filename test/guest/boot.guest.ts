import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { V1NodeList, V1PodList, V1SecretList } from "@kubernetes/client-node";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { NAMESPACE } from "../../controller/api/names.ts";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { deploy, watchAvailability } from "../../controller/sandbox/workloads.ts";
import { GATEWAY } from "../real/cloud/cloud.ts";
import { startRealCluster } from "../real/cloud/cluster.ts";
import { IMAGE } from "../real/cloud/image.ts";
import { sshKey } from "../real/git/hosts.ts";
import { installNetworkPlugin, prepareForKubeadm } from "./cluster.ts";
import { patiently, startFleet } from "./fleet.ts";
import { holdings, IMAGES, recordConsole, startHypervisor, startServer, virsh } from "./hypervisor.ts";
import { GUEST_FILES } from "./image.ts";
import { startMirror } from "./mirror.ts";

const FLANNEL = "flannel.alpha.coreos.com/node-public-ip";
const TAINTS = [
  { key: "dedicated", value: "web", effect: "NoSchedule" },
  { key: "spot", effect: "PreferNoSchedule" },
];
const SERVER = {
  name: "shop",
  image: IMAGE,
  command: ["sh", "-c", "trap 'exit 0' TERM; echo $NODE >/index.html; httpd -f -p 8080 -h / & wait"],
  env: [{ name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }],
  readinessProbe: { httpGet: { port: 8080 }, timeoutSeconds: 30 },
};

/** A second network, as Hetzner's private one: its DHCP server gives a smaller MTU. The first gets DHCP too. */
async function addPrivateNetwork(): Promise<void> {
  await execa`ip link add private address 02:00:00:00:00:02 type bridge`;
  onTestFinished(async () => void (await execa`ip link delete private`));
  await execa`ip address add 10.201.0.1/24 dev private`;
  await execa`ip link set private up`;
  await startServer("dnsmasq", [
    ...["--no-daemon", "--conf-file=/dev/null", "--port=0", "--leasefile-ro"],
    "--dhcp-range=10.200.0.100,10.200.0.100",
    ...["--dhcp-range=set:private,10.201.0.20,10.201.0.20", "--dhcp-option=tag:private,option:mtu,1450"],
  ]);
}

// The checks are soft, so that one long run shows all that is wrong.
test("a guest boots, joins with repool's token and runs a pod, is replaced, and leaves nothing", async () => {
  const cluster = await startRealCluster();
  const { api } = cluster;
  const [{ host, env }, mirror, key] = [await startHypervisor(), await startMirror(), sshKey()];
  await prepareForKubeadm(cluster);
  await installNetworkPlugin(cluster);
  copyFileSync(join(GUEST_FILES, "debian.qcow2"), join(IMAGES, "debian.qcow2"));
  const fleet = await startFleet(cluster, env);
  const over = new AbortController();
  onTestFinished(() => over.abort());
  const availability = await watchAvailability(api, over.signal);

  const nodes = async () => (await api.get<V1NodeList>("/api/v1/nodes")).items;
  const secrets = async (namespace: string) =>
    (await api.get<V1SecretList>(`/api/v1/namespaces/${namespace}/secrets`)).items;
  const ssh = async (address: string, command: string) => {
    const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"].flatMap((each) => ["-o", each]);
    return (await execa`ssh -F none ${options} -i ${key.file} debian@${address} ${command}`).stdout;
  };
  const nextGuest = async (other?: string) => {
    const domain = await patiently(async () => {
      const started = (await virsh("list", "--name")).split("\n").filter((name) => name && name !== other);
      expect(started).toHaveLength(1);
      return started[0];
    });
    return { domain, machine: domain.split(".")[0], console: await recordConsole(domain) };
  };
  const finishesBooting = async (guest: { console(): string }) => {
    await patiently(() => expect(guest.console()).toMatch(/Cloud-init v\. \S+ finished/));
    expect(guest.console()).toContain("This node has joined the cluster");
    expect(guest.console()).not.toContain("Failed to run module");
  };
  const answer = async () => {
    // The pod of a destroyed node is listed until Kubernetes collects it.
    const { items } = await api.get<V1PodList>("/api/v1/namespaces/default/pods");
    const pod = items.find(({ metadata }) => !metadata?.deletionTimestamp);
    return (await (await fetch(`http://${pod?.status?.podIP}:8080`)).text()).trim();
  };
  const push = (inputs: object) =>
    fleet.push({
      labels: { team: "web", "node-role.kubernetes.io/web": "" },
      taints: TAINTS,
      inputs: {
        ...{ hosts: [{ ...host, zone: "rack-1" }], image: "debian.qcow2", bridge: "cloud" },
        ...{ cpus: 1, memory_mb: 1536, disk_gb: 8, kubernetes_version: KUBERNETES_VERSION },
        ...{ kubelet_args: { "max-pods": "50" }, ssh_authorized_keys: [key.public], ...mirror.inputs, ...inputs },
      },
    });

  // The first guest has one interface, with a fixed address.
  const built = push({ cidr: "10.200.0.0/24", addresses: ["10.200.0.10"], gateway: GATEWAY });
  const first = await nextGuest();
  const token = await patiently(async () => (await secrets("kube-system"))[0].data);
  await finishesBooting(first);
  await fleet.until({ phase: "Ready", configCommit: built });

  const [node] = await nodes();
  const labels = { team: "web", "node-role.kubernetes.io/web": "", "topology.kubernetes.io/zone": "rack-1" };
  expect.soft(node).toMatchObject({
    metadata: { name: first.machine, labels },
    spec: { providerID: `qemu://${await virsh("domuuid", first.domain)}`, taints: TAINTS },
    status: { capacity: { pods: "50" }, nodeInfo: { kubeletVersion: `v${KUBERNETES_VERSION}` } },
  });
  expect.soft(node.status?.addresses).toContainEqual({ type: "InternalIP", address: "10.200.0.10" });
  expect.soft(node.metadata?.annotations).not.toHaveProperty([FLANNEL]);
  const requests = await api.get<{ items: { spec: { username: string } }[] }>(
    "/apis/certificates.k8s.io/v1/certificatesigningrequests",
  );
  expect
    .soft(requests.items.map(({ spec }) => spec.username))
    .toEqual([`system:bootstrap:${atob(token?.["token-id"] ?? "")}`]);
  expect.soft(first.console()).toContain("EXPKEYSIG");
  expect.soft(first.console()).toContain("Datasource DataSourceNoCloud");
  expect.soft(mirror.requests).toContainEqual(expect.stringMatching(/^\/v2\/pause\/manifests/));
  const facts = "ls /usr/sbin/conntrack; apt-mark showhold; df --output=size -BG / | tail -n 1";
  expect
    .soft((await ssh("10.200.0.10", facts)).split(/\s+/))
    .toEqual([...["/usr/sbin/conntrack", "containerd", "kubeadm", "kubelet", "8G"]]);

  const pod = { containers: [SERVER], tolerations: [{ key: "dedicated", operator: "Exists" }] };
  await deploy(api, { name: "shop", replicas: 1, pod });
  await execa`ip route add 10.244.10.0/24 via 10.200.0.10`;
  await patiently(() => expect(availability.ready("shop")).toHaveLength(1));
  expect.soft(await answer()).toBe(first.machine);
  availability.reset("shop");

  // The second is as a Hetzner server: its node's network is not the default route's, and is attached after the start.
  await addPrivateNetwork();
  const rolled = push({ cidr: "10.201.0.0/24" });
  const second = await nextGuest(first.domain);
  await patiently(() => expect(second.console()).toContain("running 'modules:final'"));
  await virsh("attach-interface", second.domain, "bridge", "private", "--model", "virtio", "--live");
  await finishesBooting(second);
  await fleet.until({ phase: "Ready", configCommit: rolled });

  expect
    .soft(await nodes())
    .toMatchObject([{ metadata: { name: second.machine, annotations: { [FLANNEL]: "10.201.0.20" } } }]);
  expect.soft((await nodes())[0].status?.addresses).toContainEqual({ type: "InternalIP", address: "10.201.0.20" });
  expect.soft(await ssh("10.201.0.20", "ip address show to 10.201.0.0/24")).toContain("mtu 1450");
  expect.soft(await ssh("10.201.0.20", "ip -4 route show default")).toMatch(/^default via 10\.200\.0\.1 .*$/);
  await execa`ip route add 10.244.20.0/24 via 10.201.0.20`;
  expect.soft(await answer()).toBe(second.machine);
  expect.soft(availability.lowest("shop")).toBe(1);
  const volumes = ["debian.qcow2", `${second.domain}.iso`, `${second.domain}.qcow2`];
  expect.soft(await holdings()).toEqual({ domains: [second.domain], volumes });

  await api.delete("/apis/apps/v1/namespaces/default/deployments/shop");
  fleet.remove();
  await fleet.until({ phase: "Deleted" });
  expect.soft(await holdings()).toEqual({ domains: [], volumes: ["debian.qcow2"] });
  expect.soft([await nodes(), await secrets("kube-system")]).toEqual([[], []]);
  expect.soft((await secrets(NAMESPACE)).filter(({ metadata }) => metadata?.name?.includes("web-"))).toEqual([]);
  const secret = atob(token?.["token-secret"] ?? "");
  expect.soft(fleet.log() + first.console()).not.toContain(secret);
});
