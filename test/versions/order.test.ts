import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../policy/story.ts";
import { KUBERNETES_VERSION } from "../simulator/templates.ts";
import { POOL, STACK, Upgrade } from "./story.ts";

const own = (kubernetes_version: unknown) => ({ ...POOL, inputs: { kubernetes_version } });

/** Takes the pool's own version away, which a merge of inputs cannot. */
const FOLLOWS = own(undefined);

test.each([
  ["1.33.0", "1.33.0"],
  ["1.33.0+k3s1", "1.33.0+k3s1"],
  [1.33, "1.33"],
])("moving %j from a pool's inputs to its Cluster rolls nothing", async (input, version) => {
  const story = new Upgrade();
  await story.push({ web: own(input) });
  const machines = story.machines("web");
  expect(await story.at(version).planOf({ web: FOLLOWS })).toEqual({});
  expect(await story.push({ web: FOLLOWS })).toEqual([]);
  expect([story.machines("web"), story.record("web").accepted.versionFrom]).toEqual([machines, "Cluster"]);
});

test("without the field nothing is checked, and a template that takes no version is left alone", async () => {
  const story = new Upgrade();
  const asked = [];
  story.world.events.on("request", (_, { name }) => name === "readServerVersions" && asked.push(name));
  await story.push({ web: own("1.35.0"), plain: {} });
  expect(story.kubelets("web")).toEqual(["1.35.0", "1.35.0"]);
  expect(await story.at("1.35.0").push({})).toEqual([]);
  await story.pass(HOUR);
  expect([asked, story.record("plain").accepted.spec.inputs]).toEqual([[], {}]);
});

test("a Cluster's manifest that has a typo, or loses its version, does not leave pools to their template's default", async () => {
  const story = new Upgrade().at("1.33.0");
  await story.push({ web: POOL });
  const { accepted } = story.record("web");
  await story.at("1.33.x").push({});
  expect(story.record("web").accepted).toEqual(accepted);
  await story.at(undefined).push({});
  expect(story.says("web")).toMatch(/^Invalid ManifestInvalid: .*no longer has a kubernetesVersion/);
  expect(await story.push({ web: own("1.33.0") })).toEqual(["web is Ready"]);
  expect(story.record("web").accepted.versionFrom).toBeUndefined();
});

test("the stack goes first, then the pools that follow, and a pool with its own version stays", async () => {
  const story = new Upgrade().at("1.33.0");
  await story.push({ "stack.eks": STACK, web: POOL, held: own("1.33.0") });
  const events = await story.at("1.34.0").push({});
  expect(events).toEqual(["stack.eks is Ready", "web begins", "web is Ready"]);
  expect(story.statuses.map(({ message }) => message)).toContain(
    "The control plane goes first. Waiting for the stack eks to run 1.34.0.",
  );
  expect([story.kubelets("web")[0], story.kubelets("held")[0]]).toEqual(["1.34.0", "1.33.0"]);
});

test.each(["machine", "group"])("a pool of unit %s scales and heals while it waits", async (unit) => {
  const story = new Upgrade().at("1.33.0");
  await story.push({ web: { ...POOL, unit, count: 3 } });
  await story.at("1.34.0").push({ web: { count: 4 } });
  const [dead] = story.machines("web");
  story.kill(dead);
  await story.pass(30 * MINUTE);
  expect(story.machines("web")).not.toContain(dead);
  await story.upgradeServers("1.34.0", [0, 1]);
  expect(story.kubelets("web")).toEqual(Array(4).fill("1.33.0"));
  expect(story.says("web")).toMatch(/^Waiting AwaitingControlPlane: .* an API server is at v1.33.0-eks-/);

  await story.upgradeServers("1.34.0", [2]);
  expect(story.kubelets("web")).toEqual(Array(4).fill("1.34.0"));
});

