import { constants } from "node:buffer";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { NAMESPACE } from "../../../api/names.ts";
import { replacementRemedy } from "../../../api/ports/cluster.ts";
import type { Redactor } from "../../../api/ports/log.ts";
import { Failure, messageOf } from "../../../base/failure.ts";
import type { Clock } from "../../../base/time.ts";
import { systemClock } from "../../os/clock.ts";
import type { Environment } from "../../os/process.ts";
import { hostAndPort, ProxyError } from "../../proxy/settings.ts";
import { ApiError, toApiError } from "./api-error.ts";
import { findTarget, type KubeconfigSource } from "./connection.ts";
import { Credentials, kubeconfigText } from "./credentials.ts";
import { type Lane, Throttle, type Turn } from "./throttle.ts";

export { ApiError, hasStatus, lostRace, unlessMissing } from "./api-error.ts";

/** One of the library's types as it is on the wire, where times are text. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;
export type CallOptions = {
  query?: Query;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** How long it may wait to be sent, when the server is busy. By default, a third of the time limit. */
  patienceMs?: number;
  accept?: string;
  /** So that a load balancer chooses a server again. */
  newConnection?: boolean;
};
export type DeleteOptions = {
  preconditions?: { uid?: string; resourceVersion?: string };
  gracePeriodSeconds?: number;
  propagationPolicy?: "Background";
};
export type ConnectOptions = { environment?: Environment; clock?: Clock; redactor?: Redactor };

type Call = CallOptions & { method: string; path: string; body?: unknown; contentType?: string; gzip?: boolean };

