import type { Taint } from "../../api/config/spec.generated.ts";

const FAULTS = ["none", "never-joins", "pods-fail"] as const;

export type SandboxMachine = {
  name: string;
  labels: Record<string, string>;
  taints: Taint[];
  image: string;
  /** Undefined means that of the sandbox's control plane. */
  kubernetesVersion: string | undefined;
  /** Undefined means the sandbox's default. */
  bootMs: number | undefined;
  fault: (typeof FAULTS)[number];
  startupTaintMs: number;
};

export type Timings = { bootMs: number; podStartMs: number; podStopMs: number };

export const DEFAULT_TIMINGS: Timings = { bootMs: 1000, podStartMs: 500, podStopMs: 300 };

/** Reads a file that the sandbox's template wrote. Only `name` is required. Throws if it describes no machine. */
export function parseMachine(text: string): SandboxMachine {
  const file = JSON.parse(text) ?? {};
  const fault = file.fault ?? "none";
  if (typeof file.name !== "string" || !/^[a-z0-9][a-z0-9.-]*$/.test(file.name)) {
    throw new Error("name must be a valid Node name");
  }
  if (!FAULTS.includes(fault)) throw new Error(`fault must be one of ${FAULTS.join(", ")}`);
  if (!Array.isArray(file.taints ?? [])) throw new Error("taints must be a list");
  return {
    name: file.name,
    labels: file.labels ?? {},
    taints: file.taints ?? [],
    image: String(file.image ?? "sandbox"),
    kubernetesVersion: file.kubernetes_version ? String(file.kubernetes_version).replace(/^v/, "") : undefined,
    bootMs: milliseconds("boot_seconds", file.boot_seconds),
    fault,
    startupTaintMs: milliseconds("startup_taint_seconds", file.startup_taint_seconds) ?? 0,
  };
}

function milliseconds(field: string, seconds: unknown): number | undefined {
  if (seconds === undefined || seconds === null) return undefined;
  if (typeof seconds !== "number" || seconds < 0) throw new Error(`${field} must be a number, zero or more`);
  return seconds * 1000;
}