test.each([
  ["1.35.0", "cannot skip a minor version to reach 1.35.0", "Upgrade to 1.34 first"],
  ["1.32.0", "cannot go down to 1.32.0", "Ask for 1.33 again"],
])("%s is refused, and no worker is given it either", async (version, why, remedy) => {
  const story = new Upgrade().at("1.33.0");
  await story.push({ "stack.eks": STACK, web: POOL });
  expect(await story.at(version).push({})).toEqual([]);
  expect(story.says("stack.eks")).toMatch(new RegExp(`^Waiting VersionSkew: .*${why}.*${remedy}`));
  expect([story.status("web").reason, story.world.apiServers.members[0]]).toEqual(["AwaitingControlPlane", "1.33.0"]);
  expect((await story.at("1.33.0").push({})).sort()).toEqual(["stack.eks is Ready", "web is Ready"]);
});

test("a second version that is pushed during an upgrade follows it", async () => {
  const story = new Upgrade().at("1.33.0");
  await story.push({ "stack.eks": STACK, web: POOL });
  const steps = [];
  story.world.events.on("apiServer", (_, version) => steps.push(version));
  story.at("1.34.0").begin({});
  await story.until(() => steps.length > 0);
  await story.at("1.35.0").push({});
  expect(steps).toEqual([...Array(3).fill("1.34.0"), ...Array(3).fill("1.35.0")]);
  expect(story.kubelets("web")).toEqual(["1.35.0", "1.35.0"]);
});

test("a pool with no Node, and a Node in no pool, both keep the control plane back", async () => {
  const story = new Upgrade().at("1.33.0");
  await story.push({ "stack.eks": STACK, idle: { ...own("1.30.0"), count: 0 } });
  story.world.kubernetes.addNode("handmade", {}, [], "1.30.2");
  await story.at("1.34.0").push({ idle: FOLLOWS });
  expect(story.says("stack.eks")).toContain("the Node handmade is at v1.30.2, the pool idle is at 1.30.0");
});

test("a stack catches up with a control plane that its cloud has upgraded twice", async () => {
  const story = new Upgrade().at("1.33.0");
  await story.push({ "stack.eks": STACK, web: POOL });
  await story.upgradeServers("1.35.0");
  expect(await story.at("1.35.0").push({})).toEqual(["stack.eks is Ready", "web begins", "web is Ready"]);
});

test("a stack that imports is not destroyed when its first build fails, nor by the change that follows", async () => {
  const story = new Upgrade().at("1.33.0");
  const main = `variable "range" {}\nvariable "rules" {}\n${KUBERNETES_VERSION}`;
  story.release("imports", 1, { "stack/main.tf": `${main}import {\n  to = a.b\n  id = "prod"\n}\n` });
  const fail = (apply) => Object.assign(apply, { fate: { end: "fails", after: 1 } });
  story.world.events.on("apply", fail);
  await story.push({ "stack.eks": { ...STACK, tag: "imports", inputs: { range: 1, rules: 5 } } });
  expect([story.status("stack.eks").phase, story.world.cloud.all().length]).toEqual(["Failed", 3]);
  story.world.events.off("apply", fail);
  await story.push({ "stack.eks": { tag: "takes", inputs: { range: 2, rules: 5 } } });
  expect(story.status("stack.eks").reason).toBe("DestructiveChange");
  expect(await story.push({ "stack.eks": { inputs: { range: 1, rules: 5 } } })).toEqual(["stack.eks is Ready"]);
});

test("a version is promoted like any other input", async () => {
  const story = new Upgrade("1.34.0").at("1.33.0");
  await story.push({ first: POOL, second: { ...POOL, rollout: { after: [{ pool: "first", for: "1m" }] } } });
  await story.at("1.34.0").push({});
  expect(story.timeOf("second begins") - story.timeOf("first is Ready")).toBeGreaterThanOrEqual(MINUTE);
  expect(story.kubelets("second")).toEqual(["1.34.0", "1.34.0"]);
});
