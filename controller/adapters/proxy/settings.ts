import { BlockList, isIP, isIPv6 } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { domainToASCII } from "node:url";
import type { Environment } from "../os/process.ts";

// Which proxy a request takes. The rules are those of Go's net/http, and so those of kubectl and the engine.

/** A proxy that cannot be used. The message names it, and never its password. */
export class ProxyError extends Error {}

const DEFAULT_PORTS: Readonly<Record<string, string>> = { "http:": "80", "https:": "443", "socks5:": "1080" };
const LOOPBACK = ["127.0.0.0/8", "::1"];
const OWN_API_SERVER = ["kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"];

/** An IPv6 address has no brackets. */
export function socketAddressOf({ hostname, port, protocol }: URL): { host: string; port: number } {
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || DEFAULT_PORTS[protocol]) };
}

/** As in `proxy.example.com:3128`. */
export function hostAndPort(url: URL): string {
  return `${url.hostname}:${socketAddressOf(url).port}`;
}

export function loginOf({ username, password }: URL): { user: string; password: string } | undefined {
  return username || password ? { user: percentDecode(username), password: percentDecode(password) } : undefined;
}

/** `origin` names the setting, for errors, which must not quote a value that may hold a password. */
export function parseProxy(text: string, origin: string): URL {
  // Go leaves names to the proxy with either scheme.
  const whole = text.includes("://") ? text.replace(/^socks5h:/i, "socks5:") : `http://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url?.hostname || (url.pathname + url.search + url.hash).includes("@")) {
    throw new ProxyError(`${origin} is not a URL. Give one as in http://USER:PASSWORD@HOST:3128, percent-encoded`);
  }
  if (!DEFAULT_PORTS[url.protocol]) throw new ProxyError(`${origin} must be an http://, https:// or socks5:// URL`);
  return url;
}

/** The variable that is in force: the one in upper case, unless that is empty. */
export function variableInForce(name: string, env: Environment): string | undefined {
  return [name, name.toLowerCase()].find((each) => env[each]);
}

function isInRange(host: string, address: string, bits?: number): boolean {
  const familyOf = (ip: string): "ipv4" | "ipv6" => (isIPv6(ip) ? "ipv6" : "ipv4");
  const most = isIPv6(address) ? 128 : 32;
  if (!isIP(host) || (bits ?? most) > most) return false;
  // A BlockList would find every IPv4 address in ::/0.
  if (!isIPv6(host) && isIPv6(address) && (bits ?? most) < 96) return false;
  const range = new BlockList();
  range.addSubnet(address, bits ?? most, familyOf(address));
  return range.check(host, familyOf(host));
}

/** An entry that makes no sense matches nothing. Names are never resolved, so no range covers one. */
function isCoveredBy(entry: string, url: URL): boolean {
  const { host, port } = socketAddressOf(url);
  if (entry === "*") return true;
  const [, network = "", bits] = /^(.+)\/(\d{1,3})$/.exec(entry) ?? [];
  if (isIP(network)) return isInRange(host, network, Number(bits));

  const [, name = entry, onlyPort] = /^\[(.+)\]:(.*)$/.exec(entry) ?? /^([^:]*):([^:]*)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== String(port)) return false;
  if (isIP(name)) return isInRange(host, name);
  if (isIP(host) || name === "") return false;
  const [, onlyBelow, given = ""] = /^(\*?\.)?(.*)$/s.exec(name) ?? [];
  const domain = /\P{ASCII}/u.test(given) ? domainToASCII(given) || given : given;
  return host.endsWith(`.${domain}`) || (!onlyBelow && host === domain);
}

/** A company's proxy cannot reach a Service's address, and a pod that is given one for git must not lose its cluster. */
function isOwnApiServer(url: URL, env: Environment): boolean {
  const { KUBERNETES_SERVICE_HOST: own, KUBERNETES_SERVICE_PORT: ownPort = "443" } = env;
  const { host, port } = socketAddressOf(url);
  if (!own || port !== Number(ownPort)) return false;
  return OWN_API_SERVER.includes(host) || (isIP(own) ? isInRange(host, own) : host === own.toLowerCase());
}

/** Whether every Go program connects directly, whatever proxy is set. */
export function isExempt(url: URL, env: Environment): boolean {
  const entries = [...LOOPBACK, ...(env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",")];
  return url.hostname === "localhost" || entries.some((entry) => isCoveredBy(entry.trim(), url));
}

/** The proxy for a request to this URL, or undefined to connect directly. Throws `ProxyError` for a setting that is no URL. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  const variable = variableInForce(url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", env);
  if (!variable || isExempt(url, env) || isOwnApiServer(url, env)) return undefined;
  return parseProxy(env[variable] ?? "", variable);
}

/** The variables with which the `git` program takes the same way to a URL. Its curl reads ours by other rules. */
export function curlEnvironment(url: URL, env: Environment): Environment {
  const proxy = proxyFor(url, env);
  if (!proxy) return {};
  const scheme = proxy.protocol.replace("socks5", "socks5h");
  const login = loginOf(proxy) ? `${proxy.username}:${proxy.password}@` : "";
  const address = `${scheme}//${login}${hostAndPort(proxy)}`;
  return { http_proxy: address, https_proxy: address };
}

/** For the redactor: a proxy's password, as it is written and as it is sent. The text need not be a valid URL. */
export function passwordsIn(proxy: string): string[] {
  const [, password] = /:(.+)@/s.exec(proxy.replace(/^[a-z\d]+:\/\//i, "")) ?? [];
  return password ? [password, percentDecode(password)] : [];
}
