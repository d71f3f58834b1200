import { rootCertificates } from "node:tls";
import type { Dispatcher } from "undici";
import { Failure, messageOf } from "../../../base/failure.ts";
import type { Environment } from "../../os/process.ts";
import { ProxyError, proxyFor } from "../../proxy/settings.ts";
import { readSetting } from "./private-files.ts";

/** The way to git hosts and their APIs: through the environment's proxy, trusting the private CA. */
export interface Network {
  /** Ask before each request: it is another one once the CA file has changed. */
  dispatcher(): Promise<Dispatcher>;
  /** Every trusted certificate, as PEM. Undefined without a private CA. */
  authorities(): Promise<string | undefined>;
  /** Undefined for a direct connection. */
  proxyFor(url: URL): URL | undefined;
}

/** For a large answer. Unzipping makes the reader wait, and undici then copies all that it holds for each HTTP chunk. */
export const UNCOMPRESSED = { "accept-encoding": "identity" };

const UNTRUSTED = /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)/;
const OTHER_TLS = /^ERR_(TLS|SSL)_|CERT|^INVALID_(CA|PURPOSE)$|^EPROTO$/;

export function createNetwork(env: Environment, caFile?: string): Network {
  let current: { ca: string | undefined; dispatcher: Dispatcher } | undefined;

  async function authorities(): Promise<string | undefined> {
    if (caFile === undefined) return undefined;
    const own = await readSetting("CA", caFile);
    if (!own.includes("-----BEGIN CERTIFICATE-----")) {
      throw new Failure("GitUnavailable", `the CA file ${caFile} holds no certificate in PEM form`);
    }
    // Naming any authority makes Node.js forget all the others.
    const extra = env.NODE_EXTRA_CA_CERTS ? await readSetting("CA", env.NODE_EXTRA_CA_CERTS) : "";
    return [own, extra, ...rootCertificates].join("\n");
  }

  async function dispatcher(): Promise<Dispatcher> {
    // Loaded late: local repositories have no use for it.
    const { createDispatcher } = await import("../../proxy/dispatcher.ts");
    const ca = await authorities();
    if (current === undefined || current.ca !== ca) current = { ca, dispatcher: createDispatcher(env, ca) };
    return current.dispatcher;
  }

  return { dispatcher, authorities, proxyFor: (url: URL): URL | undefined => proxyFor(url, env) };
}

/** Why a request got no answer. fetch says only "fetch failed", and a system error may name another IP address each time. */
export function explainNetworkError(error: unknown): string {
  if (!(error instanceof Error) || error instanceof Failure || error instanceof ProxyError) return messageOf(error);
  if (error.cause instanceof Error) return explainNetworkError(error.cause);
  const { code: anyCode, hostname } = error as Error & { code?: unknown; hostname?: string };
  const code = String(anyCode);
  if (/^(ENOTFOUND|EAI_)/.test(code)) return `DNS failed: no address was found for ${hostname} (${code})`;
  if (UNTRUSTED.test(code)) {
    return `TLS failed: no trusted authority signed the certificate (${code}). Give a private CA with --git-ca-file`;
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return `TLS failed: the certificate is for another name (${code})`;
  if (OTHER_TLS.test(code)) return `TLS failed (${code})`;
  if (/^E(CONN|HOST|NET|TIMEDOUT)|^UND_ERR_CONNECT_TIMEOUT/.test(code)) return `cannot reach the server (${code})`;
  // undici has no code of its own for a forwarded request that the proxy refused.
  return error.message.endsWith("(407)") ? "authentication failed at the proxy: HTTP 407" : error.message;
}
