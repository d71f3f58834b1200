// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are HCL's
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { withAllowList } from "../../controller/config/template/allow.ts";
import { selectModule } from "../../controller/config/template/select.ts";
import { sourceIn } from "../../controller/controllers/source/template-source.ts";
import { fileWith, gitWith } from "../git/server.ts";
import { createRepo, GIT_ENV, repoAt, scratchDirectory, writeFiles } from "../support/git.ts";
import { pinSubmodule } from "../support/lfs.ts";
import { startRepool } from "../support/repool.ts";
import { manifest, startWorld, type World } from "../support/world.ts";
import { sshKey } from "./git/hosts.ts";
import { startGitea } from "./gitea-server.ts";

const SETTINGS = `
[server]
LFS_START_SERVER = true
DISABLE_SSH = false
START_SSH_SERVER = true
SSH_LISTEN_HOST = 127.0.0.1
SSH_LISTEN_PORT = 3078
`;
const TEMPLATE = new URL("../../examples/templates/sandbox/pool/", import.meta.url);
const [OWNER, OVER_SSH] = ["http://127.0.0.1:3077/owner", "ssh://nobody@127.0.0.1:3078/owner"];

let gitea: Awaited<ReturnType<typeof startGitea>>;
let world: World;
beforeAll(async () => {
  [gitea, world] = await Promise.all([startGitea({ settings: SETTINGS }), startWorld()]);
});
afterAll(() => Promise.all([gitea?.stop(), world?.stop()]));

/** A private repo, whose `*.bin` files git-lfs keeps. */
async function hosted(name: string) {
  await gitea.call("owner", "POST", "/user/repos", { name, private: true, default_branch: "main" });
  const repo = createRepo();
  repo.git("lfs", "install", "--local");
  repo.git("lfs", "track", "*.bin");
  repo.git("remote", "add", "origin", gitea.url(`owner/${name}`, "owner"));
  const push = (files) => {
    const commit = repo.commit(files);
    repo.git("push", "--quiet", "origin", "main");
    return commit;
  };
  return { ...repo, push };
}

/** The sandbox's template. Its image is made of LFS files: its own, a nested submodule's, and a fetched module's. */
async function publish(name: string) {
  const [templates, lib, deep, remote] = await Promise.all(
    ["templates", "lib", "deep", "remote"].map((each) => hosted(`${name}-${each}`)),
  );
  const reading = (file: string) => `output "text" { value = file("\${path.module}/${file}") }`;
  // It is past every limit, so nothing could be built if it counted.
  const unrelated = { "unrelated/disk.bin": Buffer.alloc(65 * 2 ** 20) };
  remote.push({ "a/main.tf": reading("a.bin"), "a/a.bin": "a", "b/main.tf": reading("b.bin"), "b/b.bin": "b" });
  remote.commit(unrelated);
  remote.git("push", "--quiet", "--no-verify", "origin", "main");
  pinSubmodule(lib, "mod/deep", `../${name}-deep.git`, deep.push({ "deep.bin": "deep" }));
  pinSubmodule(templates, "vendor", `../${name}-lib.git`, lib.push({ "mod/main.tf": reading("deep/deep.bin") }));
  pinSubmodule(templates, "private", "../no-such-repo.git", "1".repeat(40));
  const read = (file: string) => readFileSync(new URL(file, TEMPLATE), "utf8");
  const image = 'join("-", [file("${path.module}/own.bin"), module.lib.text, module.a.text, module.b.text])';
  templates.push({
    "pool/main.tf": read("main.tf").replace("var.image", image),
    "pool/variables.tf": read("variables.tf"),
    "pool/repool.yaml": read("repool.yaml"),
    "pool/own.bin": "own",
    "pool/modules.tf": `
module "lib" { source = "../vendor/mod" }
module "a" { source = "git::${OWNER}/${name}-remote.git//a?ref=\${var.image}" }
module "b" { source = "git::${OWNER}/${name}-remote.git//b?ref=\${var.image}" }`,
  });
  return { templates, lib, deep };
}

test("the controller builds from submodules and LFS files, and rolls when they change", async () => {
  const { templates, lib, deep } = await publish("run");
  const token = `${OWNER}=${fileWith(gitea.tokens.owner)}`;
  const controller = world.start(["--git-host-token", token, "--allow-templates", OWNER, "--interval", "1s"]);
  const images = async () => (await world.nodes("web")).map(({ status }) => status.nodeInfo.osImage).join();
  const template = { repository: `${OWNER}/run-templates.git`, path: "pool", branch: "main" };
  await world.settle("web", { count: 1, template, inputs: { image: "main" } });
  expect(await images()).toBe("own-deep-a-b");

  pinSubmodule(lib, "mod/deep", "../run-deep.git", deep.push({ "deep.bin": "deeper" }));
  pinSubmodule(templates, "vendor", "../run-lib.git", lib.push({}));
  templates.push({});
  await expect.poll(images, { timeout: 600_000 }).toBe("own-deeper-a-b");
  await world.until("web", { phase: "Ready" });
  expect(await world.machines("web")).toHaveLength(1);
  expect((await controller.stop()).stderr).not.toContain(gitea.tokens.owner);
});

