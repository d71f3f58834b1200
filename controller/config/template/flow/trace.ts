import { obtain } from "../../../base/collections.ts";
import type { Block } from "../hcl/body.ts";
import { attributesIn, blocksNamed, type ModuleScope, valuesOf } from "../hcl/configuration.ts";
import { ANY_KEY, type Expression, type Term, termsIn } from "../hcl/expression.ts";
import type { VariablePath } from "../secret-flow.ts";

// Whether a value may depend on certain sources. Where the text does not tell, it does.

export type FlowSources = {
  /** Of the root module. */
  variables: readonly VariablePath[];
  /** `header` is as in `data`, `vault_secret`, `db`. `rest` is what the reference takes of it. */
  isSourceBlock?(header: readonly string[], rest: readonly string[]): boolean;
  isSourceCall?(call: Extract<Term, { kind: "call" }>): boolean;
};

/** An expression, the whole value of which it is a part, and the blocks that hold that. */
export type Use = { scope: ModuleScope; part: Expression; whole: Expression; blocks: readonly Block[] };

const CONSTANTS = ["path", "terraform", "tofu", "true", "false", "null"];

export function everythingIn(blocks: readonly Block[]): Expression {
  return blocks.flatMap(attributesIn).flatMap(({ value }) => value);
}

export function useOf(scope: ModuleScope, whole: Expression, blocks: readonly Block[] = []): Use {
  return { scope, part: whole, whole, blocks };
}

/** What `each`, `count` and the iterators of dynamic blocks run over. */
function collectionsIn(blocks: readonly Block[]): Expression {
  return blocks.flatMap(attributesIn).flatMap(({ name, value }) => (["for_each", "count"].includes(name) ? value : []));
}

/** Asks about one use after another. Its answers hold until the first yes, since it looks at nothing twice. */
export function flowFrom(sources: FlowSources): (use: Use) => boolean {
  const seen = new Map<ModuleScope, Set<string>>();

  function reaches({ scope, part, whole, blocks }: Use): boolean {
    let hasBoundName = false;
    for (const term of termsIn(part)) {
      if (term.kind === "call" && sources.isSourceCall?.(term)) return true;
      if (term.kind !== "reference" || CONSTANTS.includes(term.path[0] ?? "")) continue;
      if (term.path[0] === "self" && blocks.length > 0 && reaches(useOf(scope, everythingIn(blocks)))) return true;
      const follow = resolve(scope, term.path);
      hasBoundName ||= !follow;
      const [known, key] = [obtain(seen, scope, () => new Set<string>()), term.path.join(".")];
      if (follow && !known.has(key) && known.add(key) && follow()) return true;
    }
    // A name that a loop has bound may stand for anything around it.
    const around = hasBoundName ? [...(part === whole ? [] : whole), ...collectionsIn(blocks)] : [];
    return around.length > 0 && reaches(useOf(scope, around));
  }

  /** Undefined for a name that the module does not declare. */
  function resolve(scope: ModuleScope, path: readonly string[]): (() => boolean) | undefined {
    const [first = "", name = "", ...rest] = path;
    if (first === "var") return () => variable(scope, path.slice(1));
    if (first === "local") return () => reaches(useOf(scope, named(blocksNamed(scope, "locals"), name)));
    if (first === "module") return () => moduleOutput(scope, name, rest);
    const header = first === "data" || first === "ephemeral" ? path.slice(0, 3) : ["resource", first, name];
    const blocks = blocksNamed(scope, ...header);
    if (blocks.length === 0) return undefined;
    // A provider may compute any attribute from any argument.
    return () => sources.isSourceBlock?.(header, rest) === true || reaches(useOf(scope, everythingIn(blocks)));
  }

  function named(blocks: readonly Block[], name: string): Expression {
    return name === ANY_KEY ? everythingIn(blocks) : valuesOf(blocks, name);
  }

  function variable({ caller }: ModuleScope, path: readonly string[]): boolean {
    if (caller) return reaches(useOf(caller.scope, named(caller.blocks, path[0] ?? ANY_KEY), caller.blocks));
    return sources.variables.some((source) =>
      path.every((step, index) => [ANY_KEY, source[index] ?? step].includes(step)),
    );
  }

  function moduleOutput(scope: ModuleScope, name: string, rest: readonly string[]): boolean {
    const [calls, child] = [blocksNamed(scope, "module", name), scope.children.get(name)];
    if (!child) return reaches(useOf(scope, everythingIn(calls)));
    const output = rest[0] === ANY_KEY ? rest[1] : rest[0];
    const one = output === undefined ? [] : blocksNamed(child, "output", output);
    const outputs = one.length > 0 ? one : blocksNamed(child, "output");
    return reaches(useOf(scope, collectionsIn(calls))) || reaches(useOf(child, valuesOf(outputs, "value")));
  }

  return reaches;
}
