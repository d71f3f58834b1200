import { once } from "node:events";
import { Agent, request } from "node:http";
import { type AgentOptions, Agent as HttpsAgent, type RequestOptions } from "node:https";
import { connect, isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect as connectTls, type SecureContextOptions } from "node:tls";
import { messageOf } from "../../base/failure.ts";
import { hostAndPort, loginOf, ProxyError, socketAddressOf } from "./settings.ts";

export type ProxyOptions = {
  /** Trusted for an https:// proxy, besides the usual authorities. */
  ca?: SecureContextOptions["ca"];
  signal?: AbortSignal;
};

/** Shorter than a request's own limit, so that the error can name the proxy. */
const TIMEOUT_MS = 15_000;
const TLS_FAILURE = /CERT|TLS|SSL|SIGNATURE|ISSUER|EPROTO/;

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? messageOf(error);

/** A plain HTTP request is handed to the proxy with its whole URL. Most proxies open tunnels only for HTTPS. */
export function isForwarded(url: URL, proxy: URL): boolean {
  return url.protocol === "http:" && proxy.protocol !== "socks5:";
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const login = loginOf(proxy);
  const basic = login && Buffer.from(`${login.user}:${login.password}`).toString("base64");
  return basic ? { "proxy-authorization": `Basic ${basic}` } : {};
}

function unreachable(proxy: URL, error: unknown): ProxyError {
  const [name, code] = [`the proxy ${hostAndPort(proxy)}`, codeOf(error)];
  if (/^(ENOTFOUND|EAI_)/.test(code)) return new ProxyError(`DNS failed: no address was found for ${name} (${code})`);
  return new ProxyError(`${TLS_FAILURE.test(code) ? "TLS failed with" : "cannot reach"} ${name} (${code})`);
}

async function askHttpProxy(socket: Socket, proxy: URL, url: URL): Promise<void> {
  const path = hostAndPort(url);
  const headers = { host: path, connection: "keep-alive", "user-agent": "repool", ...proxyHeaders(proxy) };
  const asked = request({ method: "CONNECT", path, headers, createConnection: () => socket });
  const [{ statusCode }] = await once(asked.end(), "connect");
  if (statusCode === 407) throw new ProxyError(`authentication failed at the proxy ${hostAndPort(proxy)}: HTTP 407`);
  if (statusCode !== 200) throw new Error(`HTTP ${statusCode}`);
}

async function askSocksProxy(socket: Socket, proxy: URL, url: URL): Promise<void> {
  const { SocksClient } = await import("socks");
  const { user: userId, password } = loginOf(proxy) ?? {};
  if (socket.destroyed) throw socket.errored ?? new Error("it closed the connection");
  await SocksClient.createConnection({
    command: "connect",
    proxy: { type: 5, ...socketAddressOf(proxy), userId, password },
    destination: socketAddressOf(url),
    existing_socket: socket,
  });
}

/** A connection that leads to the URL's server, or to the proxy itself if that forwards requests. Throws `ProxyError`. */
export async function connectThrough(proxy: URL, url: URL, { ca, signal }: ProxyOptions = {}): Promise<Socket> {
  const [{ host, port }, isTls] = [socketAddressOf(proxy), proxy.protocol === "https:"];
  const socket = isTls ? connectTls({ host, port, ca, servername: isIP(host) ? "" : host }) : connect({ host, port });
  socket.setNoDelay().on("error", () => undefined);
  const giveUp = (): void => void socket.destroy(new Error("no answer in time"));
  const timer = setTimeout(giveUp, TIMEOUT_MS);
  signal?.addEventListener("abort", giveUp);
  let isReached = false;
  try {
    await once(socket, isTls ? "secureConnect" : "connect");
    isReached = true;
    if (proxy.protocol === "socks5:") await askSocksProxy(socket, proxy, url);
    else if (!isForwarded(url, proxy)) await askHttpProxy(socket, proxy, url);
    return socket;
  } catch (error) {
    socket.destroy();
    // Naming any authority makes Node.js forget all the others.
    if (!isReached && ca && TLS_FAILURE.test(codeOf(error))) return await connectThrough(proxy, url, { signal });
    if (!isReached) throw unreachable(proxy, error);
    if (error instanceof ProxyError) throw error;
    throw new ProxyError(`the proxy ${hostAndPort(proxy)} did not connect to ${hostAndPort(url)}: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  }
}

/** An agent for requests to one server, directly or through the proxy. The signal ends a wait for the proxy. */
export function agentFor(url: URL, proxy: URL | undefined, options: AgentOptions, signal?: AbortSignal): Agent {
  const isTls = url.protocol === "https:";
  const agent = isTls ? new HttpsAgent(options) : new Agent({ timeout: options.timeout });
  if (!proxy) return agent;
  const startTls = agent.createConnection.bind(agent) as (options: RequestOptions & { socket: Socket }) => Duplex;
  agent.createConnection = (requested, done): undefined => {
    connectThrough(proxy, url, { ca: options.ca, signal })
      .then((socket) => (isTls ? startTls({ ...requested, socket }) : socket))
      .then(
        (socket) => done?.(null, socket),
        (error: Error) => done?.(error, undefined as never),
      );
  };
  return agent;
}