test("plan and template check work in a clone with no submodule and no LFS object", async () => {
  const { templates, lib } = await publish("ci");
  const template = { repository: ".", path: "pool", branch: "main" };
  templates.push({
    "fleet/cluster.yaml": manifest("Cluster", "sandbox", {}),
    "fleet/web.yaml": world.pool("web", { template }),
  });
  const clone = repoAt(scratchDirectory());
  clone.git("clone", "--quiet", "--depth=1", gitea.url("owner/ci-templates", "owner"), ".");
  clone.git("remote", "set-url", "origin", `${OWNER}/ci-templates.git`);
  expect(readFileSync(join(clone.path, "pool/own.bin"), "utf8")).toContain("oid sha256:");
  const env = { ...world.sandbox.env, ...GIT_ENV, PATH: world.sandbox.env.PATH, REPOOL_GIT_TOKEN: gitea.tokens.owner };
  const repool = (args: string[], more = {}) => startRepool(args, { ...env, ...more }, clone.path).ended;
  const planned = async () =>
    JSON.parse((await repool(["plan", "--base=HEAD", "--path=fleet", "--format=json"])).stdout);

  expect(await planned()).toMatchObject({ changes: [], problems: [], warnings: [] });
  pinSubmodule(clone, "vendor", "../ci-lib.git", lib.push({ "mod/more.bin": "more" }));
  expect(await planned()).toMatchObject({
    changes: [{ action: "Replace", template: { files: [{ path: "../vendor/mod/more.bin", change: "added" }] } }],
    problems: [],
  });

  // The engine clones with the user's own git, which here has no git-lfs.
  const helper = `!printf 'username=owner\\npassword=%s\\n' "$REPOOL_GIT_TOKEN" #`;
  const login = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "credential.helper", GIT_CONFIG_VALUE_0: helper };
  const values = fileWith(`inputs: { machines_dir: ${scratchDirectory()}, image: main }`);
  const isReal = 'file("${path.module}/own.bin") == "own" && module.lib.text == "deep" && module.b.text == "b"';
  const precondition = `precondition {\ncondition = ${isReal}\nerror_message = "A pointer."\n}`;
  writeFiles(clone.path, { "pool/real.tf": `output "real" {\nvalue = 1\n${precondition}\n}` });
  const checked = await repool(["template", "check", "pool", "--values", values], login);
  expect(checked).toMatchObject({ code: 0, stdout: expect.not.stringContaining("unchecked") });
  const offline = await repool(["template", "check", "pool", "--offline"]);
  expect(offline).toMatchObject({ code: 1, stdout: expect.stringContaining('"pool/own.bin" has no object') });
});

test("LFS files come over ssh, from a local repo, and from a submodule that is on disk", async () => {
  const { templates, lib } = await publish("ssh");
  const key = sshKey();
  await gitea.call("owner", "POST", "/user/keys", { title: "test", key: key.public });
  const knownHosts = fileWith(execaSync`ssh-keyscan -p 3078 127.0.0.1`.stdout);
  const git = gitWith(`${OVER_SSH}/config.git`, ["--git-ssh-key", key.file, "--git-known-hosts", knownHosts]);
  async function filesOf(address: string, allowTemplates: string[]) {
    const repositories = withAllowList(git, { repo: address, allowTemplates });
    const repository = repositories.open(address);
    const refs = await repository.listRefs();
    const tree = await repository.readTree(refs.branches.get("main"), refs);
    const { module } = await selectModule(tree, "pool", "opentofu", sourceIn(repository, repositories));
    return module.files.flatMap(({ path, content }) => (path.endsWith(".bin") ? `${Buffer.from(content)}` : []));
  }
  // This Gitea's web address is not the one that its SSH address suggests.
  await expect(filesOf(`${OVER_SSH}/ssh-templates.git`, [OVER_SSH])).rejects.toThrow(
    `${OWNER}/ssh-templates.git is not allowed`,
  );
  expect(await filesOf(`${OVER_SSH}/ssh-templates.git`, [OVER_SSH, OWNER])).toEqual(["own", "deep"]);

  const bare = createRepo(join(scratchDirectory(), "bare.git"), "--bare");
  templates.commit({ "pool/modules.tf": null });
  templates.git("remote", "add", "local", `file://${bare.path}`);
  templates.git("push", "--quiet", "local", "main");
  expect(await filesOf(bare.path, [])).toEqual(["own"]);

  writeFiles(templates.path, { "pool/repool.yaml": "include: [vendor/only-here.bin]" });
  const check = () => startRepool(["template", "check", "pool", "--offline"], GIT_ENV, templates.path).ended;
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("it is not initialised") });
  lib.commit({ "only-here.bin": "unpushed" });
  templates.git("clone", "--quiet", "-c", `lfs.storage=${lib.path}/.git/lfs`, lib.path, "vendor");
  expect(await check()).toMatchObject({ code: 0 });
});
