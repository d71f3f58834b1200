import type { NodeView } from "../../api/cluster/views.ts";
import { GENERATION_LABEL } from "../../api/names.ts";
import { waiting } from "../../api/record/conditions.ts";
import { generationNamed } from "../../api/record/queries.ts";
import type { Reason } from "../../api/status.ts";
import { named } from "../../base/words.ts";
import { isControlPlane } from "../cluster/nodes.ts";
import { TAGS } from "../rules/record-index.ts";
import type { Effects } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";

/** Undefined if what the cluster shows of the pool's nodes is safe to act on. Otherwise the pool stops. */
export function awaitKnownNodes({ record, accepted, context }: Pool): Effects | undefined {
  const { index, records, foreignGenerations } = context;
  const stop = (reason: Reason, message: string): Effects => ({ conditions: [waiting(reason, message, "person")] });
  const namesOf = (nodes: readonly NodeView[]): string => named(nodes.map(({ name }) => name));

  const controlPlane = record.generations.flatMap(({ name }) => index.nodesOfGeneration(name)).filter(isControlPlane);
  if (controlPlane.length > 0 && accepted.spec.role !== "ControlPlane") {
    const why = "A pool of workers never drains or destroys those, because it does not manage etcd membership";
    return stop(
      "ControlPlaneNodes",
      `The pool has control-plane nodes: ${namesOf(controlPlane)}. ${why}. Remove them yourself, and use a pool with role: ControlPlane.`,
    );
  }

  // Another Cluster manifest may have a pool of the same name, and another pool's Node may have been relabelled.
  const isKnown = (generation: string): boolean =>
    generationNamed(record, generation) !== undefined ||
    foreignGenerations.has(generation) ||
    records.tagged(TAGS.owns(generation)).length > 0;
  // A lost or rewound record would otherwise build a second pool beside machines that nobody tracks.
  const unknown = index
    .nodesOfPool(record.name)
    .filter(({ labels }) => GENERATION_LABEL in labels && !isKnown(labels[GENERATION_LABEL] ?? ""));
  if (unknown.length === 0) return undefined;
  const what = "Nodes carry this pool's label, but its record does not know their generation";
  return stop(
    "UnknownNodes",
    `${what}: ${namesOf(unknown)}. Restore the record, or remove those machines and their Nodes.`,
  );
}
