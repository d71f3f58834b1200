import type { Accepted } from "../../../api/config/desired.ts";
import type { CommitId, Module } from "../../../api/config/template.ts";
import { REPOOL_VARIABLE } from "../../../api/names.ts";
import type { Repositories } from "../../../api/ports/git.ts";
import { isSameJson } from "../../../base/json.ts";
import { textsIn } from "../../../base/text.ts";
import { type ChangedVariable, steeringVariable } from "../../../config/template/flow/plan-effects.ts";

// A plan runs the template with the pool's credentials, and nobody has reviewed the request yet. So it runs unapproved
// only if the request chooses neither the code, nor the credentials, nor where they go.

export type TrustRules = {
  repositories: Repositories;
  /** Under review rules, being able to push somewhere vouches for nothing. */
  reviewed: boolean;
  config: { url: string; branch: string };
};

const MOST_COMMITS_BACK = 200;
const LARGEST_COUNT = 1000;
const CREDENTIAL_FIELDS = ["env", "secretInputs", "uses", "engine"] as const;

/** Tags are seldom protected, and a merge can bring in commits that were undone again. The branch's own line has neither. */
async function isReleased({ template }: Accepted, since: CommitId | undefined, rules: TrustRules): Promise<boolean> {
  if (!template.repository || !template.commit) return false;
  const repository = rules.repositories.open(template.repository);
  const refs = await repository.listRefs();
  const branch = repository.url === rules.config.url ? rules.config.branch : refs.head;
  let commit = branch === undefined ? undefined : refs.branches.get(branch);
  if (!commit || refs.tags.get(template.ref) !== template.commit) return false;
  // The history must be fetched before a commit's parents can be read.
  await repository.readHistory(commit, refs);
  for (let steps = 0; commit && commit !== since && steps < MOST_COMMITS_BACK; steps++) {
    if (commit === template.commit) return true;
    [commit] = (await repository.readCommit(commit)).parents;
  }
  return false;
}

async function doubtOfCode(trusted: Accepted, asked: Accepted, rules: TrustRules): Promise<string | undefined> {
  const [was, is] = [trusted.template, asked.template];
  if (was.content === is.content) return undefined;
  if (was.repository !== is.repository || was.path !== is.path) return "it names another template";
  if (!is.repository) return undefined;
  if (rules.reviewed) return "it changes the template's code, which the review rules guard";
  if (trusted.spec.template.commit) return "it changes the code of a template that is pinned to a commit";
  if (await isReleased(asked, was.commit, rules)) return undefined;
  return "the template's new code is not a later tag on its repository's default branch";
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
export async function whyUntrusted(
  trusted: Accepted | null,
  asked: Accepted,
  module: Module,
  rules: TrustRules,
): Promise<string | undefined> {
  if (!trusted) return "it is new, so the request chooses its template and its credentials";
  const field = CREDENTIAL_FIELDS.find((name) => !isSameJson(trusted.spec[name], asked.spec[name]));
  if (field) return `it changes spec.${field}`;
  const doubt = await doubtOfCode(trusted, asked, rules);
  if (doubt) return doubt;
  const steering = steeringVariable(module, changedVariables(trusted, asked));
  return steering && `var.${steering.path.join(".")} changes, and may reach ${steering.what}`;
}
