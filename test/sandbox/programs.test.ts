import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, utimes, writeFile } from "node:fs/promises";
import { createServer, type Server, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { cacheDirectory } from "../../controller/sandbox/programs/cache.ts";
import { describeProgram } from "../../controller/sandbox/programs/catalog.ts";
import { downloadRelease } from "../../controller/sandbox/programs/download.ts";
import { findPrograms } from "../../controller/sandbox/programs/find.ts";
import { releaseOf } from "../../controller/sandbox/programs/releases.ts";
import { openToolbox } from "../../controller/sandbox/programs/toolbox.ts";
import { printProgress, type SetupProgress } from "../../controller/sandbox/progress.ts";
import { createRepo } from "../support/git.ts";

const LINUX = { os: "linux", arch: "amd64" };
const SCHEDULER = "/dl.k8s.io/release/v1.34.3/bin/linux/amd64/kube-scheduler";
const script = (body) => `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`;
const SCHEDULER_BUILD = script("echo Kubernetes v1.34.3");
const sha256 = (content) => createHash("sha256").update(content).digest("hex");

let root: string;
let server: Server;
let origin: string;
let routes: Record<string, string | Buffer | ((response: ServerResponse) => void) | undefined>;
let requests: string[];
let environment: Record<string, string>;
let progress: SetupProgress[];

// Every download goes to this server, and PATH holds only what a test puts there.
beforeEach(async () => {
  root = await realpath(await mkdtemp(join(tmpdir(), "repool-programs-")));
  [routes, requests, progress] = [{}, [], []];
  server = createServer((request, response) => {
    requests.push(request.url);
    const route = routes[request.url];
    if (typeof route === "function") route(response);
    else if (route) response.end(route);
    else response.writeHead(404).end("Not found");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  origin = `http://127.0.0.1:${server.address().port}`;
  environment = { PATH: `${root}/first:${root}/second`, REPOOL_CACHE_DIR: `${root}/cache`, REPOOL_DOWNLOADS: origin };
});
afterEach(async () => {
  server.closeAllConnections();
  server.close();
  await rm(root, { recursive: true });
});

const find = (names, options = {}) =>
  findPrograms(names, { environment, platform: LINUX, onProgress: (event) => progress.push(event), ...options });
const cached = () => readdir(join(root, "cache/programs")).catch(() => []);
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

async function put(path, text) {
  await mkdir(dirname(join(root, path)), { recursive: true });
  await writeFile(join(root, path), text, { mode: 0o755 });
  return join(root, path);
}

/** A conda client that has only OpenTofu, and notes its arguments. */
const putClient = (name, before = "") =>
  put(
    `first/${name}`,
    script(`echo "$@" >> ${root}/${name}.calls
${before}
case "$*" in *kubernetes*) echo "nothing provides kubernetes-server"; exit 1;; esac
mkdir -p "$5/bin"; printf '#!/bin/sh\\necho OpenTofu v1.11.5\\n' > "$5/bin/tofu"; chmod +x "$5/bin/tofu"`),
  );
const calls = async (name) => (await readFile(join(root, `${name}.calls`), "utf8")).trim().split("\n");

function publishScheduler(body = SCHEDULER_BUILD) {
  routes[SCHEDULER] = body;
  routes[`${SCHEDULER}.sha256`] = sha256(SCHEDULER_BUILD);
}

describe("finding programs", () => {
  test("the cache follows REPOOL_CACHE_DIR, then XDG_CACHE_HOME, then HOME", () => {
    expect(cacheDirectory({ REPOOL_CACHE_DIR: "/a", XDG_CACHE_HOME: "/b", HOME: "/c" })).toBe("/a");
    expect(cacheDirectory({ XDG_CACHE_HOME: "/b", HOME: "/c" })).toBe("/b/repool");
    expect(cacheDirectory({ XDG_CACHE_HOME: "", HOME: "/c" })).toBe("/c/.cache/repool");
  });

  test.for([
    ["fails", script("echo v1.11.5; exit 1")],
    ["is too old", script("echo OpenTofu v1.6.0")],
    ["has no interpreter", "#!/nowhere\n"],
  ])("a program that %s is passed over, and shadows nothing", async ([, broken]) => {
    await put("first/tofu", broken);
    const good = await put("second/tofu", script("echo OpenTofu v1.9.0"));
    const toolbox = await openToolbox(["tofu"], { environment });
    expect(toolbox.path("tofu")).toBe(good);
    expect((await execa("tofu", { env: toolbox.env })).stdout).toBe("OpenTofu v1.9.0");
    expect(requests).toEqual([]);
  });

  test("installs once from conda-forge alone, however many ask meanwhile; PATH still comes first", async () => {
    await putClient("micromamba", `until [ -e ${root}/go ]; do sleep 0.05; done`);
    const first = find(["tofu"]);
    await eventually(() => calls("micromamba"));
    const others = [find(["tofu"]), find(["tofu"])];
    await eventually(() => expect(progress.filter(({ message }) => message.startsWith("Waiting"))).toHaveLength(2));
    await put("go", "");
    const found = [...(await Promise.all([first, ...others])), await find(["tofu"])];
    expect(new Set(found.map((paths) => paths.get("tofu")))).toEqual(
      new Set([`${root}/cache/programs/tofu-1.11.5-linux-amd64/tofu`]),
    );
    expect(await calls("micromamba")).toEqual([
      expect.stringMatching(/ --override-channels --channel conda-forge opentofu=1\.11\.5$/),
    ]);
    const own = await put("second/tofu", script("echo OpenTofu v1.9.0"));
    expect((await find(["tofu"])).get("tofu")).toBe(own);
  });

  test("moves on from a failing client, and downloads only what conda-forge lacks", async () => {
    await putClient("micromamba", "exit 1");
    await putClient("conda");
    publishScheduler();
    await find(["tofu", "kube-scheduler"]);
    expect(await cached()).toHaveLength(2);
    expect(requests).toEqual([`${SCHEDULER}.sha256`, SCHEDULER]);
  });

  test("neither a cancelled install nor a killed one harms the next", async () => {
    await putClient("micromamba", "sleep 600");
    const cancel = new AbortController();
    const first = find(["tofu"], { signal: cancel.signal });
    await eventually(() => calls("micromamba"));
    cancel.abort();
    await expect(first).rejects.toThrow("aborted");
    expect(await cached()).toEqual([]);

    const abandoned = dirname(await put("cache/installing/1-killed/tofu", "half a progr"));
    await utimes(abandoned, 0, 0);
    await putClient("micromamba");
    expect(existsSync((await find(["tofu"])).get("tofu"))).toBe(true);
    expect(await readdir(join(root, "cache/installing"))).toEqual([]);
    expect(requests).toEqual([]);
  });

  test("says what to install where there is no release", async () => {
    const failure = find(["kube-apiserver", "tofu"], { platform: { os: "darwin", arch: "arm64" } });
    await expect(failure).rejects.toThrow(
      /no release of kube-apiserver is made for darwin\/arm64.*Install micromamba.*kubernetes-server=1\.34\.3.*Linux VM/s,
    );
    expect(requests).toEqual([]);
  });
});

describe("downloading", () => {
  test("follows a redirect, verifies against the published checksum, and says so", async () => {
    publishScheduler((response) => response.writeHead(302, { location: "/moved" }).end());
    routes["/moved"] = SCHEDULER_BUILD;
    const path = (await find(["kube-scheduler"])).get("kube-scheduler");
    expect((await execa(path)).stdout).toBe("Kubernetes v1.34.3");
    expect(progress[0].message).toContain("published checksum (none is pinned)");
    expect(progress.at(-1)).toMatchObject({
      receivedBytes: SCHEDULER_BUILD.length,
      totalBytes: SCHEDULER_BUILD.length,
    });
  });

  const truncate = (response) =>
    response.writeHead(200, { "content-length": 999 }).write("#!/b", () => response.destroy());
  test.for([
    ["a bad checksum", SCHEDULER, script("echo tampered v1.34.3"), "has the wrong checksum"],
    ["a truncated body", SCHEDULER, truncate, /(broke off after 4 bytes|failed): other side closed/],
    ["a 404", SCHEDULER, undefined, "kube-scheduler failed: HTTP 404"],
    ["a missing checksum file", `${SCHEDULER}.sha256`, undefined, "kube-scheduler.sha256 failed: HTTP 404"],
    ["a login page for a checksum file", `${SCHEDULER}.sha256`, "<html>", "has no checksum for kube-scheduler"],
  ])("%s caches nothing, and the next try works", async ([, path, route, message]) => {
    publishScheduler();
    routes[path] = route;
    await expect(find(["kube-scheduler"])).rejects.toThrow(message);
    expect(await cached()).toEqual([]);
    publishScheduler();
    await find(["kube-scheduler"]);
    expect(await cached()).toHaveLength(1);
  });

  test("a pinned checksum is not overruled by the server's", async () => {
    const kubectl = SCHEDULER.replace("kube-scheduler", "kubectl");
    Object.assign(routes, { [kubectl]: SCHEDULER_BUILD, [`${kubectl}.sha256`]: sha256(SCHEDULER_BUILD) });
    await expect(find(["kubectl"])).rejects.toThrow("has the wrong checksum");
    expect(requests).toEqual([kubectl]);
  });

  test("goes through the user's proxy", async () => {
    const tunnels = [];
    server.on("connect", (request, socket) => {
      tunnels.push(request.url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    Object.assign(environment, { HTTPS_PROXY: origin, REPOOL_DOWNLOADS: "https://mirror.invalid" });
    await expect(find(["tofu"])).rejects.toThrow("403");
    expect(tunnels).toEqual(["mirror.invalid:443"]);
  });

  test("REPOOL_DOWNLOADS=off stops it", async () => {
    environment.REPOOL_DOWNLOADS = "off";
    await expect(find(["tofu"])).rejects.toThrow("REPOOL_DOWNLOADS is off");
  });

  test.for([
    ["etcd", "tar.gz", "etcd-v3.5.21-linux-amd64/etcd"],
    ["tofu", "zip", "tofu"],
    ["terraform-provider-local", "zip", "terraform-provider-local_v2.9.0_x5"],
  ])("takes %s out of its %s", async ([name, format, member]) => {
    const content = "the program\n".repeat(500);
    const source = createRepo();
    source.commit({
      [member]: { executable: content },
      LICENSE: "other",
      "etcd-v3.5.21-linux-amd64/README-etcd": "other",
    });
    source.git("archive", `--format=${format}`, `--output=${root}/archive`, "HEAD^{tree}");
    const archive = await readFile(join(root, "archive"));
    routes["/archive"] = archive;
    routes["/SUMS"] = `${sha256("other")}  other\n${sha256(archive)}  archive\n`;

    const release = { ...releaseOf(describeProgram(name, LINUX), LINUX), url: `${origin}/archive` };
    for (const checksum of [
      { kind: "pinned", sha256: sha256(archive) },
      { kind: "published", url: `${origin}/SUMS` },
    ]) {
      expect(String(await downloadRelease(name, { ...release, checksum }, { environment }))).toBe(content);
    }
  });

  test.for(["amd64", "arm64"])("etcd, kubectl and both engines are pinned on linux/%s", (arch) => {
    for (const name of ["etcd", "kubectl", "tofu", "terraform"]) {
      const platform = { os: "linux", arch };
      expect(releaseOf(describeProgram(name, platform), platform).checksum.sha256).toMatch(/^[0-9a-f]{64}$/);
    }
  });

  test("the bar is redrawn on a terminal, and takes five lines in a log", () => {
    const draw = (isTTY) => {
      const written = [];
      const onProgress = printProgress({ isTTY, write: (text) => written.push(text) });
      for (let part = 0; part <= 1000; part++) {
        onProgress({ kind: "download", name: "tofu", receivedBytes: part * 1e4, totalBytes: 1e7 });
      }
      return written;
    };
    expect(draw(true)[50]).toBe(`\x1b[K  tofu [${"#".repeat(15)}${" ".repeat(15)}] 50% 5 MB\r`);
    expect(draw(false)).toHaveLength(5);
    expect(draw(false).at(-1)).toBe(`  tofu [${"#".repeat(30)}] 100% 10 MB\n`);
  });
});
