import { createCipheriv, createDecipheriv, createPrivateKey, createPublicKey, randomBytes } from "node:crypto";
import { GENERATION_LABEL, NAMESPACE } from "../../../api/names.ts";
import { type ApiServers, CERTIFICATE_FILES, type Certificates } from "../../../api/ports/control-plane.ts";
import type { Redactor } from "../../../api/ports/log.ts";
import { Failure } from "../../../base/failure.ts";
import { type Api, hasStatus, unlessMissing } from "../client/api.ts";
import { bytesIn, getSecret, type Secret } from "../store/secrets.ts";

type EndpointSlice = { endpoints?: { addresses: string[] }[] | null; ports?: { port: number }[] | null };
type Metadata = Secret["metadata"] & { uid: string };

export const SYSTEM_SECRETS = "/api/v1/namespaces/kube-system/secrets";
export const NODE_GROUP = "system:bootstrappers:kubeadm:default-node-token";

export const KUBEADM_CERTS = "kubeadm-certs";
const RBAC = "rbac.authorization.k8s.io";
const API_SERVERS = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

export async function readApiServers(api: Api): Promise<ApiServers> {
  const slice = await unlessMissing(api.get<EndpointSlice>(API_SERVERS));
  return {
    addresses: slice?.endpoints?.flatMap(({ addresses }) => addresses) ?? [],
    port: slice?.ports?.[0]?.port ?? 0,
  };
}

function isPair(certificateOrPublicKey: string, privateKey: string): boolean {
  try {
    return createPublicKey(certificateOrPublicKey).equals(createPublicKey(createPrivateKey(privateKey)));
  } catch {
    return false;
  }
}

export async function readCertificates(api: Api, name: string, redactor: Redactor): Promise<Certificates> {
  const unavailable = (what: string): Failure =>
    new Failure("CredentialUnavailable", `the Secret ${NAMESPACE}/${name} ${what}`);
  const secret = await getSecret(api, name);
  if (!secret) throw unavailable("does not exist");
  // The name of a stack's output can have no dot.
  const read = (file: string): string => `${bytesIn(secret, file) ?? bytesIn(secret, file.replace(/\W/g, "_")) ?? ""}`;
  const missing = CERTIFICATE_FILES.filter((file) => read(file) === "");
  if (missing.length > 0) throw unavailable(`lacks ${missing.join(", ")}`);
  for (const file of CERTIFICATE_FILES.filter((each) => !each.endsWith(".key"))) {
    const key = file.replace(/\w+$/, "key");
    redactor.add(read(key));
    if (!isPair(read(file), read(key))) throw unavailable(`must hold ${file} and its own ${key}, both in PEM`);
  }
  return Object.fromEntries(CERTIFICATE_FILES.map((file) => [file, read(file)])) as Certificates;
}

/** As kubeadm reads it: the nonce, and then AES-256-GCM with its tag. */
function sealed(text: string, key: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", Buffer.from(key, "hex"), nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** Throws unless it was sealed with that key. */
export function unsealed(bytes: Buffer, key: string): string {
  const decipher = createDecipheriv("aes-256-gcm", Buffer.from(key, "hex"), bytes.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  return `${Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()])}`;
}

/** A cluster has this role, under kubeadm's name, only if someone has run `kubeadm init --upload-certs`. */
async function letNodesRead(api: Api): Promise<void> {
  const metadata = { name: `kubeadm:${KUBEADM_CERTS}` };
  const objects = {
    roles: { rules: [{ apiGroups: [""], resources: ["secrets"], resourceNames: [KUBEADM_CERTS], verbs: ["get"] }] },
    rolebindings: {
      roleRef: { apiGroup: RBAC, kind: "Role", ...metadata },
      subjects: [{ apiGroup: RBAC, kind: "Group", name: NODE_GROUP }],
    },
  };
  for (const [resource, object] of Object.entries(objects)) {
    await api.create(`/apis/${RBAC}/v1/namespaces/kube-system/${resource}`, { metadata, ...object }).catch((error) => {
      if (!hasStatus(error, 409)) throw error;
    });
  }
}

/** The token owns the Secret, so Kubernetes removes both when the token expires, even if no controller runs. */
export async function uploadCertificates(
  api: Api,
  certificates: Certificates,
  key: string,
  { name, uid, labels }: Metadata,
): Promise<void> {
  await letNodesRead(api);
  const ownerReferences = [{ apiVersion: "v1", kind: "Secret", name, uid }];
  const data = Object.fromEntries(Object.entries(certificates).map(([file, text]) => [file, sealed(text, key)]));
  const secret = { metadata: { name: KUBEADM_CERTS, labels, ownerReferences }, data };
  const path = `${SYSTEM_SECRETS}/${KUBEADM_CERTS}`;
  if (!(await unlessMissing(api.patch(path, "merge", secret)))) await api.create(SYSTEM_SECRETS, secret);
}

/** Leaves alone those that another generation, or a person, has put there since. */
export async function withdrawCertificates(api: Api, token: Metadata): Promise<void> {
  const path = `${SYSTEM_SECRETS}/${KUBEADM_CERTS}`;
  const present = await unlessMissing(api.get<Secret>(path));
  if (!present || present.metadata.labels?.[GENERATION_LABEL] !== token.labels?.[GENERATION_LABEL]) return;
  await unlessMissing(api.delete(path, { preconditions: { resourceVersion: present.metadata.resourceVersion } }));
}
