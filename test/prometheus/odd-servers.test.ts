import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createRedactor } from "../../controller/adapters/os/redaction.ts";
import { wirePrometheus } from "../../controller/cli/wiring/prometheus.ts";
import { serveProxy } from "../git/server.ts";
import { listen } from "../kubernetes/servers.ts";

const TOKEN = "a-token-for-prometheus";
const VECTOR = { resultType: "vector", result: [{ metric: {}, value: [1, "0.5"] }] };

async function serving(handle: RequestListener, { environment = {}, signal, host = "127.0.0.1" } = {}) {
  const { port } = await listen(createServer(handle));
  const redactor = createRedactor();
  redactor.add(TOKEN);
  const queryPrometheus = wirePrometheus({ environment, redactor }, signal);
  const url = `http://${host}:${port}/prefix/`;
  return (more: object = {}) => queryPrometheus({ url, headers: {}, query: "up", ...more });
}

async function answerTo(status: number, body: unknown) {
  const content = typeof body === "string" ? body : JSON.stringify(body);
  return (await serving((_, response) => response.writeHead(status).end(content)))();
}

const success = (more: object = {}) => ({ status: "success", data: VECTOR, ...more });

test("a query is a form, posted under the URL's path with the headers", async () => {
  const seen: object[] = [];
  const ask = await serving(async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, form: Object.fromEntries(new URLSearchParams(await text(request))) });
    response.end(JSON.stringify(success()));
  });
  const query = 'a{b=~"c|d&é"} + 1';
  expect(await ask({ query, at: 1_700_000_000_250, headers: { "X-Scope-OrgID": "shop" } })).toEqual({ values: [0.5] });
  await ask();
  const headers = { "x-scope-orgid": "shop", "content-type": expect.stringContaining("x-www-form-urlencoded") };
  const form = { query, time: "1700000000.25" };
  expect(seen[0]).toMatchObject({ method: "POST", url: "/prefix/api/v1/query", headers, form });
  expect(seen[1].form).toEqual({ query: "up" });
});

test.each([
  { warnings: ["PromQL info: metric might not be a counter", "PromQL warning: bucket label is missing"] },
  { infos: ["anything"], warnings: null, isPartial: false },
])("%j holds nothing", async (more) => {
  expect(await answerTo(200, success(more))).toEqual({ values: [0.5] });
});

test.each([
  { warnings: ["PromQL info: harmless", "receive series from Addr: store-7:10901: rpc error"] },
  { warnings: ["3 more warning annotations omitted"] },
  { isPartial: true },
])("%j is not data", async (more) => {
  const message = "the server warns that its answer may be partial. Run the query there to see why";
  expect(await answerTo(200, success(more))).toEqual({ message });
});

const vectorOf = (...result: unknown[]) => success({ data: { resultType: "vector", result } });

test.each([
  [200, "<html>private</html>", "not one of Prometheus's query API"],
  [200, "", "not one of Prometheus's query API"],
  [200, { status: "success" }, "not one of Prometheus's query API"],
  [200, vectorOf(null), "not one of Prometheus's query API"],
  [200, vectorOf({ value: [1, ""] }), "not one of Prometheus's query API"],
  [200, vectorOf({ value: [1, "private"] }), "not one of Prometheus's query API"],
  [200, vectorOf({ value: [1, "1"] }, { histogram: [1, {}] }), "native histogram"],
  [401, { status: "error", error: "private" }, "authentication failed (HTTP 401)"],
  [403, "private", "permission denied (HTTP 403)"],
  [500, "private", "the server answered HTTP 500"],
  [502, { error: "private" }, "the server answered HTTP 502"],
  [503, success(), "the server answered HTTP 503"],
])("HTTP %i with %j is explained, and not quoted", async (status, body, message) => {
  const result = await answerTo(status, body);
  expect(result).toEqual({ message: expect.stringContaining(message) });
  expect(result.message).not.toContain("private");
});

test("Prometheus's own error is quoted short, redacted, and without what changes", async () => {
  const failure = async (status: number, error: string) => (await answerTo(status, { status: "error", error })).message;
  expect(await failure(400, "1:5: parse error:\nunexpected end")).toBe("1:5: parse error: unexpected end (HTTP 400)");
  expect(await failure(422, 'store-7:10901 failed at 2030-01-01T00:00:00Z for {pod="a b"}')).toBe(
    "… failed at … for {…} (HTTP 422)",
  );
  expect(await failure(400, `${"x".repeat(185)} ${TOKEN} ${"x".repeat(9000)}`)).toMatch(
    /^x+ \[redacted\] x*… \(HTTP 400\)$/,
  );
});

test.each([302, 307])("a redirect with %i is not followed", async (status) => {
  const paths: string[] = [];
  const ask = await serving(({ url }, response) => {
    paths.push(url);
    response.writeHead(status, { location: "/login?state=private" }).end();
  });
  expect((await ask()).message).toMatch(/^the server redirects \(HTTP 30\d\), which repool does not follow/);
  expect(paths).toHaveLength(1);
});

test("a huge answer is not read to its end", async () => {
  expect(await answerTo(200, " ".repeat(5 * 2 ** 20))).toEqual({ message: "the answer is larger than 4 MiB" });
});

test("a dropped connection gives a message", async () => {
  const ask = await serving((request) => request.socket.destroy());
  expect((await ask()).message).toMatch(/^other side closed$|ECONNRESET/);
});

test("a header that cannot be sent is named, and not quoted", async () => {
  const ask = await serving((_, response) => response.end());
  expect(await ask({ headers: { Authorization: "two\nlines" } })).toEqual({
    message: "the value of the header Authorization is not one line of ASCII",
  });
});

test("a server that never answers, or never finishes, gets ten seconds", async () => {
  const servers = [await serving(() => {}), await serving((_, response) => response.write("{"))];
  const late = { message: "no answer came within 10s" };
  expect(await Promise.all(servers.map((ask) => ask()))).toEqual([late, late]);
});

test("stopping ends a query at once", async () => {
  const stopping = new AbortController();
  const ask = await serving(() => stopping.abort(), { signal: stopping.signal });
  for (let tries = 0; tries < 2; tries++) expect(await ask()).toEqual({ message: "repool is stopping" });
});

test("the environment's proxy is used, but for NO_PROXY", async () => {
  const { origin: HTTP_PROXY, tunnels } = await serveProxy();
  const answer: RequestListener = (_, response) => response.end(JSON.stringify(success()));
  // Only the proxy knows this name.
  const ask = async (environment) => (await serving(answer, { environment, host: "prometheus.invalid" }))();
  expect(await ask({ HTTP_PROXY })).toEqual({ values: [0.5] });
  expect(await ask({ HTTP_PROXY, NO_PROXY: ".invalid" })).toEqual({ message: expect.stringContaining("DNS failed") });
  expect(tunnels).toHaveLength(1);
});
