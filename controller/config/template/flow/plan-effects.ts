import posix from "node:path/posix";
import type { Module } from "../../../api/config/template.ts";
import { isFailure } from "../../../base/failure.ts";
import { type Attribute, type Block, bodyOf } from "../hcl/body.ts";
import { attributesIn, configurationOf, type ModuleScope } from "../hcl/configuration.ts";
import { CONFIGURATION_FILE } from "../hcl/declarations.ts";
import { termsIn } from "../hcl/expression.ts";
import type { VariablePath } from "../secret-flow.ts";
import { isInertInPlan, READS_FILES } from "./providers.ts";
import { flowFrom, type Use, useOf } from "./trace.ts";

// A plan runs with the pool's credentials, and a value can steer it: as a provider's endpoint, as the address or the
// program of a data source, or as the path of a file that is read.

/** `isCount` if it only says how many instances there are. */
type Sink = { use: Use; what: string; isCount?: boolean };

/** `isLarge` if it holds a number that, as a `count`, could use up the engine's memory. */
export type ChangedVariable = { path: VariablePath; isLarge: boolean };

const HOLD_VALUES = ["locals", "output", "variable"];
const CHOOSE_CODE = ["source", "version"];
const FILE_CALL = /\b(file\w*|templatefile|templatestring)\s*\(|\bprovider::/;

function isInert(scope: ModuleScope, { header: [kind = "", label = ""] }: Block, { name }: Attribute): boolean {
  if (kind === "module") return scope.children.has(label) && !CHOOSE_CODE.includes(name);
  return HOLD_VALUES.includes(kind) || isInertInPlan(kind, label);
}

function sinksOf(scope: ModuleScope, block: Block, attribute: Attribute, templatesRead: boolean): Sink[] {
  const { name, value, file, line } = attribute;
  const [kind = "", label] = block.header;
  const at = `at ${file}${line ? `:${line}` : ""}`;
  // The other locals of a block have nothing to do with this one.
  const use = useOf(scope, value, kind === "locals" ? [] : [block]);
  const terms = termsIn(value);
  const calls = terms.flatMap((term): Sink[] => {
    if (term.kind !== "call" || !(READS_FILES.test(term.name) || term.name === "templatestring")) return [];
    const args = term.name === "templatefile" && !templatesRead ? term.args.slice(0, 1) : term.args;
    return [{ use: { ...use, part: args.flat() }, what: `${term.name}() ${at}` }];
  });
  if (terms.some((term) => term.kind === "reference" && term.path.join() === "provider"))
    calls.push({ use, what: `a provider's function ${at}` });
  const what = `${kind}${label ? ` "${label}"` : ""} ${at}`;
  if (name === "count" && block.attributes.includes(attribute) && ["resource", "data", "module"].includes(kind))
    return [...calls, { use, what: `the count of ${what}`, isCount: true }];
  return isInert(scope, block, attribute) ? calls : [...calls, { use, what }];
}

function sinksIn(scope: ModuleScope, templatesRead: boolean): Sink[] {
  return [
    ...scope.blocks.flatMap((block) =>
      attributesIn(block).flatMap((each) => sinksOf(scope, block, each, templatesRead)),
    ),
    ...[...scope.children.values()].flatMap((child) => sinksIn(child, templatesRead)),
  ];
}

/** The first of these variables that can steer a plan, and where. Undefined if all of them are mere data in it. */
export function steeringVariable(
  module: Module,
  changed: readonly ChangedVariable[],
): { path: VariablePath; what: string } | undefined {
  const [first] = changed;
  if (!first) return undefined;
  try {
    const isConfiguration = (path: string): boolean => CONFIGURATION_FILE.test(posix.basename(path));
    // In JSON, blocks such as `import` and `check` look like attributes, and would be overlooked.
    const opaque = module.files.find(
      (file) => isConfiguration(file.path) && bodyOf(file).attributes.some(({ name }) => name !== "terraform"),
    );
    if (opaque) return { path: first.path, what: `${opaque.path}, which repool cannot follow` };
    // A template file can call functions too, on the values that it is given.
    const templatesRead = module.files.some(({ path, content }) => {
      const text = isConfiguration(path) || path.endsWith(".md") ? "" : Buffer.from(content).toString();
      return /[$%]\{/.test(text) && FILE_CALL.test(text);
    });
    const sinks = sinksIn(configurationOf(module), templatesRead);
    for (const { path, isLarge } of changed) {
      const reaches = flowFrom({ variables: [path] });
      const sink = sinks.find(({ use, isCount }) => (isLarge || !isCount) && reaches(use));
      if (sink) return { path, what: sink.what };
    }
    return undefined;
  } catch (error) {
    if (!isFailure(error, "TemplateInvalid")) throw error;
    return { path: first.path, what: "a file that repool cannot parse" };
  }
}
