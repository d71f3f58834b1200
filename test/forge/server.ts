import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { getGlobalDispatcher } from "undici";
import { onTestFinished } from "vitest";
import { explainNetworkError } from "../../controller/adapters/git/transport/network.ts";
import { createRedactor } from "../../controller/adapters/os/redaction.ts";

export const TOKEN = "forge-token-0123456789";
export const PEOPLE = { bot: 1, author: 2, writer: 3, maintainer: 4, reader: 5, stranger: 6 };

/** Moves only when told to, and a sleep takes no time. */
export function manualClock() {
  const clock = {
    at: 1_800_000_000_000,
    now: () => clock.at,
    async sleep(ms) {
      clock.at += ms;
    },
  };
  return clock;
}

/** What a forge knows, in no forge's words. A dialect says it in those of one API. */
function createLedger() {
  let ids = 0;
  const tick = () => ({ id: ++ids, at: new Date(1_700_000_000_000 + ids * 1000).toISOString() });
  const [requests, pipelines] = [[], []];
  return {
    requests,
    pipelines,
    statuses: [],
    tick,
    /** It becomes the head pipeline of the request, if one is given. */
    runPipeline({ source = "merge_request_event", ...rest }, request) {
      pipelines.push({ id: tick().id, project_id: 1, status: "running", source, ...rest });
      if (request) request.pipeline = pipelines.at(-1);
      return pipelines.at(-1);
    },
    open({ head, ...rest }) {
      const request = {
        ...{ number: requests.length + 1, author: "author", base: "main", fork: false, mergedAs: null },
        ...{ head, commits: [head], pushes: [{ ...tick(), head }], reviews: [], comments: [], retargets: [], ...rest },
        push(next) {
          request.head = next;
          request.commits.push(next);
          request.pushes.push({ ...tick(), head: next });
        },
        forcePush(next) {
          request.commits.length = 0;
          request.push(next);
          request.pushes.at(-1).forced = true;
        },
        /** It is `automatic` when the old target was merged and deleted. */
        retarget(automatic = false) {
          request.retargets.push({ ...tick(), automatic });
        },
        /** The verdict is `approve`, `object` or `comment`. */
        review(by, verdict = "approve") {
          request.reviews.push({ ...tick(), by, verdict, head: request.head, dismissed: false });
          return request.reviews.at(-1);
        },
        comment(by, body) {
          request.comments.push({ ...tick(), by, body });
          return request.comments.at(-1);
        },
      };
      requests.push(request);
      return request;
    },
  };
}

/** A route answers with a value, with a list that is then paged, or with `{ status, message }`. */
export async function serveForge(dialect, clock = manualClock(), onFinished = onTestFinished) {
  const ledger = createLedger();
  const [calls, limit] = [[], { most: 5000, left: 5000, resetAt: clock.now() + 600_000 }];
  /** Each answers one call, in place of the route. */
  const mishaps = [];
  const routes = Object.entries(dialect.routes(ledger));

  function answer({ method, headers }, url, body) {
    if (mishaps.length > 0) return mishaps.shift();
    if (headers.authorization !== `Bearer ${TOKEN}`) return { status: 401, message: `Bad ${headers.authorization}` };
    if (clock.now() >= limit.resetAt) Object.assign(limit, { left: limit.most, resetAt: clock.now() + 600_000 });
    if (limit.left === 0) return dialect.limited;
    for (const [pattern, route] of routes) {
      const match = new RegExp(`^${pattern.replaceAll("*", "([^/]+)")}$`).exec(`${method} ${url.pathname}`);
      if (!match) continue;
      const value = route(...match.slice(1), { query: url.searchParams, body });
      if (!Array.isArray(value)) return value?.message ? value : { status: 200, value: value ?? {} };
      const page = Number(url.searchParams.get("page") ?? 1);
      const size = Math.min(100, Number(url.searchParams.get("per_page") ?? dialect.pageSize));
      url.searchParams.set("page", page + 1);
      const link = value.length > page * size && { link: `<${url}>; rel="next"` };
      return { status: 200, value: value.slice((page - 1) * size, page * size), headers: link };
    }
    return { status: 404, message: "Not Found" };
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, origin);
    const reply = answer(request, url, request.headers["content-type"] && (await json(request)));
    const text = reply.text ?? JSON.stringify(reply.value ?? { message: reply.message });
    const etag = `W/"${createHash("md5").update(text).digest("hex")}"`;
    const status = reply.status === 200 && request.headers["if-none-match"] === etag ? 304 : reply.status;
    if (status !== 304 && limit.left > 0) limit.left--;
    calls.push({ method: request.method, path: url.pathname, status });
    const prefix = dialect.limitPrefix;
    const figures = { limit: limit.most, remaining: limit.left, reset: Math.ceil(limit.resetAt / 1000) };
    const limits = Object.entries(figures).map(([name, figure]) => [`${prefix}ratelimit-${name}`, figure]);
    response.writeHead(status, { etag, ...Object.fromEntries(limits), ...reply.headers });
    response.end(status === 304 ? undefined : text);
  });
  // Tests block on git. A timer that came due meanwhile would close a connection under the next request.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;

  const redactor = createRedactor();
  function client({ token = TOKEN, appId, ...options } = {}) {
    redactor.add(token);
    const access = { token: async () => token, dispatcher: async () => getGlobalDispatcher() };
    const rest = { ...access, api: origin + dialect.root, explain: explainNetworkError, redactor, clock, ...options };
    return dialect.client(rest, appId);
  }
  const writes = () => calls.splice(0).filter(({ method }) => method !== "GET");
  return { ...ledger, origin, calls, writes, limit, mishaps, clock, redactor, client };
}
