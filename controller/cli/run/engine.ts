import { delimiter } from "node:path";
import { Ajv } from "ajv";
import { createJobEngine } from "../../adapters/engine/job/job-engine.ts";
import { createJobPreviews } from "../../adapters/engine/job/job-preview.ts";
import type { JobSettings } from "../../adapters/engine/job/job-spec.ts";
import { type Withheld, whyNotMountable } from "../../adapters/engine/job/volumes.ts";
import { ENGINE_LIMITS } from "../../adapters/engine/limits.ts";
import { createPreviewEngine } from "../../adapters/engine/preview.ts";
import { connect } from "../../adapters/kubernetes/client/api.ts";
import { hasServiceAccount } from "../../adapters/kubernetes/client/connection.ts";
import type { Environment } from "../../adapters/os/process.ts";
import type { Engine, PassGitCredentials, ReadModuleLfs } from "../../api/ports/engine.ts";
import type { PreviewEngine } from "../../api/ports/engine-preview.ts";
import { Failure } from "../../base/failure.ts";
import { isWithheld } from "../../config/template/allow-secrets.ts";
import { VERSION } from "../release.ts";
import { wireEngine } from "../wiring/engine.ts";
import { ownCredentials, wireGrants } from "../wiring/grants.ts";
import type { Host } from "../wiring/host.ts";
import type { RunSettings, SourceSettings } from "./settings.ts";

const text = { type: "string", default: "" };
const texts = { type: "object", additionalProperties: { type: "string" }, default: {} };
const objects = (...required: string[]): object => ({
  type: "array",
  items: { type: "object", required, properties: Object.fromEntries(required.map((key) => [key, { type: "string" }])) },
  default: [],
});

const JOB_SCHEMA = {
  type: "object",
  additionalProperties: false,
  required: ["image"],
  properties: {
    image: { type: "string", minLength: 1 },
    imagePullPolicy: { ...text, default: "IfNotPresent" },
    imagePullSecrets: { type: "array", items: { type: "string" }, default: [] },
    resources: { type: "object", default: {} },
    priorityClassName: text,
    nodeSelector: texts,
    tolerations: objects(),
    labels: texts,
    annotations: texts,
    serviceAccountName: text,
    volumes: objects("name"),
    controllerMounts: objects("name", "mountPath"),
    volumeMounts: objects("name", "mountPath"),
  },
};

function refuse(why: string): never {
  throw new Failure("EngineUnavailable", `--jobs cannot be used: ${why}`);
}

function parseJson(json: string): unknown {
  try {
    // To Helm, null removes a key.
    return JSON.parse(json, (_key, value) => value ?? undefined);
  } catch {
    return refuse("it is not JSON");
  }
}

/** Undefined if the engine is to run as a child process. */
export function readJobSettings(
  settings: SourceSettings,
  environment: Environment,
): { settings: JobSettings; withheld: Withheld } | undefined {
  if (settings.jobs === undefined) return undefined;
  const jobs = parseJson(settings.jobs);
  const conforms = new Ajv({ useDefaults: true }).compile<JobSettings>(JOB_SCHEMA);
  if (!conforms(jobs)) {
    const { instancePath, message, params } = conforms.errors?.[0] ?? {};
    return refuse(
      params?.additionalProperty
        ? `it has no field ${params.additionalProperty}`
        : `${instancePath?.slice(1) || "it"} ${message}`,
    );
  }
  const withheld = {
    paths: [
      ...ownCredentials(settings, environment),
      ...(environment.KUBECONFIG?.split(delimiter).filter(Boolean) ?? []),
    ],
    isOwnSecret: (name: string): boolean => isWithheld(name, settings),
  };
  const problem = whyNotMountable(jobs, withheld);
  return problem ? refuse(problem) : { settings: jobs, withheld };
}

export async function chooseEngine(
  settings: RunSettings,
  options: Host & { workDir: string; passGitCredentials: PassGitCredentials; readModuleLfs: ReadModuleLfs },
  stopped: AbortSignal,
): Promise<{ engine: Engine; previewEngine: PreviewEngine }> {
  const { environment } = options;
  // A pod's processes are killed at the end of its grace period, so there an apply must stop and store its state first.
  const childProcess = wireEngine({ ...options, interrupt: settings.podUid ? stopped : undefined });
  const jobs = readJobSettings(settings, environment);
  const childPreview = createPreviewEngine(options);
  if (!jobs) return { engine: childProcess, previewEngine: childPreview };
  if (!hasServiceAccount(environment)) refuse("the controller is not in a pod with a service account");
  const grants = wireGrants(settings, environment);
  const isOffered = (name: string): boolean => {
    try {
      return grants.readVariable(name) !== "";
    } catch {
      return false;
    }
  };
  const api = await connect({ kind: "inCluster" }, options);
  const { nodeName: node, allowFile: offeredPaths = [] } = settings;
  const fixed = { release: VERSION, limits: ENGINE_LIMITS };
  const all = { ...options, ...jobs, ...fixed, api, node, isOffered, offeredPaths, childProcess };
  return { engine: createJobEngine(all), previewEngine: createJobPreviews(all, childPreview) };
}
