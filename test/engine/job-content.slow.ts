// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are HCL's
import { randomBytes, randomInt } from "node:crypto";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { acceptController, RUN_PORT } from "../../controller/adapters/engine/job/connection.ts";
import { createJobEngine } from "../../controller/adapters/engine/job/job-engine.ts";
import { serveRun } from "../../controller/adapters/engine/job/serve.ts";
import { ENGINE_LIMITS } from "../../controller/adapters/engine/limits.ts";
import { readJobSettings } from "../../controller/cli/run/engine.ts";
import { wireEngine } from "../../controller/cli/wiring/engine.ts";
import { wireModuleLfs } from "../../controller/cli/wiring/module-lfs.ts";
import { testRepositories } from "../git/server.ts";
import { createRepo } from "../support/git.ts";
import { storeInLfs } from "../support/lfs.ts";
import { failure } from "../template/samples.ts";
import { moduleOf, programs, setUp, useControlPlane } from "./harness.ts";

useControlPlane();

const SECRET = randomBytes(12).toString("hex");

/** A module whose source is an input, and whose script is in LFS. Only the Job's API and its kubelet are stand-ins. */
async function setUpJob() {
  const repo = createRepo();
  const script = storeInLfs(repo, "the real script");
  repo.commit({ "main.tf": 'output "script" { value = file("${path.module}/join.sh") }', "join.sh": script });
  repo.tag("chosen");
  const module = moduleOf({
    "main.tf": `
variable "release" {}
variable "key" { sensitive = true }
module "machine" { source = "git::file://${repo.path}?ref=\${var.release}" }
output "script" { value = module.machine.script }`,
  });

  const { dir, workDir, redactor, request } = await setUp("opentofu");
  const [podDir, host] = [join(dir, "pod"), `127.0.0.${randomInt(2, 255)}`];
  mkdirSync(podDir);
  let [key, served] = ["", undefined];
  const api = {
    async create(_, { stringData }) {
      key = stringData?.key ?? key;
    },
    async delete() {},
    async stream() {
      const { signal } = request;
      const createEngine = (options) => wireEngine({ ...options, workDir: podDir });
      served = acceptController({ host, port: RUN_PORT, key }, signal).then((socket) =>
        serveRun({ socket, workDir: podDir, release: "1", environment: {}, terminating: signal, createEngine }),
      );
      return [{ type: "ADDED", object: { status: { phase: "Running", podIP: host } } }];
    },
  };
  const repositories = testRepositories();
  const engine = createJobEngine({
    ...readJobSettings({ jobs: '{"image":"repool"}' }, {}),
    ...{ api, workDir, redactor, release: "1", limits: ENGINE_LIMITS, environment: programs.env },
    log: { debug() {}, info() {}, warn() {}, error() {} },
    isOffered: () => false,
    offeredPaths: [],
    readModuleLfs: wireModuleLfs(repositories, repositories),
  });
  const variables = { release: "chosen", key: SECRET };
  const open = (env = {}) => engine.open({ ...request, module, variables, env });
  async function leftOnDisk() {
    await served;
    return [workDir, podDir].flatMap((directory) => readdirSync(join(directory, "engine", "workspaces")));
  }
  return { open, variables, leftOnDisk };
}

test("a Job gets the module that an input chose, with its LFS file, and no input stays in a file", async () => {
  const { open, variables, leftOnDisk } = await setUpJob();
  const workspace = await open();
  onTestFinished(() => workspace.close());
  await (await workspace.plan(variables, "apply")).apply([]);
  expect((await workspace.outputs()).plain).toEqual({ script: "the real script" });
  const { files } = await workspace.freeze();
  const holding = (text) => files.filter(({ content }) => Buffer.from(content).includes(text)).map(({ path }) => path);
  expect([holding("the real script"), holding(SECRET)]).toEqual([[".terraform/modules/machine/join.sh"], []]);
  await workspace.close();
  expect(await leftOnDisk()).toEqual([]);
});

test("a Job that fetches for itself refuses a pointer that its git has left", async () => {
  const { open, leftOnDisk } = await setUpJob();
  await expect(open({ GIT_LFS_SKIP_SMUDGE: "1" })).rejects.toMatchObject(failure("EngineFailed", "needs git-lfs"));
  expect(await leftOnDisk()).toEqual([]);
});
