import { parseAddress } from "../../adapters/git/transport/address.ts";
import type { Environment } from "../../adapters/os/process.ts";
import { hostAndPort, isExempt, ProxyError, proxyFor, variableInForce } from "../../adapters/proxy/settings.ts";
import type { CheckOutput, Diagnoses } from "./diagnosis.ts";

function orError(choose: () => URL | undefined): URL | ProxyError | undefined {
  try {
    return choose();
  } catch (error) {
    if (error instanceof ProxyError) return error;
    throw error;
  }
}

/** Says which setting put the proxy in the way to a server. The checks that follow show whether it works. */
export function describeProxy(url: URL, proxy: URL, env: Environment): string {
  const way = `${hostAndPort(url)} is reached through the proxy ${hostAndPort(proxy)}`;
  const chosen = orError(() => proxyFor(url, env));
  if (!(chosen instanceof URL) || chosen.href !== proxy.href) return `${way}, which the kubeconfig's proxy-url names`;
  const variable = variableInForce(url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", env);
  return `${way}, which ${variable} names. To connect directly, list the server in NO_PROXY`;
}

function judgeWay(url: URL, env: Environment): CheckOutput | undefined {
  const proxy = orError(() => proxyFor(url, env));
  if (proxy instanceof ProxyError) return { result: "failed", message: proxy.message };
  if (proxy) return describeProxy(url, proxy, env);
  const unused = url.protocol === "https:" && !isExempt(url, env) && variableInForce("HTTP_PROXY", env);
  if (!unused) return undefined;
  const message = `${hostAndPort(url)} is reached directly, since ${unused} is only for http:// addresses. Set HTTPS_PROXY if it needs a proxy`;
  return { result: "warning", message };
}

/** Says nothing of a host that no setting concerns. */
export function checkGitProxy(diagnoses: Diagnoses, addresses: readonly string[], env: Environment): void {
  const web = addresses.map((address) => parseAddress(address)).filter(({ kind }) => kind === "http");
  for (const origin of new Set(web.map(({ url }) => new URL(url).origin))) {
    const answer = judgeWay(new URL(origin), env);
    if (answer) diagnoses.add("git", "proxy", answer);
  }
}
