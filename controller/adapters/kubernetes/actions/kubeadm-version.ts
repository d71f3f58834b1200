import type { V1DaemonSet } from "@kubernetes/client-node";
import { isScalar, parseDocument } from "yaml";
import { Failure } from "../../../base/failure.ts";
import { type Api, unlessMissing, type Wire } from "../client/api.ts";

// The two places in kube-system where `kubeadm upgrade` writes the cluster's version. Neither is written if it has it.

type ConfigMap = { metadata: { resourceVersion: string }; data?: Record<string, string> };

const KUBEADM_CONFIG = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config";
const KUBE_PROXY = "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy";
/** A digest, or a tag with more in it, is someone's own choice. */
const PLAIN_TAG = /^([^@]+):v1\.\d+\.\d+$/;

/** Replaces that one value in the text, so that comments, order and fields of any apiVersion stay as they are. */
function withVersion(configuration: string, version: string): string {
  const document = parseDocument(configuration);
  const value = document.errors.length === 0 && document.get("kubernetesVersion", true);
  if (!isScalar(value) || !value.range || !value.value)
    throw new Failure("ClusterUnavailable", "it holds no ClusterConfiguration in YAML with a kubernetesVersion");
  const [start, end] = value.range;
  return value.value === version ? configuration : configuration.slice(0, start) + version + configuration.slice(end);
}

export async function setKubeadmVersion(api: Api, version: string): Promise<void> {
  const { metadata, data } = await api.get<ConfigMap>(KUBEADM_CONFIG);
  const ClusterConfiguration = withVersion(data?.ClusterConfiguration ?? "", version);
  if (ClusterConfiguration === data?.ClusterConfiguration) return;
  const { resourceVersion } = metadata;
  await api.patch(KUBEADM_CONFIG, "merge", { metadata: { resourceVersion }, data: { ClusterConfiguration } });
}

export async function setKubeProxyVersion(api: Api, version: string): Promise<void> {
  const daemonSet = await unlessMissing(api.get<Wire<V1DaemonSet>>(KUBE_PROXY));
  const containers = daemonSet?.spec?.template.spec?.containers ?? [];
  const index = containers.findIndex(({ name }) => name === "kube-proxy");
  const [present, repository] = PLAIN_TAG.exec(containers[index]?.image ?? "") ?? [];
  // A tag can hold no "+", and kubeadm spells it so.
  const wanted = `${repository}:${version.replaceAll("+", "_")}`;
  if (present === undefined || present === wanted) return;
  // Its resourceVersion changes with every Node that comes or goes, so only the image is compared.
  const path = `/spec/template/spec/containers/${index}/image`;
  await api.patch(KUBE_PROXY, "json", [
    { op: "test", path, value: present },
    { op: "replace", path, value: wanted },
  ]);
}
