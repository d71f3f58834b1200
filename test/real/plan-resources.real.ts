import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createRepo } from "../support/git.ts";
import { machinesWith } from "../support/templates.ts";
import { eventually, manifest, startWorld, type World } from "../support/world.ts";
import { startGitea } from "./gitea-server.ts";

const SECRET = "a-key-of-the-cloud-0123456789";
const NETWORK = `
variable "cidr" {}
variable "key" {}
resource "terraform_data" "network" { triggers_replace = var.cidr }
resource "terraform_data" "vpn" { input = { cidr = var.cidr } }
resource "terraform_data" "peer" { input = strrev("\${var.key}\${var.cidr}") }
output "id" { value = terraform_data.network.id }`;

let world: World;
let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  [gitea, world] = await Promise.all([startGitea(), startWorld()]);
});
afterAll(() => Promise.all([world?.stop(), gitea?.stop()]));

test("a reviewer sees the diff, the order and the resources, and unreviewed code waits for an approval", async () => {
  const { api, openRequest } = await gitea.createProject("fleet");
  await gitea.call("owner", "POST", "/user/repos", { name: "templates", default_branch: "main" });
  const templates = await world.forkTemplates("review");
  const publish = (...refs) =>
    world.sandbox.git(templates.repository, "push", gitea.url("owner/templates", "owner"), ...refs);
  await templates.release("v2", { "network/main.tf": NETWORK });
  await publish("v1.0.0", "v2", "HEAD:refs/heads/main");
  await templates.release("unmerged", machinesWith("image", '"from-a-branch"'));
  await publish("unmerged");
  await world.sandbox.git(templates.repository, "checkout", "--detach", "v2");
  await world.sandbox.git(templates.repository, "cherry-pick", "unmerged", "-x");
  await publish("HEAD:refs/heads/main", "HEAD:refs/tags/v3");
  await world.addSecret("cloud", { key: SECRET });

  const repository = gitea.url("owner/templates");
  const pool = (name, tag, image) => ({
    [`${name}.yaml`]: world.pool(name, { template: { repository, path: "pool", tag }, inputs: { image } }),
  });
  const stack = (cidr) => ({
    "net.yaml": manifest("SharedStack", "net", {
      ...{ cluster: "sandbox", template: { repository, path: "network", tag: "v2" }, inputs: { cidr } },
      secretInputs: [{ name: "key", secret: { name: "cloud", key: "key" } }],
    }),
  });
  const repo = createRepo();
  repo.git("remote", "add", "origin", gitea.url("owner/fleet", "author"));
  const cluster = { "cluster.yaml": world.cluster({ maxConcurrentRollouts: 1 }) };
  repo.commit({ ...cluster, ...pool("web", "v2", "one"), ...pool("api", "v2", "one"), ...stack("10.0.0.0/16") });
  repo.git("push", "origin", "main");
  async function open(branch, files) {
    repo.git("checkout", "--detach", "main");
    const head = repo.commit(files);
    repo.git("push", "origin", `HEAD:refs/heads/${branch}`);
    return { head, number: await openRequest(branch, "main") };
  }

  const workDir = join(world.scratch, "work");
  const where = ["--repo", gitea.url("owner/fleet"), "--work-dir", workDir, "--allow-templates", gitea.url("owner")];
  const plans = ["--plan-fail-on", "blocked", "--plan-resources", "approved"];
  const flags = ["--forge", "gitea", "--interval", "2s", "--log-format", "text", ...plans];
  const { output } = world.command(["run", ...where, ...flags], { REPOOL_GIT_TOKEN: gitea.tokens.bot });
  const records = () => Promise.all(["web", "api", "stack.net"].map((name) => world.record(name)));
  await eventually(
    async () => (await records()).every((record) => record?.status?.phase === "Ready" && record.outbox.length === 0),
    () => output.stderr,
  );
  await world.deploy("web", { name: "strict", replicas: 2, budget: { maxUnavailable: 0 } });
  const versions = async () =>
    (await world.items("/api/v1/namespaces/repool-system/secrets", "tfstate=true")).map(({ metadata }) => metadata);
  const before = [await world.stored(), await versions(), await world.machines("web")];

  const bodyOf = async ({ number }) => (await api("owner", "GET", `/issues/${number}/comments`))[0]?.body ?? "";
  async function comment(request, words) {
    const explain = async () => `${words}\n${await bodyOf(request)}\n${output.stderr}`;
    await eventually(async () => words.test(await bodyOf(request)), explain);
    return bodyOf(request);
  }
  const unreviewed = await open("unreviewed", pool("api", "unmerged", "one"));
  const usual = await open("usual", {
    ...pool("web", "v2", "two"),
    ...pool("api", "v3", "one"),
    ...stack("10.1.0.0/16"),
  });
  expect(await comment(unreviewed, /Not planned/)).toMatch(/changes the template.*code.*1 approval/);
  await api("writer", "POST", `/pulls/${unreviewed.number}/reviews`, { event: "APPROVED", commit_id: unreviewed.head });

  expect(await comment(usual, /content\.image: "one" → "two"/)).toMatch(/Not planned.*changes the template.*code/);
  await api("writer", "POST", `/pulls/${usual.number}/reviews`, { event: "APPROVED", commit_id: usual.head });
  const text = await comment(usual, /"one" → "from-a-branch"/);
  expect(text).toMatch(/1\. sandbox\/api, sandbox\/stack\.net\n2\. sandbox\/web/);
  expect(text).toMatch(/^\+ +image += "from-a-branch"$/m);
  for (const image of ["two", "from-a-branch"]) expect(text).toContain(`content.image: "one" → "${image}"`);
  expect(text).toMatch(
    /-\/\+ terraform_data\.network \(replace\)\n +triggers_replace: "10.0.0.0\/16" → "10.1.0.0\/16"/,
  );
  expect(text).toMatch(/terraform_data\.peer \(update\)\n +input: changes \(hidden\)/);
  expect(text + output.stderr).not.toMatch(/0123456789\b|9876543210/);
  const statuses = await api("owner", "GET", `/commits/${usual.head}/statuses?state=failure`);
  expect(statuses[0]).toMatchObject({
    context: "repool/drain/sandbox",
    description: expect.stringContaining("sandbox/web"),
  });

  await comment(unreviewed, /"one" → "from-a-branch"/);
  expect([await world.stored(), await versions(), await world.machines("web")]).toEqual(before);
  expect(await readdir(join(workDir, "engine", "workspaces"))).toEqual([]);
});
