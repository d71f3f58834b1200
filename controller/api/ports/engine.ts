import type { EngineName, Json } from "../config/spec.generated.ts";
import type { Module } from "../config/template.ts";
import { NAMESPACE } from "../names.ts";
import type { Outputs, Variables } from "../record/outputs.ts";
import type { LfsRequest, LfsResult } from "./git.ts";

/** Where one generation's state lives. */
export type Backend = KubernetesBackend | ConfiguredBackend;

/** The default: in the managed cluster. */
export type KubernetesBackend = { kind: "kubernetes"; namespace: string; suffix: string };

export function defaultBackend(generation: string): KubernetesBackend {
  return { kind: "kubernetes", namespace: NAMESPACE, suffix: generation };
}

/** From `Cluster.spec.state`. The adapter names the state after the cluster and the generation. */
export type ConfiguredBackend = {
  kind: "configured";
  type: string;
  config: Readonly<Record<string, Json>>;
  cluster: string;
  generation: string;
};

export type PlannedChange = {
  address: string;
  /**
   * No-ops and data reads are left out. `forget` drops a resource from the state and leaves it running. `invoke` is one of
   * Terraform's actions, which a change to the resource at `address` triggers.
   */
  action: "create" | "update" | "replace" | "delete" | "forget" | "invoke";
  /** The `for_each` keys in the address, those of its modules included, and those of an invoked action. */
  keys: string[];
  /** What an update changes. Only numbers are kept, since any other value may be a secret. */
  attributes: { path: string; before?: number; after?: number }[];
};

export interface SavedPlan {
  readonly changes: readonly PlannedChange[];
  /**
   * Applies exactly this plan. `creating` names the machines that it may make, in case the engine dies doing so.
   * `onOutput` gets what the engine said, not yet redacted, but for its errors.
   */
  apply(creating: readonly string[], onOutput?: (text: string) => void): Promise<void>;
}

/** An apply that was cut short or could not save its state, so that machines may exist that are in no state. */
export type LostApply = { id: string; creating: readonly string[] };

/** A resource that the template's inventory lists, and that the generation's state does not hold. */
export type Stray = {
  /** The address of the resource that makes such things, with or without keys. */
  address: string;
  id: string;
  /** From its tags. The inventory covers every generation of the pool. */
  generation: string;
  machine?: string;
  /** What the provider needs besides `id` to read and delete it. */
  attributes?: Record<string, Json>;
};

/** An initialised module in a private directory. */
export interface Workspace {
  readonly engineVersion: string;
  /** Set from the death of an apply on this generation until the next apply begins. */
  readonly lost: LostApply | undefined;
  /** The module with its provider lock and the fetched modules in use. Opening that fetches no module. */
  freeze(): Promise<Module>;
  /**
   * `targets` are addresses from an earlier plan's changes, at least one. The engine adds what they depend on, so check
   * this plan too. A plan with no `changes` may still change outputs: apply it before reading them.
   */
  plan(variables: Variables, mode: "apply" | "destroy", targets?: readonly string[]): Promise<SavedPlan>;
  /** For a template that has an inventory. It only plans, with `repool_inventory` set. */
  findStrays(variables: Variables): Promise<Stray[]>;
  /** Plans to destroy these and nothing else. Neither that plan nor its apply touches the generation's state. */
  planStrayRemoval(variables: Variables, strays: readonly Stray[]): Promise<SavedPlan>;
  /** As the last apply left them. The sensitive ones go to the redactor. */
  outputs(): Promise<Outputs>;
  /**
   * Removes an emptied state from a configured backend, if that can, and refuses one that holds resources. Only `close`
   * may follow. Call `Store.discard` afterwards, which is also what removes a state in the default backend.
   */
  discard(): Promise<void>;
  /** Removes the directory. If it holds a state that could not be saved, that file is kept. */
  close(): Promise<void>;
}

export type WorkspaceRequest = {
  engine: EngineName;
  /**
   * `allowed` is `engine.version`. `built`, the version that built the generation, is used while it is installed, allowed
   * or not; then the nearest newer one that is allowed. With no `built`, the newest that is allowed.
   */
  version?: { allowed?: string; built?: string };
  generation: string;
  module: Module;
  /** For what the engine evaluates before any plan, such as a module's source. */
  variables?: Variables;
  backend: Backend;
  /** The text of a kubeconfig with which the backend reaches the managed cluster. */
  kubeconfig: string;
  /**
   * For a run that may do only what `stateAccessRules` allows for this id, which no other run may share. The caller has
   * then called `prepareState`.
   */
  runId?: string;
  /** Added to the allow-listed environment. */
  env: Readonly<Record<string, string>>;
  /** Ends any wait or plan, and lets no apply begin. An apply that has begun runs to its end. */
  signal: AbortSignal;
};

/** Methods throw `EngineMissing`, or else `EngineFailed` or a `TransientError` with the engine's own error, redacted. */
export interface Engine {
  /** Waits until no earlier engine, on any machine, is at work on the generation. Frees the lock of one that died. */
  open(request: WorkspaceRequest): Promise<Workspace>;
}

/** What a generation needs to be scaled or destroyed without git. */
export type Snapshot = {
  module: Module;
  /** `inputs` and the values of `secretInputs`. */
  variables: Variables;
  /** Which of the variables are secret. */
  secretNames: string[];
  backend: Backend;
  engineVersion: string;
};

/** Reads LFS files of a module that the engine has cloned from an address. */
export type ReadModuleLfs = (address: string, request: Omit<LfsRequest, "checkAddress">) => Promise<LfsResult>;

/**
 * Fills a private directory with the controller's git credentials, and gives the variables that make git use them.
 * `problems` are about those that could not be had.
 */
export type PassGitCredentials = (
  directory: string,
) => Promise<{ env: Readonly<Record<string, string | undefined>>; problems: readonly string[] }>;
