import type { Position, Problem } from "../../api/config/manifest.ts";
import { didYouMean } from "../../base/suggest.ts";
import { problemAt, quote } from "./problem.ts";
import { hasControlPlaneRole } from "./rules/control-plane.ts";
import { fieldOf, isEmpty, itemsOf, scalarAt, type Value, valueAt } from "./yaml/value.ts";

export type ResourceId =
  { kind: "Cluster"; name: string } | { kind: "NodePool" | "SharedStack"; name: string; cluster: string };

/**
 * Where one manifest names another. `metricsAt` is where a pool asks for its Cluster's Prometheus, and `controlPlaneAt`
 * where it asks to be its control plane.
 */
export type Reference = ResourceId & { at: Position; metricsAt?: Position; controlPlaneAt?: Position };

/** A manifest's own name, if it can be told, and the names that it mentions. */
type Referrer = {
  identity: ResourceId | undefined;
  references?: Reference[];
  lacksPrometheus?: boolean;
  lacksCertificates?: boolean;
};

export function referencesIn(spec: Value | undefined): Reference[] {
  const own = scalarAt(spec, "cluster");
  if (!own) return [];
  const stacks = itemsOf(valueAt(spec, "uses")).flatMap((item): Reference[] =>
    item.kind === "scalar" && !isEmpty(item)
      ? [{ kind: "SharedStack", name: item.text, cluster: own.text, at: item.at }]
      : [],
  );
  const upstreams = itemsOf(valueAt(spec, "rollout", "after")).flatMap((item): Reference[] => {
    const [pool, cluster] = [scalarAt(item, "pool"), scalarAt(item, "cluster")?.text || own.text];
    return pool ? [{ kind: "NodePool", name: pool.text, cluster, at: pool.at }] : [];
  });
  const metrics = fieldOf(valueAt(spec, "rollout", "gates"), "metrics");
  const metricsAt = itemsOf(metrics?.value).length > 0 ? metrics?.at : undefined;
  const controlPlaneAt = hasControlPlaneRole(spec) ? scalarAt(spec, "role")?.at : undefined;
  return [{ kind: "Cluster", name: own.text, at: own.at, metricsAt, controlPlaneAt }, ...stacks, ...upstreams];
}

function scopeOf(identity: ResourceId): string {
  return identity.kind === "Cluster" ? identity.kind : `${identity.kind} ${identity.cluster}`;
}

function titleOf(identity: ResourceId): string {
  return identity.kind === "Cluster" ? identity.name : `${identity.cluster}/${identity.name}`;
}

/** The way from one pool to another along `rollout.after`, if there is one. */
function pathBetween(from: string, to: string, upstreams: ReadonlyMap<string, string[]>): string[] | undefined {
  const cameFrom = new Map<string, string | undefined>([[from, undefined]]);
  for (const pool of cameFrom.keys()) {
    for (const next of upstreams.get(pool) ?? []) if (!cameFrom.has(next)) cameFrom.set(next, pool);
  }
  if (!cameFrom.has(to)) return undefined;
  const path: string[] = [];
  for (let pool: string | undefined = to; pool !== undefined; pool = cameFrom.get(pool)) path.unshift(pool);
  return path;
}

/** Why a pool cannot be that Cluster's control plane; undefined if it can. */
function controlPlaneProblem(cluster: string, resources: readonly Referrer[]): string | undefined {
  if (resources.some(({ identity, lacksCertificates }) => lacksCertificates && identity?.name === cluster))
    return `a control-plane pool needs spec.join.kubeadm, with certificatesSecret, in the Cluster ${quote(cluster)}`;
  const pools = resources.flatMap(({ identity, references = [] }) =>
    identity && references.some(({ name, controlPlaneAt }) => controlPlaneAt && name === cluster) ? identity.name : [],
  );
  if (new Set(pools).size < 2) return undefined;
  return `a Cluster has one etcd, and so one control-plane pool, but ${quote(cluster)} has ${pools.join(" and ")}`;
}

/** Finds names that lead nowhere, gates with no server to ask, and pools that would wait for each other for ever. */
export function referenceChecker(resources: readonly Referrer[]): (resource: Referrer) => Problem[] {
  const names = new Map<string, Set<string>>();
  const upstreams = new Map<string, string[]>();
  const withoutPrometheus = new Set<string>();
  for (const { identity, references = [], lacksPrometheus } of resources) {
    if (!identity) continue;
    if (lacksPrometheus) withoutPrometheus.add(identity.name);
    names.set(scopeOf(identity), (names.get(scopeOf(identity)) ?? new Set()).add(identity.name));
    const pools = references.filter(({ kind }) => kind === "NodePool");
    if (identity.kind === "NodePool") upstreams.set(titleOf(identity), pools.map(titleOf));
  }

  function check(reference: Reference, identity: ResourceId | undefined): string | undefined {
    const known = names.get(scopeOf(reference)) ?? new Set<string>();
    if (!known.has(reference.name)) {
      const hint = didYouMean(reference.name, known) || `; no ${reference.kind} manifest with that name was found`;
      if (reference.kind === "Cluster") return `unknown cluster ${quote(reference.name)}${hint}`;
      const noun = reference.kind === "NodePool" ? "pool" : "stack";
      return `unknown ${noun} ${quote(reference.name)} in cluster ${quote(reference.cluster)}${hint}`;
    }
    const cycle =
      reference.kind === "NodePool" && identity && pathBetween(titleOf(reference), titleOf(identity), upstreams);
    if (!cycle) return undefined;
    const steps = [titleOf(identity), ...cycle.slice(0, 20)].join(" after ");
    return `spec.rollout.after makes a cycle, in which no pool could go first: ${steps}; remove one of these`;
  }

  return ({ identity, references = [] }: Referrer): Problem[] =>
    references.flatMap((reference) => {
      const { name, metricsAt, controlPlaneAt } = reference;
      const unfit = controlPlaneAt && controlPlaneProblem(name, resources);
      if (unfit) return problemAt(controlPlaneAt, unfit);
      if (metricsAt && withoutPrometheus.has(name)) {
        const fix = `give the Cluster ${quote(name)} a spec.prometheus.url`;
        return problemAt(metricsAt, `spec.rollout.gates.metrics has no server to ask; ${fix}`);
      }
      const message = check(reference, identity);
      return message ? problemAt(reference.at, message) : [];
    });
}
