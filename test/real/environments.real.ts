import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { startWorld, type World } from "../support/world.ts";

const ENVIRONMENTS = ["dev", "staging", "prod"];
const POOLS = ["web", "api", "batch", "database"];
const [OLD, NEW] = ["ami-0123456789abcdef0", "ami-0fedcba9876543210"];

let world: World;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world?.stop());

/** Puts an environment of the example on the sandbox, with one machine a pool and no waits. Its order stays as it is. */
function onSandbox(environment: string) {
  const { templatesRepo, machinesDir } = world.sandbox;
  const patch = (kind: string, operations: object[]) => ({ target: { kind }, patch: JSON.stringify(operations) });
  const set = (path: string, value: unknown) => ({ op: "add", path: `/spec${path}`, value });
  const noStack = {
    apiVersion: "repool.dev/v1alpha1",
    kind: "SharedStack",
    metadata: { name: "network" },
    $patch: "delete",
  };
  return stringify({
    resources: [`../../fleet/${environment}`],
    patches: [
      { patch: JSON.stringify(noStack) },
      patch("Cluster", [set("", { connection: { context: "sandbox" }, maxConcurrentRollouts: 4 })]),
      patch("NodePool", [
        set("/template", { repository: templatesRepo, path: "pool", tag: "v1.0.0" }),
        { op: "move", from: "/spec/inputs/ami", path: "/spec/inputs/image" },
        set("/inputs/machines_dir", machinesDir),
        set("/count", 1),
        set("/uses", []),
        set("/rollout/canary", false),
        set("/rollout/gates", {}),
        ...["minReady", "loadBalancerDelay", "deregistrationDelay", "soak"].map((wait) =>
          set(`/rollout/${wait}`, "0s"),
        ),
        ...(environment === "dev" ? [] : [set("/rollout/after/0/for", "0s")]),
        set("/labels", { environment }),
      ]),
    ],
  });
}

async function images() {
  const inEnvironment = async (name: string) =>
    (await world.items("/api/v1/nodes", `environment=${name}`)).map(({ status }) => status.nodeInfo.osImage);
  return Promise.all(ENVIRONMENTS.map(inEnvironment));
}

test("one line in the base of examples/fleet takes an image through dev, staging and prod, in that order", async () => {
  const files: Record<string, string | null> = { "cluster.yaml": null };
  for (const [path, file] of await readDirectoryTree(fileURLToPath(new URL("../../examples/fleet", import.meta.url))))
    files[`fleet/${path}`] = Buffer.from(await file.read()).toString();
  for (const name of ENVIRONMENTS) files[`sandbox/${name}/kustomization.yaml`] = onSandbox(name);
  const running = (...wanted: string[]) => wanted.map((image) => POOLS.map(() => image));
  const waitingFor = async (environment: string, upstream: string) => {
    for (const pool of POOLS) {
      const status = await world.status(`clusters/${environment}/pools/${pool}.yaml`);
      expect(status).toMatchObject({
        reason: "AwaitingPromotion",
        message: expect.stringContaining(`${upstream}/${pool}`),
      });
    }
  };
  await world.push(files);
  expect((await world.runOnce()).code).toBe(0);
  expect(await images()).toEqual(running(OLD, OLD, OLD));

  await world.push({ "fleet/base/kustomization.yaml": files["fleet/base/kustomization.yaml"].replace(OLD, NEW) });
  // The later environments get their chance first, each time.
  await world.runOnce(["--cluster", "staging", "--cluster", "prod"]);
  await waitingFor("staging", "dev");
  expect(await images()).toEqual(running(OLD, OLD, OLD));

  expect((await world.runOnce(["--cluster", "dev"])).code).toBe(0);
  await world.runOnce(["--cluster", "prod"]);
  await waitingFor("prod", "staging");
  expect(await images()).toEqual(running(NEW, OLD, OLD));

  expect((await world.runOnce()).code).toBe(0);
  expect(await images()).toEqual(running(NEW, NEW, NEW));
});
