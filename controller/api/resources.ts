import type { Json } from "./config/spec.generated.ts";

// What the engine would do to a pool's or a stack's resources, without anything that may be a secret.

export type ShownValue = { kind: "value"; value: Json } | { kind: "unset" | "unknown" | "hidden" | "long" };

export type AttributeChange = { path: string; before: ShownValue; after: ShownValue; forcesReplacement?: true };

export type ResourceDiff = {
  /** Without keys, since one diff stands for all the instances that change alike. */
  address: string;
  instances: number;
  action: "create" | "update" | "replace" | "delete" | "forget" | "import" | "move";
  attributes: AttributeChange[];
};

export type ResourceOutcome =
  /** `generations`: a pool's new one against the one that runs. `plan`: the engine's own plan. */
  | { kind: "generations" | "plan"; resources: ResourceDiff[]; outputs: string[] }
  | { kind: "pending" }
  /** Each `why` is one or more sentences. */
  | { kind: "none" | "failed"; why: string };

/** `of` is as in `prod/web` or `prod/stack.network`. */
export type ResourceReport = { of: string; outcome: ResourceOutcome };
