import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { readManifests } from "../../controller/config/manifest/read.ts";
import { formatUnread } from "../../controller/config/manifest/unread.ts";
import { resolveRecord } from "../../controller/controllers/source/resolutions.ts";
import { takeIn } from "../../controller/policy/lifecycle/intake.ts";
import { createFleet, moduleOf, notice } from "../git/fleet.ts";
import { fleet, Stage } from "../plan/stage.ts";
import { createRepo, type TestFiles, writeFiles } from "../support/git.ts";
import { startRepool } from "../support/repool.ts";
import { CLUSTER, pool, read, treeOf } from "./samples.ts";

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12\n`;
const LARGE = `#${"x".repeat(4 * 2 ** 20)}\n`;
const CHART = { "chart/Chart.yaml": "apiVersion: v2\nname: fleet\nversion: 1.0.0\n" };
const BODY = "metadata:\n  name: {{ .Values.name }}\nspec:\n  {{- toYaml .Values.spec | nindent 2 }}\n";
const other = (apiVersion, kind = "NodePool") => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: a }\n`;

describe("what is another tool's is no problem", () => {
  test.each([
    ["Karpenter with a templated version", `apiVersion: karpenter.sh/{{ .Values.v }}\nkind: NodePool\n${BODY}`],
    ["the same in valid YAML", other("karpenter.sh/{{ .Values.v }}")],
    ["CloudNativePG", `{{- if .on }}\n---\napiVersion: postgresql.cnpg.io/v1\nkind: Cluster\n${BODY}{{- end }}\n`],
    ["Cluster API for envsubst", other("cluster.x-k8s.io/$VERSION", "Cluster")],
    ["another kind", `apiVersion: {{ include "api" . }}\nkind: Deployment\n${BODY}`],
    ["Jsonnet's list", '[{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {}}]'],
    ["Jsonnet's object", '{"a": {"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "metadata": {}}}'],
    ["Jsonnet's stream", '---\n{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "spec": {}}\n...\n'],
    ["a playbook", '- hosts: all\n  vars: { kind: Cluster, a: "{{ b }}" }\n'],
  ])("%s is ignored", async (_, text) => {
    expect(await read({ "a.yaml": text, "web.yaml": pool() })).toMatchObject({
      problems: [],
      unread: [],
      states: ["prod/web valid"],
    });
  });

  test.each([
    ["an included apiVersion", `apiVersion: {{ include "api" . }}\nkind: Cluster\n${BODY}`, "it is a template"],
    ["an included heading", `{{ include "heading" . }}\nkind: NodePool\n${BODY}`, "it is a template"],
    ["nothing but an include", '{{ include "all" . }}\n', "it is a template"],
    [
      "an include after a manifest",
      `${CLUSTER.replace("prod", "dev")}---\n{{ include "pools" . }}\n`,
      "it is a template",
    ],
    ["a templated kind", `${other("{{ .api }}", "{{ .kind }}")}spec:\n  kind: Job\n`, "it is a template"],
    ["Jinja", `{% for a in b %}\n---\n${other("{{ api }}")}{% endfor %}\n`, "it is a template"],
    ["Jinja in valid YAML", other("{{ api }}"), "it is a template"],
    ["Jinja in quotes", other('"{{ group }}/v1"', "Cluster"), "it is a template"],
    ["envsubst", other("$API_VERSION", "Cluster"), "it is a template"],
    ["ERB", other("<%= api %>"), "it is a template"],
    ["ytt", other("#@ data.values.api"), "it is a template"],
    ["a pointer", POINTER, "it is kept in Git LFS"],
    ["a large file", LARGE, "it is larger than 4 MiB"],
    ["a submodule", { submodule: true }, "it is a submodule"],
    ["a dangling symlink", { link: "gone" }, "the target of this symlink does not exist"],
    ["a loop", { link: "a.yaml" }, "the target of this symlink is a loop of symlinks"],
    ["a symlink to the parent", { link: "../a.yaml" }, "the target of this symlink leaves the repository"],
    ["an absolute symlink", { link: "/srv/pools" }, "the target of this symlink leaves the repository"],
  ])("%s is listed", async (_, content, why) => {
    expect(await read({ "a.yaml": content, "web.yaml": pool() })).toMatchObject({
      problems: [],
      unread: [{ path: "a.yaml", why }],
      states: ["prod/web valid"],
    });
  });

  test("a template of repool's own manifests is left out only in a chart, and a plain manifest never", async () => {
    const files = {
      "chart/templates/pools.yaml": `${pool({ name: "{{ .Values.name }}" })}---\n${pool()}`,
      "cluster.yaml": CLUSTER,
    };
    const parsed = new Map();
    const readWith = (more) => {
      const entries = [...treeOf({ ...files, ...more })].map(([path, file]) => [path, { ...file, id: path }]);
      return readManifests(new Map(entries), ".", undefined, { parsed });
    };
    for (let reads = 0; reads < 2; reads++) {
      expect(await readWith({})).toMatchObject({
        unattributed: expect.arrayContaining([expect.anything()]),
        unread: [],
      });
      expect(await readWith(CHART)).toMatchObject({
        unattributed: [],
        pools: [{ name: "web", kind: "valid" }],
        unread: [{ path: "chart/templates/pools.yaml" }],
      });
    }
  });

  test.each([
    ["a syntax error", (text) => `${text}\ttaints: [`],
    ["a typo in its apiVersion", (text) => text.replace("repool.dev", "repol.dev")],
    ["no apiVersion", (text) => text.replace(/^apiVersion.*\n/, "")],
  ])("a manifest with braces in its inputs and %s is still a problem", async (_, damage) => {
    const { problems, unread } = await read(damage(pool({ more: 'inputs: { host: "{{ ds.meta_data.hostname }}" }' })));
    expect([problems.length > 0, unread]).toEqual([true, []]);
  });
});

test("on disk, a large file is not opened and a checked-out submodule is not entered", async () => {
  const repo = createRepo();
  createRepo(join(repo.path, "vendor")).commit({ "web.yaml": pool({ more: "cuont: 1" }) });
  writeFiles(repo.path, { "cluster.yaml": CLUSTER, "dump.json": "", old: { symlink: "gone" } });
  // Node.js cannot read a file of over 2 GiB into memory. This one is sparse.
  truncateSync(join(repo.path, "dump.json"), 3 * 2 ** 30);
  const lines = [
    "dump.json is not read, because it is larger than 4 MiB",
    "old is not read, because the target of this symlink does not exist",
    "vendor is not read, because it is a submodule",
  ];
  expect((await readManifests(await readDirectoryTree(repo.path), ".")).unread.map(formatUnread)).toEqual(lines);
  expect(await startRepool(["validate"], {}, repo.path).ended).toEqual({
    code: 0,
    stdout: "1 cluster and 0 pools, no problems.\n",
    stderr: `${lines.join("\n")}\n`,
  });
});

/** A pool that is read from `prod` through a symlink, in a real repo. Each look is a new controller's. */
async function startPool(deletionPolicy = "Delete") {
  const { config, manifest, restart } = createFleet();
  const text = manifest({ repository: config.path, branch: "main" }, { more: `deletionPolicy: ${deletionPolicy}` })[
    "web.yaml"
  ];
  let record = emptyRecord("prod", "web");
  const submodules = new Map<string, string>();
  /** A submodule is given by the digit that its commit repeats. */
  async function push(files: TestFiles, pins: Record<string, string | null> = {}) {
    for (const [path, digit] of Object.entries(pins)) digit ? submodules.set(path, digit) : submodules.delete(path);
    config.git("read-tree", "--empty");
    config.commit(files);
    for (const [path, digit] of submodules)
      config.git("update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},${path}`);
    config.git("commit", "--amend", "--allow-empty", "--no-edit");
    const resolved = resolveRecord(record, await restart({ path: "prod" }).poll());
    record = JSON.parse(JSON.stringify(takeIn({ ...resolved, operation: "running" }, 0)));
    return resolved.keepBecause ?? resolved.resolution;
  }
  const layout = { "prod/cluster.yaml": CLUSTER, "prod/pools": { symlink: "../shared" }, "shared/web.yaml": text };
  const foreign = { "prod/old": { symlink: "gone" }, "prod/data.json": POINTER, "shared/README.md": "" };
  const first = await push({ ...moduleOf("own"), ...layout, ...foreign }, { "prod/vendor": "1" });
  expect(first).toMatchObject({ kind: "accepted" });
  return { push, text, layout, record: () => record };
}

