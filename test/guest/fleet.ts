import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { parse, stringify } from "yaml";
import { NAMESPACE, STATUS_BRANCH } from "../../controller/api/names.ts";
import type { RealCluster } from "../real/cloud/cluster.ts";
import { manifest } from "../support/fleet.ts";
import { createRepo, scratchDirectory } from "../support/git.ts";
import { OFFERS, type Running, startRepool } from "../support/repool.ts";

const STATUS_FILE = "clusters/lab/pools/web.yaml";

/** The limit only stops a hang. */
export function patiently<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 2_400_000, interval: 3000 });
}

/** A test takes minutes, so it shows how repool is getting on. The process ends with the test. */
export function showLog(running: Running): Running {
  onTestFinished(async () => void (await running.stop()));
  let shown = 0;
  const progress = setInterval(() => {
    const lines = running.output.stderr.slice(shown, running.output.stderr.lastIndexOf("\n") + 1);
    shown += lines.length;
    process.stderr.write(lines);
  }, 1000);
  onTestFinished(() => clearInterval(progress));
  return running;
}

/** A config repo with one pool of qemu/pool, lab/web, and the built controller that follows it. */
export async function startFleet({ api, env }: RealCluster, credentials: Record<string, string>) {
  await api.create("/api/v1/namespaces", { metadata: { name: NAMESPACE } });
  await api.create(`/api/v1/namespaces/${NAMESPACE}/secrets`, { metadata: { name: "hosts" }, stringData: credentials });
  const [origin, checkout] = [createRepo(undefined, "--bare"), createRepo()];
  const commit = (files: Record<string, string | null>) => {
    const id = checkout.commit(files);
    checkout.git("push", origin.path, "main");
    return id;
  };
  const cluster = { connection: { context: "sandbox" }, join: { kubeadm: { endpoint: api.server } } };
  commit({ "cluster.yaml": manifest("Cluster", "lab", cluster) });

  const flags = ["--work-dir", join(scratchDirectory(), "work"), "--interval", "5s", "--log-format", "text"];
  const controller = startRepool(["run", "--repo", origin.path, ...flags], {
    ...OFFERS,
    XDG_STATE_HOME: scratchDirectory(),
    ...env,
  });
  showLog(controller);
  const pool = {
    cluster: "lab",
    count: 1,
    template: { path: "qemu/pool" },
    env: Object.keys(credentials).map((name) => ({ name, secret: { name: "hosts", key: name } })),
    rollout: { soak: "0s", minReady: "0s", loadBalancerDelay: "0s", joinTimeout: "30m" },
    deletionPolicy: "Delete",
  };

  return {
    log: () => controller.output.stderr,
    push: (spec: object) => commit({ "web.yaml": manifest("NodePool", "web", { ...pool, ...spec }) }),
    remove: () => commit({ "web.yaml": null }),
    /** Waits for a status with these values, and gives up at once on a pool that has failed. */
    async until(wanted: Record<string, string>) {
      const matches = (status) => Object.entries(wanted).every(([key, value]) => status[key] === value);
      const status = await patiently(() => {
        const now = parse(origin.show(STATUS_BRANCH, STATUS_FILE));
        if (matches(now) || ["Failed", "Invalid"].includes(now.phase)) return now;
        throw new Error(stringify(now));
      });
      if (!matches(status)) throw new Error(stringify(status));
      return status;
    },
  };
}
