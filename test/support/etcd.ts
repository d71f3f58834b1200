import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { systemClock } from "../../controller/adapters/os/clock.ts";
import { type Child, startChild } from "../../controller/sandbox/child.ts";
import {
  apiServerFlags,
  CONTROLLER_MANAGER_FLAGS,
  ETCD_FLAGS,
  FILES,
  THROWAWAY_STORAGE,
} from "../../controller/sandbox/control-plane-flags.ts";
import { type Kubelets, startKubelets } from "../../controller/sandbox/kubelets/kubelets.ts";
import { DEFAULT_TIMINGS } from "../../controller/sandbox/kubelets/machine.ts";
import { condaPrefix, installEnvironment } from "../real/programs.ts";
import { testPrograms } from "./programs.ts";
import { eventually, type World } from "./world.ts";

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** Runs a world's control plane and kubelets in its place, so that etcd can be restored or lost under living machines. It begins empty. */
export async function takeOverControlPlane(world: World) {
  await installEnvironment("etcdctl");
  const toolbox = await testPrograms();
  const { kubeconfig, machinesDir } = world.sandbox;
  const cwd = dirname(kubeconfig);
  const port = Number(/server: .*:(\d+)/.exec(await readFile(kubeconfig, "utf8"))[1]);
  const env = { PATH: toolbox.env.PATH, ETCD_UNSUPPORTED_ARCH: process.arch };
  const etcdctl = (...args: string[]) => execa(join(condaPrefix("etcdctl"), "bin", "etcdctl"), args, { cwd, env });
  let programs: Child[] = [];
  let kubelets: Kubelets | undefined;

  async function start() {
    const run = (name, args) =>
      programs.push(startChild(toolbox.path(name), args, { cwd, env, logFile: join(cwd, `${name}.log`) }));
    await rm(join(cwd, FILES.etcdSocket), { force: true });
    run("etcd", [...ETCD_FLAGS, ...THROWAWAY_STORAGE]);
    await eventually(() => existsSync(join(cwd, FILES.etcdSocket)));
    run("kube-apiserver", apiServerFlags("127.0.0.1", port));
    await eventually(
      () => world.api.get("/api/v1/namespaces/kube-node-lease").catch(() => false),
      async () => (await Promise.all(programs.map((program) => program.logTail()))).join("\n"),
    );
    run("kube-controller-manager", CONTROLLER_MANAGER_FLAGS);
  }

  async function stopPrograms() {
    await Promise.all(programs.map((program) => program.stop()));
    programs = [];
  }

  /** A kubelet registers only when it starts. */
  async function restartKubelets() {
    kubelets?.stop();
    const timings = { ...DEFAULT_TIMINGS, bootMs: 100 };
    kubelets = await startKubelets({ api: world.api, clock: systemClock, log: SILENT, machinesDir, timings });
  }

  async function replaceData(fill: () => Promise<unknown>) {
    await stopPrograms();
    await rm(join(cwd, "etcd"), { recursive: true });
    await fill();
    await start();
  }

  await world.sandbox.stopPrograms();
  await replaceData(async () => {});
  await restartKubelets();
  const member = [...ETCD_FLAGS, ...THROWAWAY_STORAGE].filter((flag) => /^--(data-dir|initial-)/.test(flag));
  return {
    restartKubelets,
    snapshot: (file: string) => etcdctl(`--endpoints=unix://${FILES.etcdSocket}`, "snapshot", "save", file),
    restore: (file: string) => replaceData(() => etcdctl("snapshot", "restore", file, ...member)),
    /** A new cluster at the same address. */
    lose: () => replaceData(async () => {}),
    async stop() {
      kubelets?.stop();
      await stopPrograms();
    },
  };
}
