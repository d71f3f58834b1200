import type { Accepted } from "../../../api/config/desired.ts";
import type { Module } from "../../../api/config/template.ts";
import { REPOOL_VARIABLE } from "../../../api/names.ts";
import { isSameJson } from "../../../base/json.ts";
import { textsIn } from "../../../base/text.ts";
import { type ChangedVariable, steeringVariable } from "../../../config/template/flow/plan-effects.ts";

// A plan runs the template with the pool's credentials, and nobody has reviewed the request yet. So it runs unapproved
// only if the request chooses neither the code, nor the credentials, nor where they go.

const LARGEST_COUNT = 1000;
const CREDENTIAL_FIELDS = ["env", "secretInputs", "uses", "engine"] as const;

/** A new tag vouches for nothing: whoever made it may have no say over this pool, and a bot may propose it at once. */
function doubtOfCode({ template: was }: Accepted, { template: is }: Accepted): string | undefined {
  if (was.content === is.content) return undefined;
  if (was.repository !== is.repository || was.path !== is.path) return "it names another template";
  // A built-in template's code comes with the controller.
  return is.repository && "it changes the template's code";
}

function changedVariables({ spec: was }: Accepted, { spec: is }: Accepted): ChangedVariable[] {
  const inputs = Object.keys({ ...was.inputs, ...is.inputs }).filter(
    (name) => name in was.inputs !== name in is.inputs || !isSameJson(was.inputs[name], is.inputs[name]),
  );
  const changes = [
    ...inputs.sort().map((name) => ({ path: [name], value: is.inputs[name] as unknown })),
    ...(isSameJson(was.labels, is.labels) ? [] : ["labels", "node_labels"]).map((field) => ({
      path: [REPOOL_VARIABLE, field],
      value: is.labels,
    })),
    ...(isSameJson(was.taints, is.taints) ? [] : [{ path: [REPOOL_VARIABLE, "taints"], value: is.taints }]),
  ];
  return changes.map(({ path, value }) => ({
    path,
    isLarge: textsIn(value).some((text) => Math.abs(Number(text)) > LARGEST_COUNT),
  }));
}

/** Why the engine may not plan this before the request is approved, as a clause. `module` is the one that would run. */
export function whyUntrusted(trusted: Accepted | null, asked: Accepted, module: Module): string | undefined {
  if (!trusted) return "it is new or moved, so the request chooses what it runs with";
  const field = CREDENTIAL_FIELDS.find((name) => !isSameJson(trusted.spec[name], asked.spec[name]));
  if (field) return `it changes spec.${field}`;
  const doubt = doubtOfCode(trusted, asked);
  if (doubt) return doubt;
  const steering = steeringVariable(module, changedVariables(trusted, asked));
  return steering && `var.${steering.path.join(".")} changes, and may reach ${steering.what}`;
}