describe("a pool that something unread may hide is not taken for removed", () => {
  const gone = { "shared/web.yaml": null };
  const templated = (text) => text.replace("repool.dev/v1alpha1", '{{ include "api" . }}');
  test.each([
    ["it grew too large", (text) => [{ "shared/web.yaml": text + LARGE }], "shared/web.yaml"],
    ["it became a pointer", () => [{ "shared/web.yaml": POINTER }], "shared/web.yaml"],
    ["it became a template", (text) => [{ "shared/web.yaml": templated(text) }], "shared/web.yaml"],
    ["it became a symlink to nothing", () => [{ "shared/web.yaml": { symlink: "gone" } }], "shared/web.yaml"],
    ["its directory moved from under the symlink", (text) => [{ shared: null, "common/web.yaml": text }], "prod/pools"],
    ["the symlink has a typo", () => [{ "prod/pools": { symlink: "../shard" } }], "prod/pools"],
    ["the symlink turned to a submodule", () => [{ "prod/pools": { symlink: "vendor/pools" } }], "prod/pools"],
    ["its directory became a submodule", () => [{ shared: null }, { shared: "2" }], "prod/pools"],
    ["it moved to a new pointer", () => [{ ...gone, "prod/web.json": POINTER }], "prod/web.json"],
  ])("%s", async (_, change, suspect) => {
    const { push, text, layout, record } = await startPool("Retain");
    const { accepted } = record();
    const held = notice("invalid", "ManifestInvalid", `may be hiding it:\n${suspect} is not read`);
    expect(await push(...change(text))).toEqual(held);
    expect(await push({ "README.md": "Later" })).toEqual(held);
    expect(record()).toMatchObject({ lifecycle: "Listed", accepted });

    // The message's remedy.
    expect(await push({ shared: null, ...layout, "shared/README.md": "" }, { shared: null })).toMatchObject({
      kind: "accepted",
      accepted: { attempt: accepted.attempt },
    });
    expect(await push(gone)).toEqual({ kind: "absent" });
  });

  test("it may have moved into a submodule that was there, and would be destroyed", async () => {
    const { push } = await startPool();
    expect(await push(gone, { "prod/vendor": "2" })).toEqual(notice("invalid", "ManifestInvalid", "prod/vendor is"));
  });

  test("what changed before its removal, or after it, holds nothing", async () => {
    const { push } = await startPool();
    await push({ "prod/new": { symlink: "gone" } }, { "prod/vendor": "2" });
    expect(await push({ ...gone, "prod/old": null })).toEqual({ kind: "absent" });
    expect(await push({}, { "prod/more": "3" })).toEqual({ kind: "absent" });
  });

  test("a submodule's update writes no record of a pool that would be kept", async () => {
    const { push, record } = await startPool("Retain");
    const { unread } = record().accepted;
    await push({}, { "prod/vendor": "2" });
    expect([unread.length, record().accepted.unread]).toEqual([3, unread]);
  });

  test("a record stays small among many unread files", async () => {
    const { push, record } = await startPool();
    await push(Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`prod/data/${n}.json`, POINTER])));
    expect(record().accepted.unread).toHaveLength(1);
    expect(await push({ ...gone, "prod/web.json": POINTER })).toMatchObject({ kind: "invalid" });
    expect(await push({ "prod/web.json": null })).toEqual({ kind: "absent" });
  });
});

