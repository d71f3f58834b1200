import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { V1ConfigMap, V1Node, V1Pod, V1PodList, V1Secret } from "@kubernetes/client-node";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { readApiServers } from "../../controller/adapters/kubernetes/actions/control-plane.ts";
import { type Api, connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { STOP_API_SERVER_ANNOTATION } from "../../controller/api/names.ts";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { GATEWAY, startCloud } from "../real/cloud/cloud.ts";
import { sshKey } from "../real/git/hosts.ts";
import { scratchDirectory } from "../support/git.ts";
import { installNetworkPlugin } from "./cluster.ts";
import { patiently } from "./fleet.ts";
import { holdings, IMAGES, recordConsole, startHypervisor, virsh } from "./hypervisor.ts";
import { GUEST_FILES } from "./image.ts";
import { FIRST, openMembers, SECOND } from "./members.ts";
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
    ...{ kubernetes_version: KUBERNETES_VERSION, api_server_names: ["api.example.com"] },
    ...{ ssh_authorized_keys: [key.public], ...mirror.inputs },
  };
  const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"].flatMap((each) => ["-o", each]);
  const ssh = async (address: string, command: string) =>
    (await execa`ssh -F none ${options} -i ${key.file} debian@${address} ${command}`).stdout;
  return { pool: { cluster: "lab", endpoint: `https://${FLOATING}:6443`, taints: [TAINT], inputs, env }, ssh };
}

/** Returns all that the machine has printed, once its user data has run. */
async function boots(machine: string): Promise<string> {
  const domain = await patiently(async () => {
    const name = (await virsh("list", "--name")).split("\n").find((each) => each.startsWith(`${machine}.`));
    expect(name).toBeDefined();
    return name;
  });
  const printed = await recordConsole(domain);
  await patiently(() => expect(printed()).toMatch(/Cloud-init v\. \S+ finished/));
  expect(printed()).not.toContain("Failed to run module");
  report(`${machine} has booted`);
  return printed();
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

/** Has the first machine make a cluster, and waits until that is ready. */
async function createCluster() {
  const { pool, ssh } = await startSite();
  const members = await openMembers(pool);
  const secrets = new RegExp(`${members.secrets.token.split(".")[1]}|${members.secrets.certificate_key}`);
  await members.apply([FIRST]);
  const printed = await boots(FIRST);
  expect(printed).toContain("Your Kubernetes control-plane has initialized successfully");
  expect.soft(printed).not.toMatch(secrets);

  const api = await connect({ kind: "file", path: await patiently(members.claim) });
  // A guest's clock may be behind the one that dated the administrator's certificate.
  await patiently(() => api.get("/api/v1/nodes"));
  report("the token has given the CA");
  // conda-forge has no CoreDNS.
  await api.delete("/apis/apps/v1/namespaces/kube-system/deployments/coredns");
  await installNetworkPlugin({ api });
  await checkMember(api, FIRST, ADDRESSES[0]);
  return { api, ssh, members, secrets };
}

async function stopFirstApiServer(api: Api): Promise<void> {
  const metadata = { annotations: { [STOP_API_SERVER_ANNOTATION]: "true" } };
  await patiently(() => api.patch(`/api/v1/nodes/${FIRST}`, "merge", { metadata }));
  const probe = () => execa({ reject: false })`curl --insecure --max-time 30 https://${ADDRESSES[0]}:6443/readyz`;
  // curl's code for a refused connection.
  await patiently(async () => expect((await probe()).exitCode).toBe(7));
  report(`${FIRST} has stopped its API server`);
}

// The checks are soft, so that one long run shows all that is wrong.
test("a guest makes a cluster, and gives up the endpoint when it is asked to stop its API server", async () => {
  const { api, ssh, members } = await createCluster();
  const { data } = await patiently(() => api.get<V1ConfigMap>(`${SYSTEM}/configmaps/kubeadm-config`));
  expect.soft(parse(data?.ClusterConfiguration)).toMatchObject({
    ...{ clusterName: "lab", controlPlaneEndpoint: `${FLOATING}:6443`, kubernetesVersion: `v${KUBERNETES_VERSION}` },
    networking: { podSubnet: "10.244.0.0/16" },
    apiServer: { certSANs: ["api.example.com", FLOATING] },
  });
  const [id] = members.secrets.token.split(".");
  const token = await patiently(() => api.get<V1Secret>(`${SYSTEM}/secrets/bootstrap-token-${id}`));
  const lifeMs = Date.parse(atob(token.data?.expiration)) - Date.parse(String(token.metadata?.creationTimestamp));
  expect.soft(Math.round(lifeMs / 3_600_000)).toBe(2);
  // The first machine is left as it is, though the CA is now known.
  expect.soft(await members.apply([FIRST])).toContain("0 added, 0 changed, 0 destroyed");

  await stopFirstApiServer(api);
  const facts = await ssh(ADDRESSES[0], "ip -4 address; sudo iptables -t raw -S PREROUTING; ls /etc/kubernetes");
  expect.soft(facts).not.toContain(FLOATING);
  expect.soft(facts).toContain("-d 169.254.169.254/32 -p tcp -m tcp --dport 80 -j DROP");
  expect.soft(facts).toContain("kube-apiserver.yaml");

  await members.apply([]);
  expect.soft(await holdings()).toEqual({ domains: [], volumes: ["installed.qcow2"] });
});

test("a second guest joins, and takes the endpoint over", async () => {
  const { api, ssh, members, secrets } = await createCluster();
  await members.apply([FIRST, SECOND]);
  const printed = await boots(SECOND);
  expect(printed).toContain("a new control plane instance was created");
  expect.soft(printed).not.toMatch(secrets);
  await checkMember(api, SECOND, ADDRESSES[1]);
  await patiently(async () => expect((await readApiServers(api)).addresses.toSorted()).toEqual(ADDRESSES));

  await stopFirstApiServer(api);
  await patiently(async () => expect((await readApiServers(api)).addresses).toEqual([ADDRESSES[1]]));
  expect.soft(await ssh(ADDRESSES[1], "ip -4 address")).toContain(FLOATING);
});
