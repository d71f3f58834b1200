import type { ClusterView } from "../../api/cluster/cluster-view.ts";
import type { NodeView } from "../../api/cluster/views.ts";
import { boundsOf, within } from "../../api/config/amount.ts";
import { GENERATION_LABEL, MACHINE_LABEL, POOL_LABEL } from "../../api/names.ts";
import type { Plan } from "../../api/plan.ts";
import { type Generation, isGroup } from "../../api/record/generation.ts";
import { targetOf } from "../../api/record/queries.ts";
import type { AnyRecord, PoolRecord } from "../../api/record/record.ts";
import { type Machine, newUnit } from "../../api/record/unit.ts";
import { groupBy } from "../../base/collections.ts";
import { named } from "../../base/words.ts";
import { machineOf } from "../../policy/cluster/nodes.ts";

// For a reader who may see no Secret, and so no record: git says what each pool runs, and the Nodes say on what.

type Placed = { record: PoolRecord; nodes: NodeView[] };

/** The rules find a generation's Nodes by their labels, so the Nodes get those of the one that git suggests. */
function placedOn(record: PoolRecord, generation: Generation, found: readonly NodeView[]): Placed {
  const { name, spec } = generation;
  const byMachine = groupBy(found, machineOf);
  // A machine's number says which is the newest, which a shrink may take first.
  const inOrder = [...byMachine].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  const nodes = inOrder.flatMap(([, own], index) => {
    const labels = { [GENERATION_LABEL]: name, [MACHINE_LABEL]: `${name}-${index}` };
    return own.map((node) => ({ ...node, labels: { ...node.labels, ...labels } }));
  });
  const size = within(boundsOf(spec), byMachine.size);
  const count = isGroup(generation) ? size : byMachine.size;
  const machines = Array.from({ length: count }, (_, n): Machine => ({ name: `${name}-${n}`, slot: n, ordinal: n }));
  const units = isGroup(generation)
    ? [newUnit(name, machines, "Running", 0)]
    : machines.map((machine) => newUnit(machine.name, [machine], "Running", 0));
  return { record: { ...record, generations: [{ ...generation, size, units, nextMachine: count }] }, nodes };
}

/**
 * The records that git suggests, on the Nodes that carry their pools' labels. It has no view if none does. `unplaced`
 * are the pools that have no Node, while some Node is of no known pool and may be theirs.
 */
export function withoutRecords(
  cluster: string,
  presumed: readonly AnyRecord[],
  view: ClusterView,
  { warnings }: Pick<Plan, "warnings">,
): { records: readonly AnyRecord[]; view?: ClusterView; unplaced?: string[] } {
  const pools = presumed.filter(({ kind, accepted }) => kind === "NodePool" && accepted);
  // A renamed pool's Nodes keep its former name until they are replaced.
  const owners = new Map([
    ...pools.map(({ name, accepted }) => [accepted?.spec.movedFrom?.name ?? name, name] as const),
    ...pools.map(({ name }) => [name, name] as const),
  ]);
  const byPool = groupBy(view.nodes, ({ labels: { [POOL_LABEL]: label } }) => label && (owners.get(label) ?? label));
  const relabelled = new Map<string, NodeView>();
  const [missing, rolling]: [string[], string[]] = [[], []];
  const records = presumed.map((record) => {
    const [generation, found] = [record.kind === "NodePool" && targetOf(record), byPool.get(record.name)];
    if (!generation) return record;
    if (!found && boundsOf(generation.spec).min > 0) missing.push(record.name);
    if (new Set(found?.map(({ labels }) => labels[GENERATION_LABEL])).size > 1) rolling.push(record.name);
    if (!found) return record;
    const placed = placedOn(record as PoolRecord, generation, found);
    for (const node of placed.nodes) relabelled.set(node.name, node);
    return placed.record;
  });
  // Taken at its word, the wrong cluster would show no pod that blocks.
  if (missing.length > 0 && relabelled.size === 0) {
    const why = "it has no Node of any of its pools. Is this the right connection?";
    warnings.push(`The cluster ${cluster} could not be read, so its plan comes from git alone: ${why}`);
    return { records };
  }
  if (missing.length > 0) warnings.push(`${cluster} has no Node of ${named(missing)}.`);
  if (rolling.length > 0)
    warnings.push(`${cluster} has Nodes of two generations of ${named(rolling)}. The plan counts them all.`);
  const strays = [...byPool.keys()].filter((label) => !owners.has(label));
  const unplaced = strays.length > 0 ? pools.map(({ name }) => name).filter((name) => !byPool.has(name)) : [];
  if (unplaced.length > 0)
    warnings.push(`${cluster} has Nodes of ${named(strays)}, which may be former names of ${named(unplaced)}.`);
  const nodes = view.nodes.map((node) => relabelled.get(node.name) ?? node);
  return { records, unplaced, view: { ...view, nodes } };
}
