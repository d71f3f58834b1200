import { expect, test } from "vitest";
import { buildAndDestroy } from "./early-variables.ts";
import { useControlPlane } from "./harness.ts";

useControlPlane();

test("inputs reach OpenTofu's module sources and encryption, and no plan sees their file", async () => {
  expect(await buildAndDestroy("opentofu")).toMatch(/^1\./);
});
