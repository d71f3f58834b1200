import type { Module } from "../config/template.ts";
import type { Variables } from "../record/outputs.ts";
import type { WorkspaceRequest } from "./engine.ts";

/** With the default backend, the plan starts from `state`, or from nothing. A configured backend is only read. */
export type EnginePreviewRequest = Omit<WorkspaceRequest, "runId"> & { variables: Variables; state?: string };

/** As in `show -json`: five trees of one shape. In the last three, `true` marks everything below it. */
export type PlannedValues = Partial<
  Record<"before" | "after" | "after_unknown" | "before_sensitive" | "after_sensitive", unknown>
>;

export type PlannedResource = {
  address: string;
  previous_address?: string;
  change: PlannedValues & { actions: string[]; importing?: object; replace_paths?: (string | number)[][] };
};

/** It holds secrets in the clear. */
export type EnginePreview = {
  /** The managed ones that would change. */
  resources: PlannedResource[];
  /** The names of the outputs that would change. */
  outputs: string[];
  /** With the modules that `init` fetched. */
  module: Module;
};

/** A plan that nobody will apply. It takes no lock or lease, stores nothing, and throws as `Engine` does. */
export type PreviewEngine = (request: EnginePreviewRequest) => Promise<EnginePreview>;
