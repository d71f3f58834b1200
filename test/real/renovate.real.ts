import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, beforeEach, expect, test } from "vitest";
import { VERSION } from "../../controller/cli/release.ts";
import { createRepo, scratchDirectory, type TestRepo } from "../support/git.ts";
import { startRepool } from "../support/repool.ts";
import { AWS_ENV, type Moto, startMoto } from "./aws/moto.ts";
import { startGitea } from "./gitea-server.ts";
import { pathWithRenovate, RENOVATES } from "./renovate-program.ts";

// Real Renovate opens pull requests on a real Gitea. moto stands in for EC2.

let gitea: Awaited<ReturnType<typeof startGitea>>;
let moto: Moto;
beforeEach(async () => {
  [gitea, moto] = await Promise.all([startGitea(), startMoto()]);
});
afterEach(() => Promise.all([gitea?.stop(), moto?.stop()]));

const MOTO_ACCOUNT = "123456789012";

async function repool(repo: TestRepo, ...args: string[]) {
  const { code, stdout, stderr } = await startRepool(args, {}, repo.path).ended;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** A repo on Gitea with a commit for each annotated tag. */
async function publish(name: string, ...tags: string[]) {
  await gitea.createProject(name);
  const repo = createRepo();
  const commits = tags.map((tag) => {
    const commit = repo.commit({ "pool/main.tf": `# ${tag}` });
    repo.tag(tag, { annotated: true });
    return commit;
  });
  repo.git("push", "--tags", gitea.url(`owner/${name}`, "owner"), "main");
  return { url: gitea.url(`owner/${name}`), commits };
}

/** Pushes the repo and runs Renovate on it. Gives what it found, and the requests that it opened. */
async function renovate(version: string, name: string, repo: TestRepo) {
  const { api } = await gitea.createProject(name);
  const remote = gitea.url(`owner/${name}`, "owner");
  repo.git("push", remote, "main");
  const home = scratchDirectory();
  const settings = {
    platform: "gitea",
    endpoint: new URL("/", gitea.url("")).href,
    token: gitea.tokens.writer,
    gitAuthor: "Renovate <writer@example.com>",
    repositories: [`owner/${name}`],
    baseDir: home,
    prHourlyLimit: 0,
    fetchChangeLogs: "off",
    // There is no registry here, so container images are found but not looked up.
    packageRules: [{ matchDatasources: ["docker"], enabled: false }],
  };
  const log = { LOG_LEVEL: "debug", LOG_FORMAT: "json" };
  const env = {
    ...AWS_ENV,
    ...log,
    PATH: pathWithRenovate(version),
    HOME: home,
    RENOVATE_CONFIG: JSON.stringify(settings),
  };
  // RE2 is a native addon, which is not built here.
  const run = await execa({
    env: { ...env, RENOVATE_X_IGNORE_RE2: "true" },
    extendEnv: false,
    reject: false,
  })`renovate`;
  const entries = run.stdout.split("\n").flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  const warnings = entries.filter(({ level }) => level >= 40);
  expect(run.exitCode, run.stderr + JSON.stringify(warnings)).toBe(0);

  const requests = [];
  for (let page = 1, some = [{}]; some.length > 0; page++) {
    some = await api("owner", "GET", `/pulls?page=${page}`);
    requests.push(...some);
  }
  repo.git("fetch", remote, "refs/heads/*:refs/remotes/origin/*");
  return { found: entries.find(({ msg }) => msg === "packageFiles with updates").config, warnings, requests };
}

/** Checks that the request is valid and makes these replacements, in every file and with no other change. */
async function expectUpdate(repo: TestRepo, requests, title: RegExp, replacements: Record<string, string>) {
  const matching = requests.filter((request) => title.test(request.title));
  expect(matching, requests.map((request) => request.title).join("\n")).toHaveLength(1);
  const head = `origin/${matching[0].head.ref}`;
  for (const file of repo.files("main").filter((path) => /\.ya?ml$/.test(path))) {
    const expected = Object.entries(replacements).reduce(
      (text, pair) => text.replaceAll(...pair),
      repo.show("main", file),
    );
    expect(repo.show(head, file), file).toBe(expected);
  }
  expect(repo.git("diff", "--name-only", "main", head)).toMatch(/^(.*\.ya?ml\n?)+$/);
  repo.git("checkout", "--detach", head);
  expect(await repool(repo, "validate", "clusters")).toContain("no problems");
}

const pool = (name: string, rest: string) => `apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: ${name} }
spec:
  cluster: prod
  count: 1
${rest.replace(/^/gm, "  ")}
`;

test.for(RENOVATES)("Renovate $version opens a valid request for each template repo and image", async (release) => {
  const source = await publish("repool", `v${VERSION}`, "v99.0.0");
  const templates = await publish("templates", "v1.4.0", "v1.5.0");
  const other = await publish("other", "1.7.0", "1.8.0");
  const patched = await publish("patched", "v3.1.0", "v3.2.0");
  const images = await publish("images", "v20260101", "v20260301");
  const amis = [];
  for (const name of ["amd64-server-20260101", "amd64-server-20260301", "arm64-server-20260401"]) {
    const Name = `ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-${name}`;
    amis.push((await moto.call("ec2", "register_image", { Name })).ImageId);
  }

  const repo = createRepo();
  await repool(repo, "init", "--ci", "none");
  const written = (path: string) => readFileSync(join(repo.path, path), "utf8");
  const workers = "clusters/prod/pools/workers.yaml";
  const [repository, tag, commit] = [`repository: ${templates.url}`, "tag: v1.4.0", `commit: ${templates.commits[0]}`];
  const orders = [
    [repository, tag],
    [tag, repository],
    [repository, tag, commit],
    [repository, commit, tag],
    [tag, repository, commit],
    [tag, commit, repository],
    [commit, repository, tag],
    [commit, tag, repository],
  ];
  const lookUp = (name: string, url: string) =>
    `# repool-renovate: datasource=git-tags depName=${name} packageName=${url}`;
  repo.commit({
    "renovate.json5": written("renovate.json5").replace("https://git.example.com/infra/repool.git", source.url),
    "repool-values.yaml": written("repool-values.yaml").replace("registry.example.com", "127.0.0.1:5000"),
    [workers]: written(workers).replace("ami-0123456789abcdef0", amis[0]).replace("099720109477", MOTO_ACCOUNT),
    ...Object.fromEntries(
      orders.map((keys, n) => [`clusters/block-${n}.yaml`, pool(`block-${n}`, `template:\n  ${keys.join("\n  ")}`)]),
    ),
    "clusters/flow.yml": ["", ...orders.map((keys, n) => pool(`flow-${n}`, `template: { ${keys.join(", ")} }`)), ""]
      .join("---\n")
      .replaceAll("\n", "\r\n"),
    "clusters/list.yaml": `apiVersion: v1\nkind: List\nitems:\n- ${pool("item", `template: { tag: "1.7.0", repository: "${other.url}" }`).replace(/\n(?=.)/g, "\n  ")}`,
    "clusters/left-alone.yaml": [
      pool("number", `template: { repository: ${other.url}, tag: 1.10 }`),
      pool("branch", `template: { ${repository}, branch: main }`),
      pool("local", "template: { repository: ../templates, path: pool, tag: v1.0.0 }"),
      `apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: { template: { ${repository}, tag: v1.0.0 } }\n`,
    ].join("---\n"),
    "clusters/images.yaml": [
      pool(
        "gcp",
        `template: {}\ninputs:\n  ${lookUp("node-image", images.url)}\n  image: "projects/p/global/images/node-2404-v20260101"`,
      ),
      pool(
        "qemu",
        `template: {}\n${lookUp("node-image", images.url)}\ninputs: { disk: 20, image: node-v20260101.qcow2, more: 1 }`,
      ),
      pool("own", `template: {}\ninputs:\n  ${lookUp("node-image", images.url)}\n  os_build: v20260101 # a note`),
    ].join("---\n"),
    "overlay/base.yaml": ["a", "b", "c"]
      .map((name) => pool(name, `template: { repository: ${patched.url}, branch: main }`))
      .join("---\n"),
    "overlay/patch.yml": `apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: a }
spec:
  cluster: prod
  count: 2
  template: { branch: null, commit: ${patched.commits[0]}, tag: v3.1.0, repository: ${patched.url} }
`,
    "overlay/kustomization.yaml": `resources: [base.yaml]
patches:
  - path: patch.yml
  - patch: |-
      apiVersion: repool.dev/v1alpha1
      kind: NodePool
      metadata: { name: b }
      spec:
        template:
          branch: null
          ${lookUp("patched", patched.url)}
          tag: v3.1.0
  - target: { kind: NodePool, name: c }
    patch: |-
      - { op: remove, path: /spec/template/branch }
      ${lookUp("patched", patched.url)}
      - { op: add, path: /spec/template/tag, value: v3.1.0 }
`,
  });

  const { found, warnings, requests } = await renovate(release.version, "fleet", repo);
  expect(warnings).toMatchObject(
    release.updatesAmis ? [] : [{ currentValue: amis[0], msg: "Unexpected downgrade detected: skipping" }],
  );
  expect(found["helm-values"][0].deps).toMatchObject([{ depName: "127.0.0.1:5000/repool", currentValue: VERSION }]);
  await expectUpdate(repo, requests, /owner\/repool/, { [`tag: v${VERSION}`]: "tag: v99.0.0" });
  await expectUpdate(repo, requests, /owner\/templates/, {
    "v1.4.0": "v1.5.0",
    [templates.commits[0]]: templates.commits[1],
  });
  await expectUpdate(repo, requests, /owner\/other/, { "1.7.0": "1.8.0" });
  if (release.updatesAmis) await expectUpdate(repo, requests, /ubuntu/, { [amis[0]]: amis[1] });
  await expectUpdate(repo, requests, /node-image/, { v20260101: "v20260301" });
  await expectUpdate(repo, requests, /owner\/patched/, {
    [`${patched.commits[0]}, tag: v3.1.0`]: `${patched.commits[1]}, tag: v3.2.0`,
  });
  await expectUpdate(repo, requests, /dependency patched/, {
    "tag: v3.1.0\n": "tag: v3.2.0\n",
    "value: v3.1.0": "value: v3.2.0",
  });
  expect(requests).toHaveLength(release.updatesAmis ? 7 : 6);
});

test("a repo with settings of its own extends repool's, and hears of a tag that has moved", async () => {
  const templates = await publish("moved", "v1.0.0");
  const repo = createRepo();
  repo.commit({ "renovate.json": "{}" });
  const preset = /"(local>.*?)"/.exec(await repool(repo, "init", "--ci", "none"))[1].replace("OWNER/REPO", "owner/own");
  const before = "a".repeat(40);
  repo.commit({
    "renovate.json": JSON.stringify({ extends: [preset] }),
    "repool-values.yaml": null,
    "clusters/prod/stacks": null,
    "clusters/prod/pools/workers.yaml": pool(
      "workers",
      `template: { commit: ${before}, tag: v1.0.0, repository: ${templates.url} }`,
    ),
  });
  const { warnings, requests } = await renovate(RENOVATES.at(-1).version, "own", repo);
  expect(warnings).toEqual([]);
  await expectUpdate(repo, requests, /moved tag v1.0.0/, { [before]: templates.commits[0] });
});
