// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are HCL's
import { randomBytes, randomInt } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { acceptController, RUN_PORT } from "../../controller/adapters/engine/job/connection.ts";
import { createJobPreviews } from "../../controller/adapters/engine/job/job-preview.ts";
import { serveRun } from "../../controller/adapters/engine/job/serve.ts";
import { ENGINE_LIMITS } from "../../controller/adapters/engine/limits.ts";
import { createPreviewEngine } from "../../controller/adapters/engine/preview.ts";
import { systemClock } from "../../controller/adapters/os/clock.ts";
import { createRedactor } from "../../controller/adapters/os/redaction.ts";
import { defaultBackend } from "../../controller/api/ports/engine.ts";
import { readJobSettings } from "../../controller/cli/run/engine.ts";
import { resolveSpec } from "../../controller/config/template/accept.ts";
import { ForgeLoop } from "../../controller/controllers/forge/loop.ts";
import { createWorkers } from "../../controller/controllers/runtime/workers.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { settledRecord } from "../../controller/policy/preview/forecast.ts";
import { inPlan } from "../../controller/policy/preview/resources.ts";
import { renderResources } from "../../controller/render/plan/resources.ts";
import { createScene } from "../forge/scene.ts";
import { testRepositories } from "../git/server.ts";
import { scratchDirectory } from "../support/git.ts";
import { testPrograms } from "../support/programs.ts";
import { treeOf } from "../template/samples.ts";
import { manifest } from "./stage.ts";

// The engines are real. The forge and the cluster are stand-ins; test/real/plan-resources.real.ts has the real ones.

const SECRET = randomBytes(12).toString("hex");
const MAIN = `
variable "repool" {}
variable "image" {}
variable "key" {}
variable "script" { default = null }
resource "terraform_data" "machine" {
  for_each         = toset(var.repool.machines)
  input            = jsonencode({ name = each.key, image = var.image, size = "small" })
  triggers_replace = strrev("\${var.key}\${var.image}")
}
locals { boot = var.script == null ? "" : file(var.script) }
variable "pin" {}
resource "terraform_data" "login" { input = "\${var.pin}\${var.image}" }`;
const STACK = `
variable "cidr" {}
resource "terraform_data" "network" { triggers_replace = var.cidr }
resource "terraform_data" "rules" { input = { from = var.cidr, pin = sensitive(var.cidr), ports = [22, length(var.cidr)] } }
output "id" { value = terraform_data.network.id }`;
const stateOf = (cidr) => {
  const attributes = { id: "1", input: null, output: null, triggers_replace: { type: "string", value: cidr } };
  const provider = 'provider["terraform.io/builtin/terraform"]';
  const resource = { mode: "managed", type: "terraform_data", name: "network", provider, instances: [{ attributes }] };
  return JSON.stringify({ version: 4, terraform_version: "1.5.0", serial: 1, lineage: "a", resources: [resource] });
};
const log = { debug() {}, info() {}, warn() {}, error() {} };
const NO_VIEW = Object.fromEntries(
  "nodes pods budgets workloads daemonSets volumes attachments services gateJobs published"
    .split(" ")
    .map((kind) => [kind, []]),
);

let programs: Awaited<ReturnType<typeof testPrograms>>;
beforeAll(async () => {
  programs = await testPrograms();
});

const stackRequest = (engine, more) => ({
  ...{ engine, generation: "net-abcde", kubeconfig: "", env: {}, variables: { cidr: "10.1.0.0/16" } },
  module: { root: ".", files: [{ path: "main.tf", executable: false, content: Buffer.from(STACK) }] },
  signal: new AbortController().signal,
  ...more,
});

