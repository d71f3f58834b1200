import type { Scenario } from "./scenario.ts";
import { simulate } from "./simulate.ts";
import { storyOf } from "./story.ts";

const REQUIRED = ["name", "unit", "count", "controlPlane"];
/** Taking anything away shifts every delay, so a smaller scenario gets a few seeds to fail under. */
const SEEDS_TRIED = 3;

/** A control plane needs these. */
const isVital = ({ pools }: Scenario, key: string) => pools[0].controlPlane && ["join", "adopts"].includes(key);

function* smaller(scenario: Scenario): Generator<Scenario> {
  const { pools, apps, steps } = scenario;
  for (const pool of pools.length > 1 && !pools.some(({ follows }) => follows) ? pools : []) {
    const others = steps.filter((step) => !("pool" in step) || step.pool !== pool.name);
    yield { ...scenario, pools: pools.filter((each) => each !== pool), steps: others };
  }
  for (const index of steps.keys()) yield { ...scenario, steps: steps.toSpliced(index, 1) };
  for (const index of apps.keys()) yield { ...scenario, apps: apps.toSpliced(index, 1) };
  for (const key of ["standby", "windows", "maxConcurrentRollouts", "stack", "join", "drift"])
    if (scenario[key] && !isVital(scenario, key) && !(key === "stack" && "upgrades" in scenario))
      yield { ...scenario, [key]: undefined };
  for (const [index, pool] of pools.entries()) {
    const options = Object.keys(pool).filter(
      (key) => !REQUIRED.includes(key) && !isVital(scenario, key) && pool[key] !== undefined,
    );
    const changes = [
      ...options.map((key) => ({ [key]: undefined })),
      ...(pool.count > 1 ? [{ count: pool.count - (pool.controlPlane ? 2 : 1) }] : []),
    ];
    for (const change of changes) yield { ...scenario, pools: pools.with(index, { ...pool, ...change }) };
  }
}

/** A failure's words without its names and numbers, so that shrinking does not slip into another bug. */
function likenessOf({ check, message }: { check: string; message: string }): string {
  return `${check} ${message.replace(/\S*[-\d]\S*/g, "")}`;
}

/** A scenario that fails in the same way, and from which nothing more can be taken. */
export async function shrink(scenario: Scenario, likeness: string): Promise<Scenario> {
  for (const candidate of smaller(scenario)) {
    for (let offset = 0; offset < SEEDS_TRIED; offset++) {
      const reseeded = { ...candidate, seed: candidate.seed + offset };
      const { failure } = await simulate(reseeded);
      if (failure && likenessOf(failure) === likeness) return shrink(reseeded, likeness);
    }
  }
  return scenario;
}

/** What went wrong in a failing scenario: the smallest one like it, and that one's trace. */
export async function explain(scenario: Scenario): Promise<string> {
  const original = (await simulate(scenario)).failure;
  const small = await shrink(scenario, likenessOf(original));
  const world = await simulate(small);
  const [{ failure }, lines] = [world, storyOf(world)];
  const shown = lines.length > 200 ? [...lines.slice(0, 150), "      ...", ...lines.slice(-50)] : lines;
  return [
    `Seed ${scenario.seed} breaks "${original.check}": ${original.message}`,
    `Shrunk, for --scenario: '${JSON.stringify(small)}'`,
    ...shown,
    `"${failure.check}" is broken: ${failure.message}`,
  ].join("\n");
}
