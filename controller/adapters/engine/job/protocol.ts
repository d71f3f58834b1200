import type { Module } from "../../../api/config/template.ts";
import type { LostApply, PlannedChange, Stray, WorkspaceRequest } from "../../../api/ports/engine.ts";
import type { EnginePreview, EnginePreviewRequest } from "../../../api/ports/engine-preview.ts";
import type { Log, LogFields } from "../../../api/ports/log.ts";
import type { Outputs, Variables } from "../../../api/record/outputs.ts";
import { Failure, type FailureCode, messageOf } from "../../../base/failure.ts";
import { QuotingFailure } from "../../../base/quoting-failure.ts";
import type { Environment } from "../../os/process.ts";
import type { EngineLimits } from "../limits.ts";
import type { Stamp } from "./channel.ts";

// The controller sends the providers' files, calls `open`, and then calls the rest as it would a `Workspace`'s methods.
// It ends the connection to close the workspace or to cancel. Neither stops an apply that has begun.

export type SentModule = { root: string; files: { path: string; executable: boolean; content: string }[] };

/** How a run reaches the managed cluster. `cluster` is as in a kubeconfig. */
export type RunAccess = { cluster: object; account: string; token: string; lifetimeMs: number };

export type OpenCall = {
  /** The controller's, which the pod must have too. */
  release: string;
  request: Omit<WorkspaceRequest, "module" | "kubeconfig" | "signal">;
  module: SentModule;
  access: RunAccess;
  /** What an engine inherits of the controller's. */
  environment: Environment;
  /** The addresses of those that were sent. Undefined if the pod is to fetch modules and providers itself. */
  providers: string[] | undefined;
  limits: EngineLimits;
};

/** In place of `open` and all that follows it. */
export type PreviewCall = Omit<OpenCall, "request" | "access" | "limits"> & {
  request: Omit<EnginePreviewRequest, "module" | "kubeconfig" | "signal">;
};

export type SentPlan = { plan: number; changes: readonly PlannedChange[] };

export interface RunMethods {
  open(call: OpenCall): Promise<string>;
  preview(call: PreviewCall): Promise<Omit<EnginePreview, "module"> & { module: SentModule }>;
  freeze(call: object): Promise<SentModule>;
  plan(call: { variables: Variables; mode: "apply" | "destroy"; targets?: readonly string[] }): Promise<SentPlan>;
  findStrays(call: { variables: Variables }): Promise<Stray[]>;
  planStrayRemoval(call: { variables: Variables; strays: readonly Stray[] }): Promise<SentPlan>;
  /** `approvedAfter` is the pod's own latest ping, by which the pod can tell how old the approval is at most. */
  apply(call: { plan: number; creating: readonly string[]; approvedAfter: Stamp | undefined }): Promise<void>;
  outputs(call: object): Promise<Outputs>;
  discard(call: object): Promise<void>;
}

export type SentError = { code?: FailureCode; message: string; outline?: string };

export type ToRun =
  /** The bytes that follow are its content. */
  | { kind: "file"; path: string; executable: boolean }
  /** `secrets` are those among its arguments. */
  | { kind: "call"; method: keyof RunMethods; call: object; secrets: string[] };

export type Reply = { kind: "reply"; lost: LostApply | undefined; value?: unknown; error?: SentError };

export type FromRun =
  | { kind: "log"; level: keyof Log; message: string; fields: LogFields | undefined }
  | { kind: "secret"; secret: string; lifetime: "renewed" | undefined }
  /** What the running apply said. */
  | { kind: "output"; text: string }
  | Reply;

export function encodeModule({ root, files }: Module): SentModule {
  return { root, files: files.map((file) => ({ ...file, content: Buffer.from(file.content).toString("base64") })) };
}

export function decodeModule({ root, files }: SentModule): Module {
  return { root, files: files.map((file) => ({ ...file, content: Buffer.from(file.content, "base64") })) };
}

export function encodeError(error: unknown): SentError {
  const code = error instanceof Failure ? error.code : undefined;
  return { code, message: messageOf(error), outline: error instanceof QuotingFailure ? error.outline : undefined };
}

export function decodeError({ code, message, outline }: SentError): Error {
  if (code === undefined) return new Error(message);
  return outline === undefined ? new Failure(code, message) : new QuotingFailure(code, message, outline);
}
