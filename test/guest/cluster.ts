import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import type { RealCluster } from "../real/cloud/cluster.ts";
import { IMAGE } from "../real/cloud/image.ts";
import { condaPrefix } from "../real/programs.ts";
import { testPrograms } from "../support/programs.ts";
import { startServer } from "./hypervisor.ts";

/** Has kubeadm itself put in the cluster what `kubeadm join` reads. It leaves no token, so only repool's can work. */
export async function prepareForKubeadm({ api, directory, env }: RealCluster): Promise<void> {
  const [file, { hostname, port }] = [join(directory, "kubeadm.yaml"), new URL(api.server)];
  const apiVersion = "kubeadm.k8s.io/v1beta4";
  const documents = [
    {
      apiVersion,
      kind: "InitConfiguration",
      localAPIEndpoint: { advertiseAddress: hostname, bindPort: Number(port) },
      nodeRegistration: { criSocket: "unix:///run/containerd/containerd.sock" },
    },
    { apiVersion, kind: "ClusterConfiguration", kubernetesVersion: KUBERNETES_VERSION },
  ];
  writeFileSync(file, documents.map((document) => stringify(document)).join("---\n"));
  for (const phase of [["upload-config", "kubeadm"], ["upload-config", "kubelet"], ["bootstrap-token"]]) {
    await execa`${condaPrefix("node")}/bin/kubeadm init phase ${phase} --config ${file} --kubeconfig ${env.KUBECONFIG}`;
  }
  await api.delete("/api/v1/namespaces/kube-system/secrets");

  // kubeadm's clusters run this controller, and the sandbox's does not.
  await startServer((await testPrograms()).path("kube-controller-manager"), [
    `--kubeconfig=${env.KUBECONFIG}`,
    "--controllers=bootstrap-signer-controller",
    "--secure-port=0",
    "--leader-elect=false",
  ]);
}

/** As real network plugins do, a DaemonSet writes each node's settings. Node X.X.X.N has its pods in 10.244.N.0/24. */
export async function installNetworkPlugin({ api }: Pick<RealCluster, "api">): Promise<void> {
  const ipam = { type: "host-local", subnet: "10.244.%s.0/24" };
  const settings = { cniVersion: "1.0.0", name: "pods", plugins: [{ type: "bridge", isDefaultGateway: true, ipam }] };
  const labels = { app: "network" };
  const container = {
    name: "network",
    image: IMAGE,
    command: ["sh", "-c", `printf '${JSON.stringify(settings)}' "\${NODE##*.}" >/cni/pods.conflist; exec sleep 86400`],
    env: [{ name: "NODE", valueFrom: { fieldRef: { fieldPath: "status.hostIP" } } }],
    volumeMounts: [{ name: "cni", mountPath: "/cni" }],
  };
  const pod = {
    hostNetwork: true,
    tolerations: [{ operator: "Exists" }],
    containers: [container],
    volumes: [{ name: "cni", hostPath: { path: "/etc/cni/net.d", type: "DirectoryOrCreate" } }],
  };
  await api.create("/apis/apps/v1/namespaces/kube-system/daemonsets", {
    metadata: { name: "network" },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  });
}
