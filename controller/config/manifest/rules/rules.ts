import type { Problem } from "../../../api/config/manifest.ts";
import { backendRefusal, variableRefusal } from "../../../api/config/refusals.ts";
import { CONTROL_PLANE_LABELS, DATA_ANNOTATION, RESERVED_VARIABLES } from "../../../api/names.ts";
import { parseDuration } from "../../../base/time.ts";
import { problemAt, quote } from "../problem.ts";
import type { Kind } from "../schemas.generated.ts";
import { fieldOf, fieldsOf, itemsOf, scalarAt, type Value, valueAt } from "../yaml/value.ts";
import { fitsRole, hasControlPlaneRole } from "./control-plane.ts";
import { duplicates, namesIn } from "./duplicates.ts";
import { checkGates } from "./gates.ts";
import { checkMetricGates, checkPrometheus } from "./metrics.ts";
import {
  canaryFits,
  engineRange,
  oneSize,
  outlivesJoin,
  roomToRoll,
  schedules,
  selectsSomething,
} from "./size-and-timing.ts";
import { checkTemplate } from "./template.ts";

type SpecRule = (spec: Value | undefined) => Problem[];

const MAX_ANNOTATIONS_KIB = 256;

const TEMPLATE_RULES: SpecRule[] = [
  (spec): Problem[] => checkTemplate(valueAt(spec, "template")),
  distinctInputs,
  distinctEnv,
  allowedEnv,
  oneEnvSource,
  engineRange,
];

/** What a schema cannot say, or not in words that help. They run on any spec, so that all problems show at once. */
export const SPEC_RULES: Readonly<Record<Kind, SpecRule[]>> = {
  Cluster: [oneConnection, restoresAnother, usableBackend, schedules, checkPrometheus],
  SharedStack: TEMPLATE_RULES,
  NodePool: [
    ...TEMPLATE_RULES,
    oneSize,
    roomToRoll,
    canaryFits,
    outlivesJoin,
    selectsSomething,
    distinctTaints,
    distinctConditions,
    noKeysOfOurs,
    noControlPlane,
    fitsRole,
    annotationsFit,
    moreThanZero("joinTimeout", "no node could join in time"),
    moreThanZero("healthTimeout", "no moved workload could become Ready in time"),
    (spec): Problem[] => checkGates(valueAt(spec, "rollout", "gates")),
    checkMetricGates,
  ],
};

function oneConnection(spec: Value | undefined): Problem[] {
  const connection = valueAt(spec, "connection");
  const secret = fieldOf(connection, "secret");
  if (!secret || !fieldOf(connection, "context")) return [];
  return [problemAt(secret.at, "spec.connection has both context and secret; give only one")];
}

function restoresAnother(spec: Value | undefined): Problem[] {
  const from = scalarAt(spec, "restoreFrom");
  if (!from) return [];
  if (!fieldOf(spec, "uid")) return [problemAt(from.at, "spec.restoreFrom needs spec.uid, the UID of the new cluster")];
  const message = "spec.restoreFrom is the same as spec.uid. A cluster is restored from its own backup without it";
  return scalarAt(spec, "uid")?.text === from.text ? [problemAt(from.at, message)] : [];
}

function usableBackend(spec: Value | undefined): Problem[] {
  const backend = scalarAt(spec, "state", "backend");
  const refusal = backend && backendRefusal(backend.text);
  return refusal ? [problemAt(backend.at, refusal)] : [];
}

function distinctInputs(spec: Value | undefined): Problem[] {
  const inputs = [...fieldsOf(valueAt(spec, "inputs")), ...namesIn(spec, "secretInputs", "name")];
  const reserved = inputs
    .filter(({ key }) => RESERVED_VARIABLES.includes(key))
    .map(({ key, at }) => problemAt(at, `the input ${quote(key)} is reserved: repool sets that variable itself`));
  return [...reserved, ...duplicates(inputs, "input")];
}

function distinctEnv(spec: Value | undefined): Problem[] {
  return duplicates(namesIn(spec, "env", "name"), "environment variable");
}

function allowedEnv(spec: Value | undefined): Problem[] {
  return namesIn(spec, "env", "name").flatMap(({ key, at }) => {
    // The schema reports an invalid name. It is not quoted here, since it may hold the secret itself.
    const refusal = /^\w{1,100}$/.test(key) && variableRefusal(key);
    return refusal ? [problemAt(at, refusal)] : [];
  });
}

function oneEnvSource(spec: Value | undefined): Problem[] {
  return itemsOf(valueAt(spec, "env")).flatMap((entry, index) => {
    const sources = ["secret", "value", "file"].filter((key) => fieldOf(entry, key));
    if (fieldOf(entry, "inherit") && scalarAt(entry, "inherit")?.value !== false) sources.push("inherit");
    if (entry.kind !== "map" || sources.length === 1) return [];
    const rule = 'needs exactly one of secret, value, file and "inherit: true"';
    return [problemAt(entry.at, `spec.env[${index}] ${rule}, but has ${sources.join(" and ") || "none"}`)];
  });
}

function distinctTaints(spec: Value | undefined): Problem[] {
  const taints = itemsOf(valueAt(spec, "taints")).flatMap((taint) => {
    const [key, effect] = [scalarAt(taint, "key"), scalarAt(taint, "effect")];
    return key && effect ? [{ key: `${key.text}:${effect.text}`, at: taint.at }] : [];
  });
  return duplicates(taints, "taint");
}

function distinctConditions(spec: Value | undefined): Problem[] {
  return duplicates(namesIn(valueAt(spec, "healing", "interruptions"), "conditions", "type"), "condition");
}

function noKeysOfOurs(spec: Value | undefined): Problem[] {
  const annotations = fieldsOf(valueAt(spec, "annotations")).filter(({ key }) => key !== DATA_ANNOTATION);
  return [...fieldsOf(valueAt(spec, "labels")), ...annotations, ...namesIn(spec, "taints", "key")]
    .filter(({ key }) => /^([^/]*\.)?repool\.dev\//.test(key))
    .map(({ key, at }) => problemAt(at, `the key ${quote(key)} is reserved: only repool sets keys in repool.dev/`));
}

function noControlPlane(spec: Value | undefined): Problem[] {
  if (hasControlPlaneRole(spec)) return [];
  const reason = "a pool of workers does not manage etcd membership. For control-plane nodes, set role: ControlPlane";
  return fieldsOf(valueAt(spec, "labels"))
    .filter(({ key }) => CONTROL_PLANE_LABELS.includes(key))
    .map(({ key, at }) => problemAt(at, `the label ${quote(key)} is refused: ${reason}`));
}

function annotationsFit(spec: Value | undefined): Problem[] {
  const annotations = fieldOf(spec, "annotations");
  const text = fieldsOf(annotations?.value).map(({ key, value }) => key + (scalarAt(value)?.text ?? ""));
  if (!annotations || Buffer.byteLength(text.join("")) <= MAX_ANNOTATIONS_KIB * 1024) return [];
  return [problemAt(annotations.at, `spec.annotations is over the ${MAX_ANNOTATIONS_KIB} KiB that Kubernetes allows`)];
}

function moreThanZero(field: string, consequence: string): SpecRule {
  return (spec): Problem[] => {
    const timeout = scalarAt(spec, "rollout", field);
    // Parsing takes quadratic time on a long run of digits, which the schema refuses anyway.
    if (!timeout || parseDuration(timeout.text.slice(0, 64)) !== 0) return [];
    return [problemAt(timeout.at, `spec.rollout.${field} must be more than zero, or ${consequence}`)];
  };
}
