import { fileURLToPath } from "node:url";
import { runIsolated } from "../../test/real/isolation/isolate.ts";
import { installPrograms } from "../../test/real/programs.ts";
import type { Target } from "../benchmark.ts";

const MEASURE = fileURLToPath(new URL("measure.ts", import.meta.url));

/** The machines need addresses in a network namespace of their own, so another process measures. */
export async function controlPlane(): Promise<Target[]> {
  const text = "three members are replaced with no acknowledged write lost, and etcd keeps its quorum";
  if (process.platform !== "linux" || process.getuid?.() !== 0) {
    console.error("This benchmark needs root on Linux, because it runs kubeadm. Use a disposable VM.");
    return [{ text, met: false }];
  }
  await installPrograms();
  process.env.REPOOL_TEST_PATIENCE_MS ??= "1200000";
  return [{ text, met: (await runIsolated([process.execPath, "--import", "tsx", MEASURE])) === 0 }];
}
