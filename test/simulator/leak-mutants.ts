import type { Mutant } from "./mutants.ts";
import type { Scenario } from "./scenario.ts";
import type { Step } from "./steps.ts";

/** The engine dies once it has made the first machine of a rollout. */
function killed(inventory: boolean, ...more: Step[]): Scenario {
  return {
    seed: 2,
    inventory,
    pools: [{ name: "web", unit: "machine", count: 2 }],
    apps: [{ name: "plain", kind: "Deployment", replicas: 2 }],
    steps: [{ at: 45, do: "roll", pool: "web" }, { at: 45, do: "engine", end: "dies", after: 1 }, ...more],
  };
}

export const LEAK_MUTANTS: Mutant[] = [
  {
    name: "a lost apply is not reported",
    file: "controllers/operation/engine-task.ts",
    find: "lost.creating.length > 0",
    replace: "false",
    scenario: killed(false),
  },
  {
    name: "an apply does not look for what a lost one made",
    file: "controllers/operation/engine-task.ts",
    find: "await recoverPool(context, task, workspace, variables)",
    replace: "{ strays: [] }",
    scenario: killed(true),
  },
  {
    name: "a destroy leaves strays behind",
    file: "controllers/operation/engine-task.ts",
    find: "const listed = mustList ?",
    replace: "const listed = false ?",
  },
  {
    name: "a stray is destroyed before its node is drained",
    file: "controllers/operation/strays/inventory.ts",
    find: "!(await isStillWanted(context, task))",
    replace: "false",
    scenario: killed(true, { at: 45, do: "stallWatch", table: "nodes", seconds: 30 }),
  },
];
