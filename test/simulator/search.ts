import { generateControlPlane } from "./control-plane.ts";
import { largeRollout } from "./large-rollouts.ts";
import { generate, type Scenario } from "./scenario.ts";
import { explain } from "./shrink.ts";
import { simulate } from "./simulate.ts";
import { generateControlPlaneUpgrade, generateUpgrade } from "./upgrades.ts";

export {
  explain,
  generate,
  generateControlPlane,
  generateControlPlaneUpgrade,
  generateUpgrade,
  largeRollout,
  simulate,
};

export type Finding = { scenario: Scenario; check: string; message: string };

/** Yields the result of `first` and of each seed in turn: undefined if every check held. */
export async function* search(
  from: number,
  count: number,
  first?: Scenario,
  scenarioOf = generate,
): AsyncGenerator<Finding | undefined> {
  for (let seed = first ? from - 1 : from; seed < from + count; seed++) {
    const scenario = seed < from ? first : scenarioOf(seed);
    const { failure } = await simulate(scenario);
    yield failure && { scenario, ...failure };
  }
}
