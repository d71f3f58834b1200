import { formatProblem } from "../../controller/api/config/manifest.ts";
import { allProblems, readManifests } from "../../controller/config/manifest/read.ts";
import { treeOf } from "../manifest/samples.ts";

export type Files = Record<string, string>;

export const validators = new Map();

/** A manifest, or a patch of one. Its spec is on line 4. */
export function doc(kind: string, name: string, spec: string) {
  return `apiVersion: repool.dev/v1alpha1\nkind: ${kind}\nmetadata: { name: ${name} }\nspec: ${spec}\n`;
}

export function nodePool(name: string, more = "") {
  return doc("NodePool", name, `{ cluster: prod, count: 3, template: { path: pool }${more && `, ${more}`} }`);
}

/** An entry of `patches` that takes two lines before its text. */
export function inline(target: string, patch: string) {
  return `- target: { ${target} }\n  patch: |-\n${patch.trimEnd().replace(/^/gm, "    ")}\n`;
}

export async function readFleet(files, path = ".") {
  const set = await readManifests(treeOf(files), path, undefined, { validators });
  const states = set.pools.map(
    (pool) => `${pool.cluster}/${pool.name} ${pool.kind === "valid" ? pool.spec.count : "invalid"}`,
  );
  return { ...set, states: states.sort(), problems: allProblems(set).map(formatProblem) };
}
