import { readFileSync } from "node:fs";
import { Ajv, type ErrorObject } from "ajv";
import { parse } from "yaml";
import { parseAddress } from "../../adapters/git/transport/address.ts";
import { messageOf } from "../../base/failure.ts";
import { isObject } from "../../base/json.ts";

// The Helm chart's values and data files, which `bootstrap` and `doctor` read too.

export type PolicyRule = { apiGroups: string[]; resources: string[]; resourceNames?: string[]; verbs: string[] };
/** With no namespace, a ClusterRole. */
export type Role = {
  name: string;
  namespace?: string;
  when?: "jobs" | "joinTokens" | "controlPlane" | "metricsAuth";
  rules: (PolicyRule | { nonResourceURLs: string[]; verbs: string[] })[];
};

type Texts = Record<string, string>;

/** As in values.schema.json. */
export type ChartValues = {
  repo: string;
  branch: string;
  path: string;
  image: string;
  imagePullPolicy: string;
  imagePullSecrets: string[];
  secrets: Texts;
  caConfigMap: string;
  env: Texts;
  envFrom: object[];
  joinTokens: boolean;
  controlPlane: boolean;
  metricsAuth: boolean;
  replicas: number;
  terminationGracePeriodSeconds: number;
  resources: object;
  priorityClassName: string;
  nodeSelector: Texts;
  tolerations: object[];
  podLabels: Texts;
  podAnnotations: Texts;
  serviceAccountAnnotations: Texts;
  volumes: object[];
  volumeMounts: object[];
  jobs: boolean;
  jobResources: object;
  jobServiceAccountName: string;
  jobAnnotations: Texts;
  jobVolumeMounts: object[];
};

const CHART = new URL("../../../examples/helm/repool/", import.meta.url);

export function readChartFile(file: string): string {
  return readFileSync(new URL(file, CHART), "utf8");
}

function readChart<T>(file: string): T {
  return parse(readChartFile(file));
}

export const ROLES: readonly Role[] = readChart("roles.yaml");
/** By entry of `secrets`: each variable, and the key of the Secret that it points to. */
export const SECRET_FILES: Readonly<Record<string, Texts>> = readChart("secret-files.yaml");

/** As in Helm, maps merge, lists are replaced, and null removes a key. */
function merge(base: unknown, layer: unknown): unknown {
  if (!isObject(base) || !isObject(layer)) return layer;
  const changed = Object.entries(layer).map(([key, value]) => [key, merge(base[key], value)]);
  return Object.fromEntries(Object.entries({ ...base, ...Object.fromEntries(changed) }).filter(([, v]) => v !== null));
}

function explain({ instancePath, keyword, params, message }: ErrorObject): string {
  const name = instancePath.slice(1).replaceAll("/", ".");
  if (keyword === "additionalProperties") return `unknown value ${name && `${name}.`}${params.additionalProperty}`;
  if (keyword === "not") return "repo may hold no password: put the token in a Secret, and name it in secrets.gitToken";
  if (keyword === "required") return `${params.missingProperty} cannot be null: leave it out for its default`;
  if (keyword === "enum") return `${name} must be one of ${params.allowedValues.join(", ")}`;
  if (keyword === "pattern") return `${name} must be an object's name: lower-case letters, digits, "-" and "."`;
  return `${name || "the values"} ${message}`;
}

/** The chart's defaults with each layer on top, or what is wrong with that. */
export function resolveValues(layers: readonly unknown[]): { values: ChartValues } | { problems: string[] } {
  const defaults = readChart<ChartValues>("values.yaml");
  const values = layers.reduce(merge, defaults);
  const schema = { ...readChart<object>("values.schema.json"), required: Object.keys(defaults) };
  const conforms = new Ajv({ allErrors: true, strictTypes: false }).compile<ChartValues>(schema);
  if (!conforms(values)) return { problems: (conforms.errors ?? []).map(explain) };
  if (!values.repo) return { problems: ["give the config repo, in --repo or as the value repo"] };
  try {
    parseAddress(values.repo);
    return { values };
  } catch (error) {
    return { problems: [`repo ${messageOf(error)}`] };
  }
}
