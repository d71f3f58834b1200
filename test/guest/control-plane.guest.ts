import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { V1ConfigMap, V1Node, V1Pod, V1PodList } from "@kubernetes/client-node";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { readApiServers } from "../../controller/adapters/kubernetes/actions/control-plane.ts";
import { type Api, connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { STATUS_BRANCH } from "../../controller/api/names.ts";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { GATEWAY, startCloud } from "../real/cloud/cloud.ts";
import { sshKey } from "../real/git/hosts.ts";
import { manifest } from "../support/fleet.ts";
import { createRepo, scratchDirectory } from "../support/git.ts";
import { testPrograms } from "../support/programs.ts";
import { OFFERS, startRepool } from "../support/repool.ts";
import { installNetworkPlugin } from "./cluster.ts";
import { patiently, showLog } from "./fleet.ts";
import { holdings, IMAGES, recordConsole, startHypervisor, virsh } from "./hypervisor.ts";
import { GUEST_FILES } from "./image.ts";
import { startMirror } from "./mirror.ts";

const [FLOATING, ...ADDRESSES] = ["10.200.0.50", "10.200.0.10", "10.200.0.11"];
const SYSTEM = "/api/v1/namespaces/kube-system";
const TAINT = { key: "dedicated", value: "control", effect: "NoSchedule" };

const started = Date.now();
/** The test takes many minutes, so it shows how it is getting on. */
const report = (step: string) => process.stderr.write(`${Math.round((Date.now() - started) / 1000)}s ${step}\n`);

/** A network, a hypervisor and mirrors, and what a pool needs in order to use them. */
async function startSite() {
  onTestFinished((await startCloud(scratchDirectory())).stop);
  const [{ host, env }, mirror, key] = [await startHypervisor(), await startMirror(), sshKey()];
  copyFileSync(join(GUEST_FILES, "installed.qcow2"), join(IMAGES, "installed.qcow2"));
  const inputs = {
    ...{ hosts: [host], image: "installed.qcow2", bridge: "cloud", cpus: 2, memory_mb: 2048, disk_gb: 8 },
    ...{ cidr: "10.200.0.0/24", addresses: ADDRESSES, gateway: GATEWAY, floating_address: FLOATING },
    ...{ api_server_names: ["api.example.com"], ssh_authorized_keys: [key.public], ...mirror.inputs },
  };
  const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"].flatMap((each) => ["-o", each]);
  const ssh = async (address: string, command: string) =>
    (await execa`ssh -F none ${options} -i ${key.file} debian@${address} ${command}`).stdout;
  return { inputs, credentials: env, ssh };
}

/** Waits until the next machine's user data has run. */
async function nextGuest(other = "none") {
  const domain = await patiently(async () => {
    const name = (await virsh("list", "--name")).split("\n").find((each) => each && !each.startsWith(`${other}.`));
    expect(name).toBeDefined();
    return name;
  });
  const [machine] = domain.split(".");
  const printed = await recordConsole(domain);
  await patiently(() => expect(printed()).toMatch(/Cloud-init v\. \S+ finished/));
  expect(printed()).not.toContain("Failed to run module");
  report(`${machine} has booted`);
  // A bootstrap token, and a certificate key that kubeadm would print after its flag.
  expect.soft(printed()).not.toMatch(/\b[a-z0-9]{6}\.[a-z0-9]{16}\b|--certificate-key [\da-f]{64}/);
  return { machine, printed: printed() };
}

/** What must hold of any member, however it was made. */
async function checkMember(api: Api, machine: string, address: string): Promise<void> {
  const node = await patiently(async () => {
    const now = await api.get<V1Node>(`/api/v1/nodes/${machine}`);
    expect(now.status?.conditions).toContainEqual(expect.objectContaining({ type: "Ready", status: "True" }));
    const query = { fieldSelector: `spec.nodeName=${machine}` };
    const { items } = await api.get<V1PodList>(`${SYSTEM}/pods`, { query });
    // The four static pods, kube-proxy and the network plugin.
    expect(items.map(({ status }) => status?.containerStatuses?.[0].ready)).toEqual(Array(6).fill(true));
    return now;
  });
  const own = { key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" };
  expect.soft(node.spec?.taints?.filter(({ key }) => !key.startsWith("node.kubernetes.io/"))).toEqual([own, TAINT]);
  expect.soft(node.metadata?.labels).toMatchObject({ "repool.dev/pool": "control", [own.key]: "" });
  expect.soft(node.status?.addresses).toContainEqual({ type: "InternalIP", address });
  const { spec } = await api.get<V1Pod>(`${SYSTEM}/pods/kube-apiserver-${machine}`);
  const flags = [`--advertise-address=${address}`, "--shutdown-delay-duration=30s"];
  expect.soft(spec?.containers[0].command).toEqual(expect.arrayContaining(flags));
  report(`${machine} is ready`);
}

// The checks are soft, so that one long run shows all that is wrong.
test("repool creates a cluster on a guest, and then replaces that guest with its records inside", async () => {
  const { inputs, credentials, ssh } = await startSite();
  const [origin, checkout, home] = [createRepo(undefined, "--bare"), createRepo(), scratchDirectory()];
  const push = (more: object) => {
    const kubeadm = { endpoint: `https://${FLOATING}:6443`, certificatesSecret: "pki" };
    const commit = checkout.commit({
      "cluster.yaml": manifest("Cluster", "lab", { kubernetesVersion: KUBERNETES_VERSION, join: { kubeadm } }),
      "control.yaml": manifest("NodePool", "control", {
        ...{ cluster: "lab", role: "ControlPlane", count: 1, template: { path: "qemu/pool" }, taints: [TAINT] },
        inputs: { ...inputs, ...more },
        env: Object.keys(credentials).map((name) => ({ name, secret: { name: "hosts", key: name } })),
        rollout: { soak: "0s", minReady: "0s", loadBalancerDelay: "0s", joinTimeout: "40m" },
      }),
    });
    checkout.git("push", origin.path, "main");
    return commit;
  };
  const ready = (configCommit: string) =>
    patiently(() => {
      const status = parse(origin.show(STATUS_BRANCH, "clusters/lab/pools/control.yaml"));
      expect(status).toMatchObject({ phase: "Ready", configCommit });
    });
  const [secrets, kubeconfig] = [join(home, "secrets.yaml"), join(home, "kubeconfig")];
  writeFileSync(secrets, stringify({ kind: "Secret", metadata: { name: "hosts" }, stringData: credentials }));
  const env = { ...(await testPrograms()).env, ...OFFERS, HOME: home, KUBECONFIG: kubeconfig };
  const repool = (...args: string[]) => showLog(startRepool([...args, "--repo", origin.path], env));

  const built = push({});
  const creating = repool("create", "lab", "--secrets", secrets, "--write-kubeconfig", kubeconfig);
  const first = await nextGuest();
  expect(first.printed).toContain("Your Kubernetes control-plane has initialized successfully");
  expect((await creating.ended).code).toBe(0);
  const api = await connect({ kind: "file", path: kubeconfig });
  // conda-forge has no CoreDNS.
  await patiently(() => api.delete("/apis/apps/v1/namespaces/kube-system/deployments/coredns"));
  await installNetworkPlugin({ api });
  await checkMember(api, first.machine, ADDRESSES[0]);
  const { data } = await patiently(() => api.get<V1ConfigMap>(`${SYSTEM}/configmaps/kubeadm-config`));
  expect.soft(parse(data?.ClusterConfiguration)).toMatchObject({
    ...{ clusterName: "lab", controlPlaneEndpoint: `${FLOATING}:6443`, kubernetesVersion: `v${KUBERNETES_VERSION}` },
    networking: { podSubnet: "10.244.0.0/16" },
    apiServer: { certSANs: ["api.example.com", FLOATING] },
  });
  const rules = await ssh(ADDRESSES[0], "sudo iptables -t raw -S PREROUTING");
  expect.soft(rules).toContain("-d 169.254.169.254/32 -p tcp -m tcp --dport 80 -j DROP");

  // An emulated API server can take many seconds to answer.
  repool("run", "--lease-duration", "2m", "--log-format", "text");
  await ready(built);
  const changed = push({ kubelet_args: { "max-pods": "50" } });
  const second = await nextGuest(first.machine);
  expect(second.printed).toContain("a new control plane instance was created");
  await checkMember(api, second.machine, ADDRESSES[1]);
  await ready(changed);
  expect.soft((await readApiServers(api)).addresses).toEqual([ADDRESSES[1]]);
  expect.soft(await ssh(ADDRESSES[1], "ip -4 address")).toContain(FLOATING);
  expect.soft((await holdings()).domains).toHaveLength(1);
});
