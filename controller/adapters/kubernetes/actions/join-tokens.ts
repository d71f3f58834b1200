import { X509Certificate } from "node:crypto";
import { parse } from "yaml";
import { CLUSTER_LABEL, GENERATION_LABEL, NAMESPACE } from "../../../api/names.ts";
import type { ActionResult, Authority, JoinToken } from "../../../api/ports/cluster.ts";
import type { Redactor } from "../../../api/ports/log.ts";
import { Failure } from "../../../base/failure.ts";
import { sha256 } from "../../../base/hash.ts";
import { type Api, unlessMissing } from "../client/api.ts";
import { bytesIn, type Secret } from "../store/secrets.ts";
import { hasLabels, MANAGED } from "../store/stored.ts";
import {
  NODE_GROUP,
  readCertificates,
  SYSTEM_SECRETS as TOKENS,
  uploadCertificates,
  withdrawCertificates,
} from "./control-plane.ts";
import { actOn, toRefusal } from "./pods.ts";
import { CONFIG_MAPS } from "./publications.ts";

type ConfigMap = { data?: Record<string, string> };
type TokenSecret = Secret & { metadata: { uid: string } };

export const CLUSTER_INFO = "/api/v1/namespaces/kube-public/configmaps/cluster-info";
const TOKEN = /^([a-z0-9]{6})\.([a-z0-9]{16})$/;

/** From where kubeadm's discovery reads it. A cluster that has no such ConfigMap still tells its pods the CA. */
export async function readAuthority(api: Api): Promise<Authority> {
  const info = await unlessMissing(api.get<ConfigMap>(CLUSTER_INFO));
  const root = info ? undefined : await api.get<ConfigMap>(`${CONFIG_MAPS}/kube-root-ca.crt`);
  try {
    return info ? authorityIn(info.data?.kubeconfig ?? "") : authorityOf(root?.data?.["ca.crt"] ?? "");
  } catch (cause) {
    const name = info ? "kube-public/cluster-info" : `${NAMESPACE}/kube-root-ca.crt`;
    throw new Failure("ClusterUnavailable", `the ConfigMap ${name} holds no CA certificate for joining`, { cause });
  }
}

function authorityOf(caCert: string): Authority {
  // Of a bundle this reads the first certificate. kubeadm wants any one to match.
  const key = new X509Certificate(caCert).publicKey.export({ type: "spki", format: "der" });
  return { caCert, caCertHash: `sha256:${sha256(key)}` };
}

export function authorityIn(kubeconfig: string): Authority {
  const { server, "certificate-authority-data": data } = parse(kubeconfig).clusters[0].cluster;
  return { ...authorityOf(Buffer.from(data, "base64").toString()), ...(server && { server }) };
}

export async function putToken(api: Api, cluster: string, join: JoinToken, redactor: Redactor): Promise<ActionResult> {
  const { token, generation, expiresAt, certificates } = join;
  const [, id, secret] = TOKEN.exec(token) ?? [];
  if (!id || !secret) return refused("a bootstrap token is 6 and 16 lower-case letters or digits, joined by a dot");
  const name = tokenName(id);
  const labels = { ...MANAGED, [CLUSTER_LABEL]: cluster, [GENERATION_LABEL]: generation };
  const until = (instant: number): Record<string, string> => ({
    description: `Made by repool for the nodes of ${generation}`,
    "token-id": id,
    "token-secret": secret,
    expiration: new Date(Math.ceil(instant / 1000) * 1000).toISOString().replace(".000", ""),
    "usage-bootstrap-authentication": "true",
    "usage-bootstrap-signing": "true",
    "auth-extra-groups": NODE_GROUP,
  });
  try {
    const present = await unlessMissing(api.get<Secret>(`${TOKENS}/${name}`));
    let stored: TokenSecret;
    if (!present) {
      const type = "bootstrap.kubernetes.io/token";
      stored = await api.create(TOKENS, { metadata: { name, labels }, type, stringData: until(expiresAt) });
    } else if (hasLabels(present, labels)) {
      const stringData = until(Math.max(expiresAt, Date.parse(`${bytesIn(present, "expiration")}`) || 0));
      const { resourceVersion } = present.metadata;
      stored = await api.patch(`${TOKENS}/${name}`, "merge", { metadata: { resourceVersion }, stringData });
    } else {
      return refused(`the Secret kube-system/${name} is not the token of ${generation}, so repool leaves it alone`);
    }
    if (certificates) {
      const files = await readCertificates(api, certificates.secret, redactor);
      await uploadCertificates(api, files, certificates.key, stored.metadata);
    }
    return { kind: "accepted" };
  } catch (error) {
    return toRefusal(error);
  }
}

export async function deleteToken(api: Api, cluster: string, id: string): Promise<ActionResult> {
  // A whole token would end up in the URL, and so in the audit log.
  if (!/^[a-z0-9]{6}$/.test(id)) return refused("a bootstrap token's id is 6 lower-case letters or digits");
  const path = `${TOKENS}/${tokenName(id)}`;
  try {
    const present = await unlessMissing(api.get<TokenSecret>(path));
    if (present?.metadata.labels?.[CLUSTER_LABEL] !== cluster) return { kind: "gone" };
    const { uid } = present.metadata;
    await withdrawCertificates(api, present.metadata);
    return await actOn(api, path, uid, () => api.delete(path, { preconditions: { uid } }));
  } catch (error) {
    return toRefusal(error);
  }
}

export function tokenName(id: string): string {
  return `bootstrap-token-${id}`;
}

function refused(message: string): ActionResult {
  return { kind: "refused", by: "error", message };
}
