import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import type { KubeConfig } from "@kubernetes/client-node";
import type { Redactor } from "../../../api/ports/log.ts";
import type { Clock } from "../../../base/time.ts";
import { agentFor, isForwarded, proxyHeaders } from "../../proxy/connect.ts";
import { passwordsIn } from "../../proxy/settings.ts";
import type { Target } from "./connection.ts";
import { type Issued, runPlugin, secretsOf } from "./exec-plugin.ts";

// Shorter than the idle limit of common load balancers, which drop a connection without a word.
const IDLE_CONNECTION_MS = 30_000;
const SECRET_FIELDS = ["token", "password", "client-key-data", "id-token", "refresh-token", "client-secret"];

/** Turns a target into the options of each request: TLS, proxy, identity and a pool of connections. */
export class Credentials {
  readonly target: Target;
  readonly proxy: URL | undefined;
  readonly #clock: Clock;
  readonly #redactor: Redactor | undefined;
  #library: Promise<KubeConfig> | undefined;
  #issued: Issued | undefined;
  #issuing: Promise<Issued> | undefined;
  #pool: { identity: string; agent: Agent } | undefined;

  constructor(target: Target, clock: Clock, redactor: Redactor | undefined) {
    this.target = target;
    this.#clock = clock;
    this.#redactor = redactor;
    const { exec, ...user } = target.user;
    const fields: Record<string, unknown> = { ...user, ...user["auth-provider"]?.config };
    for (const field of SECRET_FIELDS) this.#addSecret(fields[field]);
    for (const secret of exec ? secretsOf(exec) : []) this.#addSecret(secret);
    const proxy = target.cluster["proxy-url"];
    this.proxy = proxy ? new URL(proxy) : undefined;
    for (const password of passwordsIn(proxy ?? "")) this.#addSecret(password);
  }

  /** Files are read each time, so a rotated token or certificate is used at once. */
  async requestOptions(url: URL, newConnection = false): Promise<RequestOptions> {
    const { tokenFile, "as-groups": groups, "as-uid": uid } = this.target.user;
    const issued = await this.#fromPlugin();
    const headers: Record<string, string | string[]> = {};
    const options: RequestOptions = { headers, timeout: IDLE_CONNECTION_MS };
    if (issued?.certificate) Object.assign(options, { cert: issued.certificate, key: issued.key });
    applyTarget(this.target, options, headers);
    // The library takes most of a second to load, which every apply's runner would pay.
    if (this.target.user["auth-provider"]) {
      this.#library ??= loadLibrary(this.target);
      await (await this.#library).applyToHTTPSOptions(options);
    }

    const token = issued?.token ?? (tokenFile && (await readFile(tokenFile, "utf8")).trim());
    if (token) headers.Authorization = `Bearer ${token}`;
    if (Array.isArray(groups)) headers["Impersonate-Group"] = groups;
    if (uid) headers["Impersonate-Uid"] = String(uid);
    this.#addSecret(headers.Authorization?.toString().replace("Bearer ", ""), "renewed");
    this.#addSecret(options.key?.toString(), "renewed");
    if (this.proxy && isForwarded(url, this.proxy)) {
      options.path = url.href;
      Object.assign(headers, proxyHeaders(this.proxy));
    }
    return { ...options, agent: newConnection ? this.#newAgent(options) : this.#pooled(options) };
  }

  dropIdleConnections(): void {
    for (const socket of Object.values(this.#pool?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  }

  /** Requests made at the same time share one run. */
  async #fromPlugin(): Promise<Issued | undefined> {
    const { cluster, user } = this.target;
    if (!user.exec) return undefined;
    if (this.#issued && this.#issued.expiresAt > this.#clock.now()) return this.#issued;
    this.#issuing ??= runPlugin(user.exec, cluster).finally(() => {
      this.#issuing = undefined;
    });
    this.#issued = await this.#issuing;
    return this.#issued;
  }

  /** One agent is kept for as long as the certificates stay the same. */
  #pooled(options: RequestOptions): Agent {
    const identity = [options.ca, options.cert, options.key].join("\n");
    if (this.#pool?.identity !== identity) {
      this.dropIdleConnections();
      this.#pool = { identity, agent: Object.assign(this.#newAgent(options), { keepAlive: true }) };
    }
    return this.#pool.agent;
  }

  #newAgent({ ca, cert, key, servername, rejectUnauthorized, timeout }: RequestOptions): Agent {
    const options = { ca, cert, key, servername, timeout, ...(rejectUnauthorized === false && { rejectUnauthorized }) };
    return agentFor(new URL(this.target.cluster.server), this.proxy, options);
  }

  #addSecret(secret: unknown, kind?: "renewed"): void {
    if (typeof secret === "string" && secret) this.#redactor?.add(secret, kind);
  }
}

async function loadLibrary({
  cluster: { "proxy-url": _proxy, ...cluster },
  user: { exec: _, ...user },
}: Target): Promise<KubeConfig> {
  const config = new (await import("@kubernetes/client-node")).KubeConfig();
  // It refuses an http:// server, such as `kubectl proxy`, without this.
  const plain = cluster.server.startsWith("http:") && { "insecure-skip-tls-verify": true };
  // It gets no plugin, which it would run with no time limit, and in this process's whole environment.
  config.loadFromString(kubeconfigText({ cluster: { ...cluster, ...plain }, user }));
  return config;
}

/** All but an `auth-provider`. */
function applyTarget({ cluster, user }: Target, options: RequestOptions, headers: Record<string, unknown>): void {
  const read = (entry: Record<string, unknown>, field: string): Buffer | undefined => {
    if (entry[field]) return readFileSync(String(entry[field]));
    return entry[`${field}-data`] ? Buffer.from(String(entry[`${field}-data`]), "base64") : undefined;
  };
  options.ca = read(cluster, "certificate-authority");
  options.cert = read(user, "client-certificate") ?? options.cert;
  options.key = read(user, "client-key") ?? options.key;
  if (cluster["insecure-skip-tls-verify"] === true) options.rejectUnauthorized = false;
  if (cluster["tls-server-name"]) options.servername = String(cluster["tls-server-name"]);
  if (user.username) options.auth = `${user.username}:${user.password}`;
  if (user.as) headers["Impersonate-User"] = String(user.as);
  const token = user.token || read(user, "token-file")?.toString().trim();
  if (token) headers.Authorization = `Bearer ${token}`;
}

/** A kubeconfig that holds this target alone. */
export function kubeconfigText({ cluster, user }: Target, name = "repool"): string {
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  });
}
