import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer, request as forward } from "node:https";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Collection, type Item, jsonOf, type WatchEvent } from "./collection.ts";
import type { NodeChange, Replay } from "./replay.ts";

/** The real API server, whose certificate the replay serves too. */
export type Upstream = { server: string; cert: string; key: string };

export type ReplayServer = {
  url: string;
  /** When each write of the cluster's Lease arrived. */
  renewals: number[];
  /** The bytes of all lists so far. */
  listed(): number;
  close(): void;
};

const ROUTE = /^\/(?:api|apis\/[^/]+)\/v1(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;
const NOT_REPLAYED = ["default", "kube-system", "repool-system"];
const EXPIRED = { kind: "Status", code: 410, reason: "Expired", message: "too old resource version" };

function answer(response: ServerResponse, code: number, body: string | Buffer): void {
  response.writeHead(code, { "content-type": "application/json" }).end(body);
}

function status(response: ServerResponse, code: number, more: object = {}): void {
  answer(response, code, JSON.stringify({ kind: "Status", code, message: `HTTP ${code}`, ...more }));
}

/** Knows the selectors that repool uses, which have one term. */
function selected(collection: Collection, query: URLSearchParams): Item[] {
  const [field, value = ""] = query.get("fieldSelector")?.split("=") ?? [];
  const [label, wanted] = query.get("labelSelector")?.split("=") ?? [];
  if (field === "spec.nodeName") return collection.on(value);
  if (field === "spec.nodeName!") return [...collection.items.values()].filter(({ values }) => values.node);
  if (field === "metadata.name") return [collection.items.get(value) ?? []].flat();
  if (field) throw new Error(`The replay cannot select by ${field}`);
  const all = [...collection.items.values()];
  return label ? all.filter(({ values }) => (values.labels as Record<string, string>)?.[label] === wanted) : all;
}

function watch(collection: Collection, query: URLSearchParams, response: ServerResponse): void {
  const line = (type: string, object: string): boolean => response.write(`{"type":"${type}","object":${object}}\n`);
  const end = (type: string, object: object): void => {
    release();
    line(type, JSON.stringify(object));
    response.end();
  };
  const tell = (event: WatchEvent | "expired"): unknown =>
    event === "expired" ? end("ERROR", EXPIRED) : line(event.type, jsonOf(event.item));
  const timer = setTimeout(
    () => end("BOOKMARK", { metadata: { resourceVersion: `${collection.version}` } }),
    Number(query.get("timeoutSeconds") ?? 1800) * 1000,
  );
  const release = (): void => {
    clearTimeout(timer);
    collection.watchers.delete(tell);
  };
  collection.watchers.add(tell);
  response.on("close", release).writeHead(200, { "content-type": "application/json" }).flushHeaders();
  for (const event of collection.since(Number(query.get("resourceVersion"))) ?? ["expired" as const]) tell(event);
}

async function write(
  replay: Replay,
  action: string,
  item: Item,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const name = item.values.name as string;
  const body = (await json(request)) as {
    metadata?: { resourceVersion?: string };
    spec?: { template?: { metadata: { annotations: Record<string, string> } } };
    deleteOptions?: { preconditions?: { uid?: string } };
  };
  switch (action) {
    case "PATCH nodes":
      if (body.metadata?.resourceVersion !== `${replay.of.nodes.items.get(name)?.version}`)
        return status(response, 409);
      return answer(response, 200, jsonOf(replay.editNode(name, body as NodeChange)));
    case "PATCH deployments":
      return answer(response, 200, jsonOf(replay.restart(name, body.spec?.template?.metadata.annotations ?? {})));
    case "POST pods eviction":
      if (body.deleteOptions?.preconditions?.uid !== replay.of.pods.items.get(name)?.values.uid)
        return status(response, 409);
      if (replay.evict(name)) return status(response, 201);
      return status(response, 429, {
        details: { causes: [{ reason: "DisruptionBudget", message: "It needs the pod" }] },
      });
    case "DELETE nodes":
      replay.deleteNode(name);
      return status(response, 200);
    case "DELETE leases":
      replay.of.leases.delete(name);
      return status(response, 200);
    default:
      throw new Error(`The replay cannot ${action}`);
  }
}

/** Serves the replayed kinds on loopback, and passes every other request on to the real API server. */
export async function serve(
  replay: Replay,
  upstream: Upstream,
  cluster: string,
  onError: (error: unknown) => void,
): Promise<ReplayServer> {
  const agent = new Agent({ keepAlive: true, ca: upstream.cert });
  const lists: { items: Item[]; version: number }[] = [];
  const renewals: number[] = [];
  let listed = 0;

  function list(collection: Collection, query: URLSearchParams, response: ServerResponse): void {
    const begun = query.get("continue")?.split("-").map(Number);
    const [id = 0, from = 0] = begun ?? [
      lists.push({ items: selected(collection, query), version: collection.version }) - 1,
    ];
    const { items, version } = lists[id] as (typeof lists)[number];
    const to = from + (Number(query.get("limit")) || items.length);
    const metadata = { resourceVersion: `${version}`, continue: to < items.length ? `${id}-${to}` : undefined };
    const body = Buffer.from(
      `{"metadata":${JSON.stringify(metadata)},"items":[${items.slice(from, to).map(jsonOf).join()}]}`,
    );
    listed += body.length;
    answer(response, 200, body);
  }

  function passOn(request: IncomingMessage, response: ServerResponse, { pathname, search }: URL): void {
    const { method, headers } = request;
    if (method === "PATCH" && pathname.endsWith(`/leases/${cluster}`)) renewals.push(Date.now());
    const onward = forward(upstream.server + pathname + search, { method, headers, agent }, (reply) => {
      response.writeHead(reply.statusCode as number, reply.headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    });
    response.on("close", () => response.writableFinished || onward.destroy());
    request.pipe(onward.on("error", () => response.destroy()));
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? "", upstream.server);
    const [, namespace = "", kind = "", name, part] = ROUTE.exec(url.pathname) ?? [];
    const isReplayed = Object.hasOwn(replay.of, kind) && !NOT_REPLAYED.includes(namespace);
    if (!isReplayed) return passOn(request, response, url);
    const collection = replay.of[kind as keyof Replay["of"]];
    if (!name) return (url.searchParams.has("watch") ? watch : list)(collection, url.searchParams, response);
    const item = collection.items.get(name);
    if (!item) return status(response, 404);
    if (request.method === "GET") return answer(response, 200, jsonOf(item));
    return write(replay, [request.method, kind, part].join(" ").trim(), item, request, response);
  }

  const server = createServer(
    { cert: upstream.cert, key: upstream.key, keepAliveTimeout: 90_000 },
    (request, response) =>
      handle(request, response).catch((error) => {
        if (!request.readableAborted) onError(error);
        response.destroy();
      }),
  );
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    renewals,
    listed: (): number => listed,
    close(): void {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}
