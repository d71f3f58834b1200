import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { buildAndDestroy } from "../engine/early-variables.ts";
import { useControlPlane } from "../engine/harness.ts";
import { condaPrefix } from "./programs.ts";

useControlPlane();

// OpenTofu 1.9 takes no -var-file beside a saved plan, and Terraform 1.15 is the first to evaluate a module's source.
test.each([
  ["opentofu", "olderTofu", "1.9.1"],
  ["terraform", "newerTerraform", "1.15.5"],
] as const)("inputs reach the module sources of %s", async (engine, name, version) => {
  const environment = { PATH: [join(condaPrefix(name), "bin"), "/usr/bin", "/bin"].join(delimiter) };
  expect(await buildAndDestroy(engine, { environment })).toBe(version);
});
