import type { Module } from "../../../api/config/template.ts";
import { obtain } from "../../../base/collections.ts";
import { isFailure } from "../../../base/failure.ts";
import { blocksNamed, configurationOf, type ModuleScope, valuesOf } from "../hcl/configuration.ts";
import type { Expression } from "../hcl/expression.ts";
import type { VariablePath } from "../secret-flow.ts";
import { mayGiveSecret, READS_FILES } from "./providers.ts";
import { everythingIn, type FlowSources, flowFrom, useOf } from "./trace.ts";

// The engine marks only what comes straight from a sensitive value, and masking finds a secret only in the forms that it
// knows. So a value is also hidden if the template's references lead to it from anything that may be a secret.

/** `resource` is an address without keys. Undefined if the module has no such resource. */
export type MayBeSecret = (resource: string, argument: string) => boolean | undefined;

/** As in `"${path.module}/boot.sh"`, which is in git. */
function isOwnFile([term, ...others]: Expression): boolean {
  const [head] = term?.kind === "template" ? term.parts : [];
  const [start] = typeof head === "object" ? head : [];
  return others.length === 0 && start?.kind === "reference" && start.path.join(".") === "path.module";
}

const SOURCES: Omit<FlowSources, "variables"> = {
  isSourceBlock: ([kind = "", type = ""], rest) => mayGiveSecret(kind, type) && !rest.includes("insecure_value"),
  isSourceCall: ({ name, args: [path = []] }) =>
    name === "nonsensitive" || (READS_FILES.test(name) && !isOwnFile(path)),
};

function judge(scope: ModuleScope, steps: string[], argument: string, sources: FlowSources): boolean | undefined {
  const [first = "", name = "", ...rest] = steps;
  if (first === "module") {
    const child = scope.children.get(name);
    return child && judge(child, rest, argument, sources);
  }
  const blocks = blocksNamed(scope, "resource", first, name);
  if (blocks.length === 0) return undefined;
  const nested = blocks
    .flatMap((block) => block.blocks)
    .filter(({ header: [type, label] }) => (type === "dynamic" ? label : type) === argument);
  const given = [...valuesOf(blocks, argument), ...everythingIn(nested)];
  const isGiven = nested.length > 0 || blocks.some((block) => block.attributes.some((each) => each.name === argument));
  if (isGiven) return flowFrom(sources)(useOf(scope, given, blocks));
  return mayGiveSecret("resource", first) || flowFrom(sources)(useOf(scope, everythingIn(blocks)));
}

/** The module should be frozen, so that the modules that it fetches are at hand. */
export function secretArgumentsOf(module: Module, variables: readonly VariablePath[]): MayBeSecret {
  try {
    const [root, known] = [configurationOf(module), new Map<string, boolean | undefined>()];
    return (resource, argument) =>
      obtain(known, `${resource} ${argument}`, () =>
        judge(root, resource.split("."), argument, { ...SOURCES, variables }),
      );
  } catch (error) {
    if (!isFailure(error, "TemplateInvalid")) throw error;
    return () => true;
  }
}