test("a request's resources are planned once, with no secret, and one that could steer the plan waits for an approval", async () => {
  const { host, repo, propose, amend } = await createScene();
  const web = (inputs) => ({
    "web.yaml": manifest("NodePool", "web", {
      ...{ cluster: "prod", count: 3, template: { path: "pool" }, inputs },
      env: [{ name: "TF_VAR_pin", value: "4711" }],
      secretInputs: [{ name: "key", secret: { name: "cloud", key: "key" } }],
    }),
  });
  repo.commit({ ...web({ image: "one" }), "db.yaml": null });
  const source = {
    repo: repo.path,
    path: ".",
    release: "1.0.0",
    builtIn: async () => treeOf({ "pool/main.tf": MAIN }),
  };
  const sync = createSync({ ...source, repositories: testRepositories() });
  const desired = await sync.poll();
  const settled = settledRecord("prod", "web", resolveSpec("web", "prod", desired, null).accepted);
  const record = JSON.parse(JSON.stringify(settled).replaceAll("presumed web", "web-abcde"));
  const snapshot = {
    module: desired.pools[0].template.module,
    variables: { image: "one", key: "revoked" },
    secretNames: ["key"],
  };
  const cluster = { store: { readSnapshot: async () => snapshot }, readSecret: async () => SECRET };
  const observed = { view: NO_VIEW, records: [{ kind: "readable", pool: "web", record }], cluster };

  const workDir = scratchDirectory();
  const previewEngine = vi.fn(
    createPreviewEngine({ workDir, environment: programs.env, redactor: host.redactor, log }),
  );
  const clock = { now: host.clock.now, sleep: (ms, signal) => systemClock.sleep(ms <= 1000 ? 10 : ms, signal) };
  const isPlanned = ({ head }) => host.statuses.some(({ sha }) => sha === head);
  function controller(rules = {}) {
    const shared = { redactor: host.redactor, clock, log };
    const engine = { ...shared, previewEngine, withWorker: createWorkers(1) };
    const forge = { forge: host.client(), repositories: testRepositories(), reviewed: false, random: () => 1 };
    const [loop, stop] = [new ForgeLoop({ ...source, ...shared, ...forge, ...rules, engine }), new AbortController()];
    let rounds = 0;
    const ended = loop.run(stop.signal, () => rounds++);
    onTestFinished(() => stop.abort() ?? ended);
    /** Polls, a minute apart, until the comment has the words and two more rounds have passed. */
    async function until(request, words) {
      let seenAt: number | undefined;
      const poll = async () => {
        host.clock.at += 60_000;
        loop.see({ desired: await sync.poll(), held: new Map([["prod", () => observed]]), records: [] }, true);
        if (isPlanned(request) && words.test(request.comments[0]?.body ?? "")) seenAt ??= rounds;
        return seenAt !== undefined && rounds > seenAt + 2;
      };
      await vi
        .waitUntil(poll, { timeout: 120_000, interval: 200 })
        .catch((cause) => Promise.reject(new Error(`${words}\n${request.comments[0]?.body}`, { cause })));
      return request.comments[0].body;
    }
    return { until, stop: () => stop.abort() ?? ended };
  }

  const request = propose(web({ image: "two" }));
  const first = controller();
  const text = await first.until(request, /differs/);
  expect(text).toContain(
    '~ terraform_data.machine (differs, 3 instances)\n    input.image: "one" → "two"\n    triggers_replace: changes (hidden)\n```',
  );
  expect(text).not.toContain([...SECRET].reverse().join(""));
  expect(text).toContain("terraform_data.login (differs)\n    input: changes (hidden)");
  await first.stop();

  const second = controller();
  amend(request, { "README.md": "Words" });
  await second.until(request, /differs/);
  expect([previewEngine.mock.calls.length, request.comments[0].body.includes('"one" → "two"\n')]).toEqual([2, true]);

  // With no review rules, repool cannot know how many approvals the forge demands.
  amend(request, web({ image: "three", script: "repool.yaml" }));
  request.review("writer");
  await second.until(request, /Not planned.*var\.script changes.*resources approved/);
  await second.stop();

  const { until } = controller({ requireApprovals: 1 });
  amend(request, web({ image: "three", script: "main.tf" }));
  for (const by of ["author", "reader"]) request.review(by);
  const fork = Object.assign(propose(web({ image: "four" })), { fork: true, author: "stranger" });
  fork.review("writer");
  await until(fork, /Not planned.*outsider/);
  expect(await until(request, /Not planned.*var\.script changes.*1 approval/)).not.toContain("differs");
  expect(previewEngine).toHaveBeenCalledTimes(2);
  request.review("writer");
  await until(request, /"one" → "three"\n/);

  amend(request, web({ image: "three", script: "/missing" }));
  request.review("writer");
  expect(await until(request, /No plan could/)).toMatch(
    /tofu plan failed: main\.tf:\W?11: Invalid function argument\.$/,
  );
  amend(request, { "web.yaml": web({ image: "one" })["web.yaml"].replace('"count":3', '"count":4') });
  await until(request, /no longer changes any/);
  expect(readdirSync(join(workDir, "engine", "workspaces"))).toEqual([]);
});