test("the controller keeps a hidden pool's machines across a restart, and the plan says what it will do", async () => {
  const stage = new Stage();
  const actions = ({ changes }) => changes.map(({ name, action }) => `${action} ${name}`);
  const plans = (files) => Promise.all([stage.plan(files), stage.plan(files, { observe: stage.observe })]);
  const others = { api: {}, data: POINTER };
  await stage.merge(fleet({ ...others, web: { deletionPolicy: "Delete" } }));
  const { generations } = stage.record("web");

  const hidden = fleet({ ...others, renamed: POINTER });
  for (const plan of await plans(hidden)) {
    expect(actions(plan)).toEqual([]);
    expect(plan.problems).toEqual([{ message: expect.stringMatching(/^prod\/web: .*\nrenamed.yaml is not read/) }]);
  }
  await stage.merge(hidden);
  stage.crash(5);
  await stage.merge(fleet({ ...others, renamed: POINTER, api: { count: 3 } }));
  expect(stage.record("api").generations[0].units).toHaveLength(3);
  expect(stage.record("web")).toMatchObject({ lifecycle: "Listed", generations, status: { phase: "Invalid" } });

  const removed = fleet({ ...others, api: { count: 3 } });
  for (const plan of await plans(removed)) expect([actions(plan), plan.problems]).toEqual([["Delete web"], []]);
  await stage.merge(removed);
  expect(stage.record("web")).toBeUndefined();
  for (const plan of await plans(fleet({ api: { count: 3 } })))
    expect([actions(plan), plan.problems]).toEqual([[], []]);
});
