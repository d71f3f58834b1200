import type { Position, Problem } from "../../api/config/manifest.ts";
import { obtain } from "../../base/collections.ts";
import { quote } from "../manifest/problem.ts";
import { MAX_DEPTH, MAX_TOKENS } from "../manifest/yaml/limits.ts";
import { childrenOf, scalarAt, type Value } from "../manifest/yaml/value.ts";
import { Refusal, refuseBuild } from "./refusal.ts";
import { needsQuotes } from "./scalars.ts";

/** How Kustomize knows an object. An absent namespace is `default`. */
export type ObjectId = { group: string; version: string; kind: string; name: string; namespace: string };

/** One of our manifests, or a ConfigMap, which a replacement may copy from. No other object can affect ours. */
export type Item = {
  readonly written: Value;
  readonly isOurs: boolean;
  value: Value;
  id: ObjectId;
  /** Its earlier ids, by which patches still find it. */
  previous: ObjectId[];
  /** What Kustomize would give differently. They hold this manifest and no other. */
  problems: Problem[];
};

/** Far beyond any fleet, but bases that include each other twice over would double the work at each level. */
const MAX_STEPS = 3_000_000;
/** A step is about what it costs to test one selector. */
const STEPS_PER_CHANGE = 5;
const CHARACTERS_PER_STEP = 40;

/** The work that one overlay has cost. */
export class Budget {
  #steps = 0;
  readonly #at: Position;

  constructor(at: Position) {
    this.#at = at;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS)
      refuseBuild(
        this.#at,
        "this kustomization is too much work to build; split it, or give each patch's target a name",
      );
  }

  /** For going through all that a text holds. */
  spendOn(text: string): void {
    this.spend(text.length / CHARACTERS_PER_STEP);
  }

  /** Copies share their parts, so a few of them can make a manifest of any size. */
  weigh(value: Value, at: Position): void {
    let size = 0;
    const visit = (each: Value, depth: number): void => {
      size += 1 + (each.kind === "scalar" ? each.text.length / 8 : 0);
      if (size > MAX_TOKENS || depth > MAX_DEPTH)
        refuseBuild(at, "this makes a manifest too large or too deeply nested");
      for (const child of childrenOf(each)) visit(child, depth + 1);
    };
    visit(value, 0);
    this.spend(size / 20);
  }
}

export function objectIdOf(value: Value): ObjectId {
  const text = (...path: string[]): string => scalarAt(value, ...path)?.text ?? "";
  const apiVersion = text("apiVersion");
  const slash = apiVersion.indexOf("/");
  return {
    group: apiVersion.slice(0, Math.max(0, slash)),
    version: apiVersion.slice(slash + 1),
    kind: text("kind"),
    name: text("metadata", "name"),
    namespace: text("metadata", "namespace") || "default",
  };
}

export function keyOfId({ group, version, kind, name, namespace }: ObjectId): string {
  return [group, version, kind, name, namespace].join("\0");
}

/** The objects of one kustomization, found by name so that a patch for each pool does not take quadratic time. */
export class ResourceList {
  readonly items = new Set<Item>();
  readonly budget: Budget;
  readonly #byName = new Map<string, Set<Item>>();
  readonly #byId = new Map<string, Item>();

  constructor(budget: Budget) {
    this.budget = budget;
  }

  add(item: Item, at: Position): void {
    this.budget.spend(STEPS_PER_CHANGE);
    this.items.add(item);
    this.#index(item, at);
  }

  /** Those that have, or once had, the name. */
  named(name: string): Item[] {
    return [...(this.#byName.get(name) ?? [])].filter((item) => this.items.has(item));
  }

  /**
   * Gives the item what `edit` makes of it, or deletes it if that is nothing. An edit of a ConfigMap is no reason to
   * refuse a build, so its problems count only if a replacement copies from it.
   */
  change(item: Item, at: Position, edit: (value: Value) => Value | undefined): void {
    this.budget.spend(STEPS_PER_CHANGE);
    try {
      this.#set(item, edit(item.value), at);
    } catch (error) {
      if (item.isOurs || !(error instanceof Refusal)) throw error;
      item.problems.push(...error.problems);
    }
  }

  #set(item: Item, value: Value | undefined, at: Position): void {
    this.#byId.delete(keyOfId(item.id));
    if (!value) {
      this.items.delete(item);
      return;
    }
    const id = objectIdOf(value);
    if (id.group !== item.id.group || id.version !== item.id.version || id.kind !== item.id.kind)
      refuseBuild(at, "repool does not let Kustomize change a manifest's apiVersion or kind");
    if (id.name === "") refuseBuild(at, "this leaves a manifest with no metadata.name");
    if (id.name !== item.id.name && needsQuotes(id.name, "1.1"))
      refuseBuild(at, `Kustomize may not keep the name ${quote(id.name)} as text`);
    Object.assign(item, { value, id });
    this.#index(item, at);
  }

  #index(item: Item, at: Position): void {
    for (const { name } of [...item.previous, item.id]) obtain(this.#byName, name, () => new Set()).add(item);
    if (!item.isOurs) return;
    const other = this.#byId.get(keyOfId(item.id))?.written.at;
    if (other) {
      const twice = `this gives a second ${item.id.kind} ${quote(item.id.name)}, after that of ${other.file}:${other.line}`;
      refuseBuild(
        at,
        `${twice}. Kustomize needs the names to differ even between clusters, so give each its own kustomization`,
      );
    }
    this.#byId.set(keyOfId(item.id), item);
  }
}
