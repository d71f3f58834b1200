import { createHmac } from "node:crypto";
import { NAMESPACE } from "../../../api/names.ts";
import type { Authority } from "../../../api/ports/cluster.ts";
import { CERTIFICATE_FILES, type Certificates } from "../../../api/ports/control-plane.ts";
import { Failure } from "../../../base/failure.ts";
import { type Api, type ConnectOptions, connect, unlessMissing } from "../client/api.ts";
import type { Target } from "../client/connection.ts";
import { kubeconfigText } from "../client/credentials.ts";
import { bytesIn, type Secret } from "../store/secrets.ts";
import { KUBEADM_CERTS, SYSTEM_SECRETS, unsealed } from "./control-plane.ts";
import { authorityIn, CLUSTER_INFO, tokenName } from "./join-tokens.ts";

// The way into a cluster that `kubeadm init` has just made. It is the way of `kubeadm join --control-plane`, so the keys
// of the CAs are in no user data, plan or state.

export type Invitation = { endpoint: string; token: string; certificateKey: string };

/** As in a manifest. */
export type SecretContent = { name: string; type?: string; data?: object; stringData?: object };

const CALL = { timeoutMs: 10_000 };

function connectTo(cluster: Target["cluster"], user: Target["user"], options: ConnectOptions): Promise<Api> {
  const read = async (): Promise<string> => kubeconfigText({ cluster, user });
  return connect({ kind: "text", read, origin: "the new cluster" }, options);
}

/** It sends no credential. */
function connectUnverified(server: string, options: ConnectOptions): Promise<Api> {
  return connectTo({ server, "insecure-skip-tls-verify": true }, {}, options);
}

/** With any status. A load balancer that has no machine behind it does not. */
export async function isAnswering(endpoint: string, options: ConnectOptions): Promise<boolean> {
  const api = await connectUnverified(endpoint, options);
  return api.getText("/livez", CALL).then(
    () => true,
    (error: { status?: number }) => error.status !== undefined,
  );
}

/** A cluster signs its CA with each bootstrap token, as a JWS with a detached payload. Only its own can know ours. */
async function discoverAuthority({ endpoint, token }: Invitation, options: ConnectOptions): Promise<Authority> {
  const [id, secret = ""] = token.split(".");
  const api = await connectUnverified(endpoint, options);
  const { data = {} } = await api.get<{ data?: Record<string, string> }>(CLUSTER_INFO, CALL);
  const { kubeconfig = "", [`jws-kubeconfig-${id}`]: jws = "" } = data;
  const [header, , signature] = jws.split(".");
  const signed = createHmac("sha256", secret).update(`${header}.${Buffer.from(kubeconfig).toString("base64url")}`);
  if (signed.digest("base64url") === signature) return authorityIn(kubeconfig);
  throw new Failure("ClusterUnavailable", `the cluster at ${endpoint} has not signed its CA with the machine's token`);
}

/** Throws `ClusterUnavailable` until `kubeadm init --upload-certs` has got that far. */
export async function fetchCertificates(
  invitation: Invitation,
  options: ConnectOptions,
): Promise<{ authority: Authority; certificates: Certificates }> {
  const { endpoint: server, token, certificateKey } = invitation;
  const authority = await discoverAuthority(invitation, options);
  const api = await connectTo({ server, "certificate-authority-data": btoa(authority.caCert) }, { token }, options);
  const secret = await api.get<Secret>(`${SYSTEM_SECRETS}/${KUBEADM_CERTS}`, CALL);
  try {
    const files = CERTIFICATE_FILES.map((file) => [file, unsealed(bytesIn(secret, file) as Buffer, certificateKey)]);
    return { authority, certificates: Object.fromEntries(files) };
  } catch {
    throw new Failure(
      "ClusterUnavailable",
      `the Secret kube-system/${KUBEADM_CERTS} is not sealed with the machine's key`,
    );
  }
}

/** Whoever can read the first machine's user data could otherwise get the CAs for two more hours. */
export async function withdrawInvitation(api: Api, tokenId: string): Promise<void> {
  for (const name of [KUBEADM_CERTS, tokenName(tokenId)]) await unlessMissing(api.delete(`${SYSTEM_SECRETS}/${name}`));
}

export async function putSecret(api: Api, { name, ...content }: SecretContent): Promise<void> {
  const [path, secret] = [`/api/v1/namespaces/${NAMESPACE}/secrets`, { metadata: { name }, ...content }];
  if (!(await unlessMissing(api.replace(`${path}/${name}`, secret)))) await api.create(path, secret);
}
