import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { buffer, json } from "node:stream/consumers";
import { execa } from "execa";
import { fetch } from "undici";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { send } from "../../controller/adapters/control-plane/etcd-gateway.ts";
import { createNetwork, explainNetworkError } from "../../controller/adapters/git/transport/network.ts";
import { connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { kubeconfigText } from "../../controller/adapters/kubernetes/client/credentials.ts";
import { fileWith } from "../git/server.ts";
import { CASES, LOGIN, PLAIN_PORT, PROXIES, SERVER, SERVER_6, TLS_PORT } from "../proxy/cases.ts";
import { manifest } from "../support/fleet.ts";
import { createRepo, GIT_ENV, scratchDirectory } from "../support/git.ts";
import { askBackend } from "../support/http-backend.ts";
import { testPrograms } from "../support/programs.ts";
import { startRepool } from "../support/repool.ts";
import { certify } from "./git/hosts.ts";
import { startProxies, wayOf } from "./proxy/company.ts";

beforeAll(startProxies);

const NAMES = `DNS:api.corp.test,DNS:git.corp.test,DNS:localhost,IP:${SERVER},IP:${SERVER_6},IP:127.0.0.1,IP:127.8.9.10,IP:::1`;
const API = `https://api.corp.test:${TLS_PORT}`;

/** By default it answers with the way that the request took. */
async function serve(handle = (request, response) => response.end(JSON.stringify({ way: wayOf(request.socket) }))) {
  const tls = certify(NAMES);
  const servers = [createTlsServer(tls, handle).listen(TLS_PORT, "::"), createServer(handle).listen(PLAIN_PORT, "::")];
  await Promise.all(servers.map((server) => once(server, "listening")));
  onTestFinished(() => {
    for (const server of servers) server.close().closeAllConnections();
  });
  const kubeconfig = (server, proxy?) =>
    fileWith(
      kubeconfigText({
        cluster: { server, "certificate-authority-data": btoa(tls.ca), "proxy-url": proxy },
        user: { token: "test-token" },
      }),
    );
  return { ca: tls.ca, caFile: fileWith(tls.ca), kubeconfig };
}

test("each of repool's clients takes the way that kubectl takes", async () => {
  const { ca, caFile, kubeconfig } = await serve();
  const [kubectl, HOME] = [(await testPrograms()).path("kubectl"), scratchDirectory()];
  for (const [server, environment, way, proxyUrl] of CASES) {
    const path = kubeconfig(server, proxyUrl);
    const asked = execa({
      env: { ...environment, HOME },
      extendEnv: false,
    })`${kubectl} --kubeconfig ${path} get --raw /way`;
    const api = await connect({ kind: "file", path }, { environment });
    const answers = {
      kubectl: asked.then(({ stdout }) => JSON.parse(stdout)),
      kubernetes: api.get("/way"),
      // As an apply's runner and a Job do, with none of the controller's variables.
      runner: (await connect({ kind: "file", path: fileWith(api.kubeconfig()) })).get("/way", { newConnection: true }),
    };
    if (!proxyUrl) {
      const dispatcher = await createNetwork(environment, caFile).dispatcher();
      answers.web = fetch(`${server}/way`, { dispatcher }).then((response) => response.json());
      if (server.startsWith("https:")) answers.etcd = send(`${server}/way`, { ca, environment }, 60_000).then(json);
    }
    const settled = Object.entries(answers).map(async ([name, answer]) => [
      name,
      await answer.then((each) => each.way, String),
    ]);
    const expected = Object.keys(answers).map((name) => [name, way]);
    expect.soft(await Promise.all(settled), JSON.stringify([server, environment, proxyUrl])).toEqual(expected);
  }
});

test.each([
  [API, `me:wrong@${PROXIES.locked}`, /proxy proxy.corp.test:3129.*HTTP 40[17]/],
  [API, PROXIES.locked, /authentication failed at the proxy proxy.corp.test:3129: HTTP 407/],
  [API, `socks5://me:wrong@${PROXIES.socks}`, /the proxy proxy.corp.test:1080 did not connect .*Authentication failed/],
  [API, "proxy.corp.test:1", /cannot reach the proxy proxy.corp.test:1 \(ECONNREFUSED\)/],
  [API, `https://proxy.corp.test:${TLS_PORT}`, /TLS failed with the proxy proxy.corp.test:6443/],
  ["https://api.corp.test:8443", `${LOGIN}@${PROXIES.locked}`, /did not connect to api.corp.test:8443: HTTP 403/],
  [`http://api.corp.test:${PLAIN_PORT}`, PROXIES.locked, /HTTP 407/],
])("a request to %s through %s fails, and says why", async (server, proxy, words) => {
  const { caFile, kubeconfig } = await serve();
  const environment = { HTTPS_PROXY: proxy, HTTP_PROXY: proxy };
  const api = await connect({ kind: "file", path: kubeconfig(server) }, { environment });
  const dispatcher = await createNetwork(environment, caFile).dispatcher();
  const messages = [
    await api.get("/way").catch(({ message }) => message),
    await fetch(server, { dispatcher }).catch(explainNetworkError),
  ];
  expect(messages).toEqual([expect.stringMatching(words), expect.stringMatching(words)]);
  expect(messages.join()).not.toMatch(/wrong|pa55/);
});

test("doctor reads and pushes through a proxy, and names the one that keeps it from a cluster, without its password", async () => {
  const [root, ways] = [scratchDirectory(), new Set()];
  const repo = createRepo(join(root, "fleet"));
  repo.git("config", "http.receivepack", "true");
  repo.commit({ "cluster.yaml": manifest("Cluster", "prod", {}) });
  const { caFile, kubeconfig } = await serve(async (request, response) => {
    ways.add(wayOf(request.socket));
    response.end(await askBackend(root, request, await buffer(request), response));
  });
  async function doctor(proxies) {
    const env = { ...GIT_ENV, ...proxies, HOME: root, KUBECONFIG: kubeconfig(`https://${SERVER}:7443`) };
    const flags = ["--repo", `https://git.corp.test:${TLS_PORT}/fleet`, "--git-ca-file", caFile, "--json"];
    const { stdout, stderr } = await startRepool(["doctor", ...flags], env).ended;
    expect(stdout + stderr).not.toContain("pa55");
    return JSON.parse(stdout).checks.map(
      ({ result, subject, check, message }) => `${result} ${subject} ${check}: ${message}`,
    );
  }

  // curl alone would prefer the lower case.
  const checks = await doctor({ HTTPS_PROXY: `${LOGIN}@${PROXIES.locked}`, https_proxy: PROXIES.open });
  expect(checks).toEqual([
    expect.stringMatching(/^ok git proxy: git.corp.test:6443 is reached through the proxy proxy.corp.test:3129/),
    ...["read", "write", "manifests"].map((check) => expect.stringContaining(`ok git ${check}`)),
    expect.stringMatching(
      /^ok prod proxy: .* which HTTPS_PROXY names. To connect directly, list the server in NO_PROXY/,
    ),
    expect.stringMatching(/^failed prod connection: .*the proxy proxy.corp.test:3129 did not connect to .*HTTP 403/),
  ]);
  expect([...ways]).toEqual(["locked"]);
  expect((await doctor({ HTTP_PROXY: PROXIES.open }))[0]).toMatch(/^warning git proxy: .*Set HTTPS_PROXY/);
});
