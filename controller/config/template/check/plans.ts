import { gunzipSync } from "node:zlib";
import type { Json } from "../../../api/config/spec.generated.ts";
import type { Contract } from "../../../api/config/template.ts";
import { GENERATION_LABEL, INVENTORY_VARIABLE, SENSITIVE_VARIABLES } from "../../../api/names.ts";
import type { PlannedChange, Stray } from "../../../api/ports/engine.ts";
import type { Variables } from "../../../api/record/outputs.ts";
import { Failure } from "../../../base/failure.ts";
import { named } from "../../../base/words.ts";
import { repoolVariable } from "../variables.ts";
import { notSensitive, orOk, problem, type TemplateFinding } from "./files.ts";

/** What a plan from an empty state would create. Values that only an apply can tell are left out. */
export type SamplePlan = {
  resources: { address: string; values: Record<string, Json> }[];
  /** The module's variables that are not sensitive. */
  plainVariables: string[];
  /** The outputs that are not null. */
  outputs: string[];
};

/** What a manifest and its stacks would give the template. */
export type SampleValues = Record<"inputs" | "shared" | "secrets", Record<string, Json>>;

export type SamplePlanner = {
  plan(variables: Variables): Promise<SamplePlan>;
  /** What the inventory lists. Throws if the controller could not use it. */
  list(variables: Variables): Promise<Stray[]>;
  /** What would have to change to get from the one to the other. */
  compare(from: SamplePlan, to: SamplePlan): PlannedChange[];
};

const GENERATION = "check-a1b2c";
const NEXT_GENERATION = "check-d3e4f";
const OWNER = "c4ec0c4ec0c4ec0c4ec0";
const TAINT = { key: "example.com/check", value: "yes", effect: "NoSchedule" } as const;
const SAMPLE_JOIN = {
  endpoint: "https://cluster.invalid:6443",
  token: "sample.0000000000000000",
  ca_cert: "-----BEGIN CERTIFICATE-----\nc2FtcGxl\n-----END CERTIFICATE-----\n",
  ca_cert_hash: `sha256:${"0".repeat(64)}`,
};
const NO_INVENTORY: TemplateFinding = {
  level: "warning",
  message: `it has no ${INVENTORY_VARIABLE}, so after a killed apply a person must look for what that left behind`,
};
const BASE64 = /[A-Za-z0-9+/]{24,}={0,2}/g;
const MAX_UNPACKED_BYTES = 2 ** 20;

/** What a sample generation with these machines is given. */
export function sampleGiven(
  { variables }: Contract,
  values: SampleValues,
  isStack: boolean,
  generation: string = GENERATION,
  numbers: number[] = [0, 1, 2],
): Variables {
  const declares = (name: string): boolean => variables.some((variable) => variable.name === name);
  const owner = declares(INVENTORY_VARIABLE) ? OWNER : undefined;
  const supplied = Object.entries(sampleVariables(generation, isStack ? [] : numbers, values, owner));
  return { ...values.inputs, ...Object.fromEntries(supplied.filter(([name]) => declares(name))) };
}

/** Plans sample generations, and compares the plans. Nothing is ever applied. */
export async function checkPlans(
  contract: Contract,
  values: SampleValues,
  isStack: boolean,
  { plan, list, compare }: SamplePlanner,
): Promise<TemplateFinding[]> {
  const { unit, variables } = contract;
  const hasInventory = variables.some(({ name }) => name === INVENTORY_VARIABLE);
  const given = (generation: string, numbers: number[]): Variables =>
    sampleGiven(contract, values, isStack, generation, numbers);
  const planWith = (generation: string, numbers: number[]): Promise<SamplePlan> => plan(given(generation, numbers));
  const whole = await planWith(GENERATION, [0, 1, 2]);
  const findings = whole.plainVariables.filter((name) => SENSITIVE_VARIABLES.includes(name)).map(notSensitive);
  findings.push(...checkNames(whole, await planWith(NEXT_GENERATION, [0, 1, 2])));
  const listing = (): Promise<Stray[]> => list({ ...given(GENERATION, [0, 1, 2]), [INVENTORY_VARIABLE]: true });
  findings.push(...(hasInventory ? await checkInventory(whole, listing) : [NO_INVENTORY]));
  if (isStack) return findings;

  findings.push(...checkRegistration(whole));
  if (unit === "group") return [...findings, ...checkGrowth(compare(await planWith(GENERATION, [0, 1]), whole))];
  // Drop the first machine, since that also changes the index of every other.
  return [...findings, ...checkDrop(compare(whole, await planWith(GENERATION, [1, 2])), `${GENERATION}-0`)];
}

