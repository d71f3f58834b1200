import { expect, test } from "vitest";
import { followingKubeconfig } from "../../controller/adapters/engine/environment.ts";
import { findTarget } from "../../controller/adapters/kubernetes/client/connection.ts";
import { kubeconfigText } from "../../controller/adapters/kubernetes/client/credentials.ts";
import { curlEnvironment, hostAndPort, passwordsIn, proxyFor } from "../../controller/adapters/proxy/settings.ts";
import { createRepo, GIT_ENV } from "../support/git.ts";
import { startRepool } from "../support/repool.ts";
import { CASES, PROXIES } from "./cases.ts";

const HTTPS_PROXY = "http://proxy.test:3128";
const POD = { HTTPS_PROXY, KUBERNETES_SERVICE_HOST: "10.96.0.1", KUBERNETES_SERVICE_PORT: "443" };
const kubeconfigOf = (server, proxy?) => kubeconfigText({ cluster: { server, "proxy-url": proxy }, user: {} });
const targetOf = (text, env) => findTarget({ kind: "text", origin: "the test", read: async () => text }, env);

test.each(CASES)("%s with %j is reached by the way %s", async (server, env, way, ...[proxyUrl]) => {
  const { cluster } = await targetOf(kubeconfigOf(server, proxyUrl), env);
  expect(cluster["proxy-url"] && hostAndPort(new URL(cluster["proxy-url"]))).toBe(PROXIES[way]);
});

test("a pod reaches its own API server directly, and nothing else for that reason", async () => {
  expect((await findTarget({ kind: "inCluster" }, POD)).cluster["proxy-url"]).toBeUndefined();
  const isProxied = (url, env = POD) => proxyFor(new URL(url), env) !== undefined;
  expect(isProxied("https://kubernetes.default.svc")).toBe(false);
  expect(isProxied("https://[fd00::1]", { ...POD, KUBERNETES_SERVICE_HOST: "fd00:0::1" })).toBe(false);
  expect(isProxied("https://kubernetes.default.svc", { HTTPS_PROXY })).toBe(true);
  expect(["https://10.96.0.1:8443", "https://10.96.0.2"].map((url) => isProxied(url))).toEqual([true, true]);
});

test("the engine's variables cannot send it through a proxy that the controller does not take", () => {
  const direct = (env) => followingKubeconfig(env, kubeconfigOf("https://10.96.0.1"));
  expect(direct({ HTTPS_PROXY })).toEqual({ HTTPS_PROXY, NO_PROXY: "10.96.0.1:443" });
  expect(direct({ HTTPS_PROXY, no_proxy: "a.test" })).toEqual({ HTTPS_PROXY, no_proxy: "a.test,10.96.0.1:443" });
  for (const env of [{}, { HTTPS_PROXY, NO_PROXY: "*" }]) expect(direct(env)).toEqual(env);
  expect(followingKubeconfig({ HTTPS_PROXY }, kubeconfigOf("https://10.96.0.1", HTTPS_PROXY))).toEqual({ HTTPS_PROXY });
});

test.each([
  ["http://me:hunter/2@proxy.test", "is not a URL"],
  ["http://me:42#hunter@proxy.test", "is not a URL"],
  ["ftp://me:hunter@proxy.test", "must be an http://, https:// or socks5:// URL"],
])("the proxy %s is refused where it would be used, without being quoted", async (proxy, words) => {
  const refusal = await targetOf(kubeconfigOf("https://api.test"), { https_proxy: proxy }).catch((error) => error);
  expect(refusal).toMatchObject({
    code: "ClusterUnavailable",
    message: expect.stringContaining(`https_proxy ${words}`),
  });
  expect(refusal.message).not.toContain("hunter");
  expect(passwordsIn(proxy)[0]).toContain("hunter");
  expect(proxyFor(new URL("https://api.test"), { https_proxy: proxy, NO_PROXY: "api.test" })).toBeUndefined();
});

test("a proxy's user is not taken for a password", () => {
  expect(["http://git@proxy.test:3128", "me:a%40b@proxy.test"].map(passwordsIn)).toEqual([[], ["a%40b", "a@b"]]);
});

test("the git program is told the way in curl's terms", () => {
  const [url, HTTPS_PROXY] = [new URL("https://10.1.2.3/a.git"), "socks5://me:p%40ss@proxy.test"];
  expect(curlEnvironment(url, { HTTPS_PROXY }).https_proxy).toBe("socks5h://me:p%40ss@proxy.test:1080");
  expect(curlEnvironment(url, { HTTPS_PROXY, NO_PROXY: "10.0.0.0/8" })).toEqual({});
});

test("doctor's search for proxies reports an address that it cannot read, and the other checks go on", async () => {
  const flags = ["--repo", createRepo().path, "--status-repo", "ftp://git.test/a.git", "--json"];
  const { checks } = JSON.parse((await startRepool(["doctor", ...flags], GIT_ENV).ended).stdout);
  expect(checks.filter(({ message }) => message.includes("ftp://")).map(({ check }) => check)).toEqual([
    "settings",
    "write",
  ]);
});