test.each(["opentofu", "terraform"])(
  "%s plans a stack from a backend that it neither locks nor writes",
  async (engine) => {
    const [workDir, states] = [scratchDirectory(), scratchDirectory()];
    const file = join(states, "prod.net-abcde", "terraform.tfstate");
    mkdirSync(join(file, ".."));
    writeFileSync(file, stateOf("10.0.0.0/16"));
    const backend = {
      kind: "configured",
      type: "local",
      config: { workspace_dir: states },
      cluster: "prod",
      generation: "net-abcde",
    };
    const preview = createPreviewEngine({ workDir, environment: programs.env, redactor: createRedactor(), log });
    const { resources, outputs } = await preview(stackRequest(engine, { backend }));
    const outcome = { kind: "plan", resources: inPlan(resources, () => false), outputs };
    expect(renderResources("prod", [{ of: "prod/stack.net", outcome }], 2000)).toContain(
      'Outputs that may change: id.\n\n```diff\n-/+ terraform_data.network (replace)\n    triggers_replace: "10.0.0.0/16" → "10.1.0.0/16"',
    );
    expect([readdirSync(states, { recursive: true }).length, readFileSync(file, "utf8")]).toEqual([
      2,
      stateOf("10.0.0.0/16"),
    ]);
  },
);

test("a Job plans with the state that it is sent, has no account, holds up no drain, and is removed", async () => {
  const [workDir, podDir, host] = [scratchDirectory(), scratchDirectory(), `127.0.0.${randomInt(2, 255)}`];
  const [objects, never] = [new Map(), new AbortController().signal];
  let [job, served] = [undefined, undefined];
  // It stands in for the API server and the kubelet. The pod's program and the engine in it are the real ones.
  const api = {
    create: async (path, object) => void objects.set(`${path}/${object.metadata.name}`, object),
    delete: async (path) => void objects.delete(path),
    async stream() {
      const [secret, made, ...others] = objects.values();
      expect(others).toEqual([]);
      job = made;
      served = acceptController({ host, port: RUN_PORT, key: secret.stringData.key }, never).then((socket) =>
        serveRun({ socket, workDir: podDir, release: "1", environment: {}, terminating: never }),
      );
      return [{ type: "ADDED", object: { status: { phase: "Running", podIP: host } } }];
    },
  };
  const shared = {
    api,
    workDir,
    log,
    redactor: createRedactor(),
    release: "1",
    limits: ENGINE_LIMITS,
    offeredPaths: [],
  };
  const preview = createJobPreviews({
    ...shared,
    ...readJobSettings({ jobs: '{"image":"repool"}' }, {}),
    environment: programs.env,
  });
  const request = stackRequest("opentofu", { backend: defaultBackend("net-abcde"), state: stateOf("10.1.0.0/16") });
  const file = 'resource "local_file" "note" {\n filename = "note"\n content = var.cidr\n}';
  request.module.files.push({ path: "note.tf", executable: false, content: Buffer.from(file) });
  const { resources } = await preview(request);
  await served;
  expect(resources.map(({ address }) => address)).toEqual(["local_file.note", "terraform_data.rules"]);
  expect(job.spec.template).toMatchObject({
    metadata: { annotations: { "repool.dev/drain": "skip" } },
    spec: { automountServiceAccountToken: false },
  });
  const left = [workDir, podDir].flatMap((directory) => readdirSync(join(directory, "engine", "workspaces")));
  expect([...objects.keys(), ...left]).toEqual([]);
});

test("what the engine marks, what is named like a credential, and the keys of either are hidden", () => {
  const side = (n) => ({
    tags: { team: `t${n}`, pin: n, api_token: `k${n}` },
    vault: { [`key${n}`]: n },
    list: [n, "marked"],
    ports: [22, n],
    script: `a\n${n}`,
    traced: { [`key${n}`]: n },
    empty: n === 1 ? null : [],
  });
  const marks = { tags: { pin: true }, vault: true, list: [true, false] };
  const change = { actions: ["update"], before: side(1), after: side(2), before_sensitive: {}, after_sensitive: marks };
  const resources = inPlan([{ address: 'a_b.c["key"]', change }], (_, argument) => argument === "traced");
  const reports = [{ of: "prod/web", outcome: { kind: "plan", resources, outputs: [] } }];
  expect(renderResources("prod", reports, 2000).split("```")[1].trim().split(/\n */)).toEqual([
    "diff",
    "~ a_b.c (update)",
    "list.0: changes (hidden)",
    "ports: [22,1] → [22,2]",
    "script: changes (long text)",
    "tags.api_token: changes (hidden)",
    "tags.pin: changes (hidden)",
    'tags.team: "t1" → "t2"',
    "traced: changes (hidden)",
    "vault: changes (hidden)",
  ]);
  expect(renderResources("prod", reports, 300)).toMatch(/^.{100,296}```$/s);
});
