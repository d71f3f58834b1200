import { expect, test } from "vitest";
import { Failure } from "../../controller/base/failure.ts";
import { POOL, STACK, Upgrade } from "./story.ts";

const MANAGED = { "stack.eks": STACK, web: POOL };
const UNMANAGED = { web: POOL };

async function running(fleet: Record<string, object>) {
  const story = new Upgrade().at("1.33.0");
  await story.push(fleet);
  const plan = (version: string, preflight: boolean, changes = {}) =>
    story.plan(story.at(version).edited(changes).files, preflight ? { observe: story.observe } : {});
  return { story, plan };
}

const waitsOf = ({ changes }) => Object.fromEntries(changes.map(({ name, waits }) => [name, waits[0]]));

test.each([false, true])("a skipped version and a downgrade are refused (preflight: %s)", async (preflight) => {
  for (const fleet of [MANAGED, UNMANAGED]) {
    const { plan } = await running(fleet);
    for (const [version, why] of [
      ["1.35.0", "cannot skip a minor version"],
      ["1.32.9", "cannot go down"],
    ]) {
      const { problems } = await plan(version, preflight);
      expect(problems).toMatchObject([{ file: "cluster.yaml", message: expect.stringContaining(why) }]);
    }
  }
});

test.each([false, true])("an upgrade shows its order (preflight: %s)", async (preflight) => {
  const found = await (await running(MANAGED)).plan("1.34.0", preflight);
  expect([found.problems, waitsOf(found)]).toEqual([[], { eks: undefined, web: "the stack eks to run 1.34.0" }]);
  expect(found.warnings).toEqual(preflight ? [] : [expect.stringContaining("A plan with --preflight asks")]);
});

test("only the cluster shows that a kubelet would be newer than someone else's API server", async () => {
  const { story, plan } = await running({ ...UNMANAGED, db: POOL });
  const blind = await plan("1.34.0", false);
  expect([blind.problems, waitsOf(blind).web]).toEqual([[], expect.stringContaining("every API server to run 1.34")]);
  expect((await plan("1.34.0", true)).problems).toMatchObject([{ message: expect.stringContaining("would be newer") }]);
  await story.upgradeServers("1.34.0");
  expect((await plan("1.34.0", true)).problems).toEqual([]);
});

test("once a refused version is merged, the cluster shows that its revert is no downgrade", async () => {
  const { story, plan } = await running(MANAGED);
  await story.at("1.35.0").push({});
  expect((await plan("1.35.0", true, { web: { count: 3 } })).problems).toEqual([]);
  expect((await plan("1.33.0", true)).problems).toEqual([]);
  expect((await plan("1.33.0", false)).problems).toMatchObject([{ message: expect.stringContaining("--preflight") }]);
});

test("a pool that would be left behind is refused, even if the same change upgrades it", async () => {
  const { plan } = await running({ ...MANAGED, old: { ...POOL, inputs: { kubernetes_version: "1.30.0" } } });
  const { problems } = await plan("1.34.0", false, { old: { inputs: { kubernetes_version: "1.31.0" } } });
  expect(problems).toMatchObject([{ message: expect.stringContaining("too far behind: the pool old is at 1.30.0") }]);
});

test("it names each requested API that the new version removes, once, or says why it cannot", async () => {
  const { story, plan } = await running(MANAGED);
  const gone = { apiVersion: "admissionregistration.k8s.io/v1beta1", resource: "policies", removedIn: "1.34" };
  story.deprecatedApis = [gone, { ...gone, resource: "later", removedIn: "1.37" }, gone];
  expect(await plan("1.34.0", true)).toMatchObject({
    problems: [],
    removedApis: [{ cluster: "prod", ...gone }],
    warnings: [expect.stringContaining("policies in admissionregistration.k8s.io/v1beta1, which 1.34 removes")],
  });
  expect((await plan("1.33.1", true)).warnings).toEqual([]);

  const observed = await story.observe();
  observed.servers.readDeprecatedApis = () => Promise.reject(new Failure("ClusterUnavailable", "HTTP 403"));
  const { warnings } = await story.plan(story.at("1.34.0").edited({}).files, { observe: async () => observed });
  expect(warnings).toEqual([expect.stringMatching(/not known whether prod still serves.*\/metrics: HTTP 403/)]);
});
