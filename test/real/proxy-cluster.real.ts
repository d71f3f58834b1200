import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { fileWith } from "../git/server.ts";
import { LOGIN, PROXIES, SERVER, TLS_PORT } from "../proxy/cases.ts";
import { startWorld, type World } from "../support/world.ts";
import { startProxies, wayOf } from "./proxy/company.ts";

let world: World;
beforeAll(startProxies);
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world?.stop());

/** Gives the sandbox's API server an address that is not loopback, and notes the way of each connection to it. */
async function exposeApiServer() {
  const config = parse(await readFile(world.sandbox.kubeconfig, "utf8"));
  const { cluster } = config.clusters[0];
  const [{ hostname, port }, ways] = [new URL(cluster.server), new Set()];
  const front = createServer((client) => {
    ways.add(wayOf(client));
    const upstream = connect(Number(port), hostname).on("error", () => client.destroy());
    client
      .on("error", () => upstream.destroy())
      .pipe(upstream)
      .pipe(client);
  });
  await once(front.listen(TLS_PORT, SERVER), "listening");
  onTestFinished(() => void front.close());
  Object.assign(cluster, { server: `https://${SERVER}:${TLS_PORT}`, "tls-server-name": "kubernetes.default" });
  return { KUBECONFIG: fileWith(stringify(config)), ways };
}

const HTTPS_PROXY = `http://${LOGIN}@${PROXIES.locked}`;
const POD = { KUBERNETES_SERVICE_HOST: SERVER, KUBERNETES_SERVICE_PORT: String(TLS_PORT) };

test.each([
  { name: "proxied", way: "locked", env: { HTTPS_PROXY }, poolEnv: { NO_PROXY: "*" } },
  { name: "exempt", way: "direct", env: { HTTPS_PROXY, NO_PROXY: "198.51.100.0/24" }, poolEnv: { NO_PROXY: "a.test" } },
  { name: "own", way: "direct", env: { HTTPS_PROXY, ...POD }, poolEnv: {} },
])(
  "the controller, the runner and the engine all take one way to the API server: $name",
  async ({ name, way, env, poolEnv }) => {
    const { KUBECONFIG, ways } = await exposeApiServer();
    const fleet = await world.fleet(name);
    // With this backend the engine itself talks to the API server.
    await fleet.push({
      "cluster.yaml": fleet.cluster({ state: { backend: "kubernetes", config: {} } }),
      "pool.yaml": fleet.pool(name, {
        count: 1,
        env: Object.entries(poolEnv).map(([name, value]) => ({ name, value })),
      }),
    });
    const { code, stderr } = await fleet.runOnce(["--log-level", "debug"], { ...env, KUBECONFIG });
    expect(code, stderr).toBe(0);
    expect(await world.machines(name)).toHaveLength(1);
    expect(await world.stored()).toContainEqual(expect.stringMatching(`^tfstate-${name}\\.${name}-`));
    expect([...ways]).toEqual([way]);
    expect(stderr).not.toContain("pa55");
  },
);