function sampleVariables(
  generation: string,
  numbers: number[],
  { shared, secrets }: SampleValues,
  owner: string | undefined,
): Variables {
  const machines = numbers.map((slot) => ({ name: `${generation}-${slot}`, slot, ordinal: slot }));
  const repool = repoolVariable({
    cluster: "sample",
    pool: "check",
    generation,
    machines,
    labels: {},
    taints: [TAINT],
    shared,
    owner,
  });
  return { repool, repool_join: SAMPLE_JOIN, repool_secrets: secrets, [INVENTORY_VARIABLE]: false };
}

/** Nothing has ever been made for the sample's owner, so whatever is listed belongs to someone else. */
async function checkInventory(whole: SamplePlan, listing: () => Promise<Stray[]>): Promise<TemplateFinding[]> {
  const faults: string[] = [];
  if (whole.outputs.includes(INVENTORY_VARIABLE)) {
    faults.push(`the output "${INVENTORY_VARIABLE}" must be null while var.${INVENTORY_VARIABLE} is false`);
  }
  if (!JSON.stringify(whole.resources).includes(OWNER)) {
    faults.push("repool.owner shows nowhere in the plan. Tag each resource with it, or the inventory finds nothing");
  }
  try {
    const foreign = (await listing()).map(({ id }) => id);
    if (foreign.length > 0) {
      faults.push(
        `the inventory lists ${named(foreign)} for an owner that has nothing. repool would destroy what it lists, so filter by repool.owner`,
      );
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    faults.push(error.message);
  }
  return orOk(faults.map(problem), "the inventory can be read, and lists nothing of another owner's");
}

function checkDrop(changes: readonly PlannedChange[], dropped: string): TemplateFinding[] {
  const others = changes.filter(({ keys }) => !keys.includes(dropped));
  if (changes.length > 0 && others.length === 0) {
    return [{ level: "ok", message: "unit: machine holds: dropping one name touches only that machine" }];
  }
  const effect = changes.length === 0 ? "change nothing" : named(others.map(describe));
  const remedy = "Key each machine's resources by its name, and let nothing depend on the size or on other machines";
  return [problem(`unit: machine does not hold: dropping ${dropped} would ${effect}. ${remedy}`)];
}

function checkGrowth(changes: readonly PlannedChange[]): TemplateFinding[] {
  if (changes.length === 0) return [problem("it plans the same for 2 nodes as for 3. Use repool.size")];
  const raisesNumbers = ({ action, attributes }: PlannedChange): boolean =>
    action === "update" &&
    attributes.every(
      ({ before, after }) => before !== undefined && after !== undefined && after > before && after >= 3,
    );
  const unsafe = changes.filter((change) => change.action !== "create" && !raisesNumbers(change));
  if (unsafe.length === 0) return [{ level: "ok", message: "growing only adds resources or raises sizes" }];
  const message = `growing would ${named(unsafe.map(describe))}, so repool will roll the pool instead of resizing it`;
  return [{ level: "warning", message }];
}

/** Only a warning: many names need be unique only within a parent, which may be the generation's own. */
function checkNames(one: SamplePlan, next: SamplePlan): TemplateFinding[] {
  const clashes = one.resources.filter(
    ({ address, values: { name } }) =>
      typeof name === "string" &&
      next.resources.some((other) => other.address === address && other.values.name === name),
  );
  if (clashes.length === 0) return [{ level: "ok", message: "no resource has the same name in two generations" }];
  const addresses = named(clashes.map(({ address }) => address));
  const message = `two generations would give the same name to ${addresses}. If it must be unique, put repool.name in it`;
  return [{ level: "warning", message }];
}

/** Only a warning: a provider may hash user data, or know it only at apply. */
function checkRegistration({ resources }: SamplePlan): TemplateFinding[] {
  const json = JSON.stringify(resources);
  const text = [json, ...(json.match(BASE64) ?? []).map(decode)].join("\n");
  const unseen = Object.entries({ labels: GENERATION_LABEL, taints: TAINT.key }).filter(
    ([, key]) => !text.includes(key),
  );
  const warnings = unseen.map(([field]): TemplateFinding => {
    return { level: "warning", message: `repool.${field} shows nowhere in the plan. Each kubelet must be given them` };
  });
  return orOk(warnings, "repool.labels and repool.taints show in the plan");
}

function decode(base64: string): string {
  const bytes = Buffer.from(base64, "base64");
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
  } catch {
    return bytes.toString();
  }
}

/** "change", since only the provider knows whether that means an update or a replacement. */
function describe({ action, address, attributes }: PlannedChange): string {
  return action === "update"
    ? `change ${address} (${named(attributes.map(({ path }) => path))})`
    : `${action} ${address}`;
}
