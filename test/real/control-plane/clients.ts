import { type ClientHttp2Session, connect } from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "./cluster.ts";
import { API_PORT } from "./machine.ts";

const CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
const PAUSE_MS = 500;
const TIMEOUT_MS = 10_000;
/** Several, so that every API server has some. */
const CLIENTS_EACH_WAY = 3;

/** client-go's own limit. */
const MOST_RETRIES = 10;

/** `retries` are the answers that asked for the request again, which client-go does not show to its caller. */
export type Tally = { requests: number; failures: string[]; retries: string[]; longestPauseMs: number };

type Answer = { status: number | string; retryAfter?: string; body?: string };

function describe(method: string, { status, body = "" }: Answer): string {
  return `${new Date().toISOString()} ${method} ${status} ${/"message":\s*"([^"]*)/.exec(body)?.[1] ?? ""}`.trim();
}

/**
 * Like client-go, it keeps one HTTP/2 connection, and repeats only a request that the server says it never began: by
 * refusing the stream, or with `Retry-After`, as an API server does in the instant in which it closes its port.
 */
function client(cluster: Cluster, pick: () => string, tally: Tally) {
  let session: ClientHttp2Session | undefined;
  const send = (method: string, path: string, body?: object) =>
    new Promise<Answer>((resolve, reject) => {
      if (!session || session.closed || session.destroyed)
        session = connect(`https://${pick()}:${API_PORT}`, cluster.adminTls).on("error", () => undefined);
      const headers = { ":method": method, ":path": path, "content-type": "application/json" };
      const stream = session.request(headers, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      let answer: Answer | undefined;
      stream.on("response", (response) => {
        answer = { status: response[":status"], retryAfter: response["retry-after"], body: "" };
        stream.on("data", (chunk) => (answer.body += chunk));
      });
      stream
        .on("error", reject)
        .on("close", () => (answer ? resolve(answer) : reject(new Error("closed with no answer"))));
      stream.end(body && JSON.stringify(body));
    });
  async function request(...what: Parameters<typeof send>): Promise<Answer> {
    for (let retries = 0; ; retries++) {
      const answer: Answer = await send(...what)
        .catch((error) => (/REFUSED_STREAM/.test(error.message) ? send(...what) : Promise.reject(error)))
        .catch((error) => ({ status: error.cause?.code ?? error.code ?? error.message }));
      if (!answer.retryAfter || retries === MOST_RETRIES) return answer;
      tally.retries.push(describe(what[0], answer));
      await sleep(Number(answer.retryAfter) * 1000);
    }
  }
  return {
    request,
    /** After a failure it goes elsewhere, which is more than client-go does. */
    reconnect: () => session?.destroy(),
  };
}

/** Clients that write and read back, half through the load balancer, and half as pods do, through the Service. */
export function startClients(cluster: Cluster) {
  const prefix = `write-${Date.now()}`;
  const acknowledged: string[] = [];
  const stale: string[] = [];
  let [running, serial, turn] = [true, 0, 0];
  let endpoints: string[] = [];

  /** As kube-proxy does. */
  async function followService() {
    for (; running; await sleep(500)) endpoints = await cluster.serviceAddresses().catch(() => endpoints);
  }

  async function work(tally: Tally, pick: () => string) {
    const { request, reconnect } = client(cluster, pick, tally);
    let succeededAt = Date.now();
    const attempt = async (...what: Parameters<typeof request>) => {
      tally.requests++;
      const answer = await request(...what);
      const { status } = answer;
      if (status === 200 || status === 201) {
        tally.longestPauseMs = Math.max(tally.longestPauseMs, Date.now() - succeededAt);
        succeededAt = Date.now();
      } else {
        tally.failures.push(describe(what[0], answer));
        reconnect();
      }
      return status;
    };
    for (; running; await sleep(PAUSE_MS)) {
      const name = `${prefix}-${++serial}`;
      if ((await attempt("POST", CONFIG_MAPS, { metadata: { name } })) !== 201) continue;
      acknowledged.push(name);
      if ((await attempt("GET", `${CONFIG_MAPS}/${name}`)) === 404) stale.push(name);
    }
    reconnect();
  }

  const newTally = (): Tally => ({ requests: 0, failures: [], retries: [], longestPauseMs: 0 });
  const [outside, inside] = [newTally(), newTally()];
  const done = cluster.serviceAddresses().then((first) => {
    endpoints = first;
    const workers = Array.from({ length: CLIENTS_EACH_WAY }, () => [
      work(outside, () => cluster.balancerAddress),
      work(inside, () => endpoints[turn++ % endpoints.length]),
    ]);
    return Promise.all([followService(), ...workers.flat()]);
  });

  return {
    /** `lost` are the acknowledged writes that a read did not find, then or now. */
    async stop() {
      running = false;
      await done;
      const { items } = await cluster.api.get<{ items: { metadata: { name: string } }[] }>(CONFIG_MAPS);
      const present = new Set(items.map(({ metadata }) => metadata.name));
      const lost = [...stale, ...acknowledged.filter((name) => !present.has(name))];
      return { outside, inside, writes: acknowledged.length, lost };
    },
  };
}