const TIMEOUT_MS = 30_000;
const KUBE_SYSTEM = "/api/v1/namespaces/kube-system";
const OWN_LEASES = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases`;
const PATCH_TYPES = {
  merge: "application/merge-patch+json",
  strategic: "application/strategic-merge-patch+json",
  json: "application/json-patch+json",
  apply: "application/apply-patch+yaml",
} as const;

/** Reads the configuration and makes no request. Throws `ClusterUnavailable`. */
export async function connect(source: KubeconfigSource, options: ConnectOptions = {}): Promise<Api> {
  const { environment = {}, clock = systemClock, redactor } = options;
  const load = async (): Promise<Credentials> =>
    new Credentials(await findTarget(source, environment), clock, redactor);
  return new Api(await load(), load, clock);
}

/**
 * Raw JSON over kept-alive connections, which never hold the process open. Each request has a connection to itself, and
 * `Throttle` bounds their number. Every method throws only `ApiError`, or `WrongCluster` once `readUid` has been called.
 */
export class Api {
  readonly server: string;
  readonly #reload: () => Promise<Credentials>;
  readonly #throttle: Throttle;
  #credentials: Credentials;
  #uid: string | undefined;
  /** Counts the broken connections and reloads, after each of which the same address may lead to another cluster. */
  #disconnects = 0;
  #disconnectsChecked = 0;

  constructor(credentials: Credentials, reload: () => Promise<Credentials>, clock: Clock) {
    this.#throttle = new Throttle(clock);
    this.server = credentials.target.cluster.server;
    this.#credentials = credentials;
    this.#reload = reload;
  }

  get proxy(): URL | undefined {
    return this.#credentials.proxy;
  }

  /** For other programs: this context alone, usable from any directory and with any HOME. */
  kubeconfig(): string {
    return kubeconfigText(this.#credentials.target);
  }

  /** The UID of `kube-system`. After the first call, requests are refused if the server's UID has changed. */
  async readUid(options?: CallOptions): Promise<string> {
    const disconnects = this.#disconnects;
    const { metadata } = await this.get<{ metadata?: { uid?: string } }>(KUBE_SYSTEM, options);
    const uid = metadata?.uid ?? "";
    this.#uid ??= uid;
    if (uid !== this.#uid) {
      this.#disconnects++;
      const remedy = replacementRemedy(uid, this.#uid);
      throw new Failure(
        "WrongCluster",
        `the connection led to the cluster ${this.#uid}, and now leads to ${uid}. ${remedy}`,
      );
    }
    this.#disconnectsChecked = disconnects;
    return uid;
  }

  get<T>(path: string, options?: CallOptions): Promise<T> {
    return this.#json({ ...options, method: "GET", path });
  }

  getText(path: string, options?: CallOptions): Promise<string> {
    return this.#text({ ...options, method: "GET", path }, (body) => body);
  }

  create<T>(path: string, body: unknown, options?: CallOptions): Promise<T> {
    return this.#json({ ...options, method: "POST", path, body });
  }

  replace<T>(path: string, body: unknown, options?: CallOptions): Promise<T> {
    return this.#json({ ...options, method: "PUT", path, body });
  }

  patch<T>(path: string, type: keyof typeof PATCH_TYPES, body: unknown, options?: CallOptions): Promise<T> {
    return this.#json({ ...options, method: "PATCH", path, body, contentType: PATCH_TYPES[type] });
  }

  async delete(path: string, body: DeleteOptions = {}, options?: CallOptions): Promise<void> {
    await this.#json({ ...options, method: "DELETE", path, body });
  }

  /** Resolves once the server has accepted the request, to one value per line. The time limit covers the whole stream. */
  async stream<T>(path: string, options?: CallOptions): Promise<AsyncIterable<T>> {
    const call = { ...options, method: "GET", path };
    return this.#lines(call, await this.#throttle.run(turnOf(call, "urgent"), () => this.#authenticated(call)));
  }

  #json<T>(call: Call): Promise<T> {
    return this.#text(call, parseJson<T>);
  }

  #text<T>(call: Call, parse: (body: string) => T): Promise<T> {
    return this.#throttle.run(turnOf(call, laneOf(call)), async () => {
      // The server compresses only answers of over 128 KiB, such as a page of a list, and makes them a tenth the size.
      const response = await this.#authenticated({ ...call, gzip: call.method === "GET" });
      try {
        return parse(await text(response));
      } catch (error) {
        throw this.#unanswered(call, error);
      }
    });
  }

  async *#lines<T>(call: Call, response: IncomingMessage): AsyncIterable<T> {
    let partial = "";
    try {
      for await (const chunk of response.setEncoding("utf8")) {
        const lines = (partial + chunk).split("\n");
        partial = lines.pop() ?? "";
        for (const line of lines) if (line) yield parseJson(line);
      }
      if (partial) yield parseJson(partial);
    } catch (error) {
      throw this.#unanswered(call, error);
    }
  }

  async #authenticated(call: Call, mayRefresh = true): Promise<IncomingMessage> {
    if (this.#uid !== undefined && this.#disconnectsChecked !== this.#disconnects && call.path !== KUBE_SYSTEM)
      await this.readUid({ signal: call.signal, timeoutMs: call.timeoutMs, patienceMs: call.patienceMs });
    let rejected: ApiError;
    try {
      const [credentials, url] = [this.#credentials, this.#url(call)];
      const response = await send(url, call, await credentials.requestOptions(url, call.newConnection));
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return response;
      rejected = toApiError(
        `${call.method} ${call.path}`,
        status,
        await text(response),
        response.headers["retry-after"],
      );
      if (status === 401 && mayRefresh) await this.#refresh(credentials);
    } catch (error) {
      throw this.#unanswered(call, error);
    }
    if (rejected.status === 401 && mayRefresh) return this.#authenticated(call, false);
    throw rejected;
  }

  /** Reads the kubeconfig again and forgets what its plugin issued, but never follows it to another server. */
  async #refresh(refused: Credentials): Promise<void> {
    const fresh = await this.#reload();
    if (fresh.target.cluster.server !== this.server) {
      throw new Error("the credentials were refused, and the kubeconfig now names another server; restart to use it");
    }
    if (this.#credentials !== refused) return;
    refused.dropIdleConnections();
    this.#credentials = fresh;
    this.#disconnects++;
  }

  #url({ path, query = {} }: Call): URL {
    // A server's address may have a path of its own, as Rancher's do.
    const url = new URL(this.server.replace(/\/+$/, "") + path);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    return url;
  }

  #unanswered(call: Call, error: unknown): ApiError {
    // When one connection has died, the idle ones probably have too.
    if (!call.signal?.aborted) {
      this.#credentials.dropIdleConnections();
      this.#disconnects++;
    }
    const { origin } = new URL(this.server);
    const way = this.proxy && !(error instanceof ProxyError) ? ` through the proxy ${hostAndPort(this.proxy)}` : "";
    return new ApiError(`${call.method} ${origin}${call.path}${way}: ${describeCause(error)}`, {});
  }
}

