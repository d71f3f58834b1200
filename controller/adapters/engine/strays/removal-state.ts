import { randomUUID } from "node:crypto";
import type { Stray } from "../../../api/ports/engine.ts";
import type { Listed } from "./inventory.ts";

export type RemovalState = {
  text: string;
  /** One for each resource in it. */
  targets: string[];
  /** By their addresses in it. */
  strays: Map<string, Stray>;
};

/**
 * A state that holds only these strays. They get names that the template does not have, so the engine evaluates nothing
 * of it but the providers' settings, and neither a key that has gone nor two strays at one address matter. Each
 * resource depends on those listed before it, and so is destroyed before them.
 */
export function removalState(listed: readonly Listed[]): RemovalState {
  const targets: string[] = [];
  const strays = new Map<string, Stray>();
  const kinds = new Map(listed.map(({ kind }) => [kind.block, kind]));
  const resources = [...kinds.values()].map(({ block, type, schemaVersion, provider, module }, position) => {
    // The name is part of the template contract, so that a template can give its strays a provisioner.
    const name = `repool_stray_${position}`;
    const address = [module, type, name].filter(Boolean).join(".");
    const dependencies = [...targets];
    targets.push(address);
    const instances = listed
      .filter(({ kind }) => kind.block === block)
      .map(({ entry }, index) => {
        strays.set(`${address}[${index}]`, entry);
        const attributes = { ...entry.attributes, id: entry.id };
        return { index_key: index, schema_version: schemaVersion, attributes, dependencies };
      });
    return { module, mode: "managed", type, name, provider, instances };
  });
  const state = { version: 4, serial: 1, lineage: randomUUID(), outputs: {}, resources };
  return { text: JSON.stringify(state), targets, strays };
}