/** Leases must be renewed on time, and any request may have to wait for the UID. A list of Leases is bulk work. */
function laneOf({ method, path }: Call): Lane {
  const isLease = path.startsWith(`${OWN_LEASES}/`) || (path === OWN_LEASES && method === "POST");
  if (isLease || path === KUBE_SYSTEM) return "urgent";
  return method === "GET" ? "read" : "write";
}

function turnOf({ method, path, signal, patienceMs, timeoutMs = TIMEOUT_MS }: Call, lane: Lane): Turn {
  return { method, path, lane, signal, patienceMs: patienceMs ?? timeoutMs / 3 };
}

async function text(response: IncomingMessage): Promise<string> {
  const bytes = Buffer.concat(await response.toArray());
  if (response.headers["content-encoding"] !== "gzip") return bytes.toString();
  // Each chunk waits for a turn of the event loop, and a page of a list has megabytes.
  const limits = { chunkSize: 2 ** 20, maxOutputLength: constants.MAX_STRING_LENGTH };
  return (await promisify(gunzip)(bytes, limits)).toString();
}

function send(url: URL, call: Call, access: RequestOptions): Promise<IncomingMessage> {
  const { method, signal, timeoutMs = TIMEOUT_MS } = call;
  const body = call.body === undefined ? undefined : Buffer.from(JSON.stringify(call.body));
  const headers = {
    ...access.headers,
    accept: call.accept ?? "application/json",
    "user-agent": "repool",
    ...(call.gzip && { "accept-encoding": "gzip" }),
    ...(body && { "content-type": call.contentType ?? "application/json", "content-length": body.length }),
  };
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, { ...access, method, headers });
    let response: IncomingMessage | undefined;
    // Rejects by itself, because a request that still waits for its proxy reports nothing when it is destroyed.
    const giveUp = (error: Error): void => {
      release();
      reject(error);
      (response ?? request).destroy(error);
    };
    const abort = (): void => giveUp(new Error("cancelled"));
    const timer = setTimeout(() => giveUp(new Error(`no complete answer within ${timeoutMs / 1000}s`)), timeoutMs);
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };
    signal?.addEventListener("abort", abort);
    request.on("close", release).on("response", (incoming) => {
      response = incoming;
      resolve(incoming);
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      // The server may close an idle connection just as it is reused. Only a read is known to be safe to repeat.
      const stale = !response && request.reusedSocket && error.code === "ECONNRESET" && method === "GET";
      if (stale) resolve(send(url, call, access));
      else reject(error);
    });
    request.end(body);
  });
}

function parseJson<T>(body: string): T {
  try {
    return JSON.parse(body);
  } catch {
    // The parser's own message quotes the text, which may be part of a Secret.
    throw new Error("the answer is not JSON; is this a Kubernetes API server?");
  }
}

function describeCause(error: unknown): string {
  const code = String((error as NodeJS.ErrnoException | undefined)?.code ?? "");
  if (code === "ECONNREFUSED") return "connection refused";
  if (code === "ECONNRESET") return "the connection was reset";
  if (/CERT|TLS|SSL|SIGNATURE|EPROTO/.test(code)) return `TLS failed: ${messageOf(error).trim()}`;
  return messageOf(error) || code;
}
