import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { BUILT_IN_TEMPLATES } from "../../controller/cli/release.ts";
import { withClusterVersion } from "../../controller/config/template/cluster-version.ts";
import { inputProblems } from "../../controller/config/template/inputs.ts";
import { selectModule } from "../../controller/config/template/select.ts";
import { CLUSTER, pool, read } from "../manifest/samples.ts";

const readWith = (version: string, more = "") =>
  read({ "cluster.yaml": `${CLUSTER}spec:\n  kubernetesVersion: ${version}\n`, "web.yaml": pool({ more }) });

test.each(["1.30", "1.34", "1.34.3", "v1.34.3", "1.34.3+k3s1", "1.34.1-gke.1200"])(
  "%s stays as typed",
  async (text) => {
    const { clusters, problems } = await readWith(text);
    expect([clusters[0].spec.kubernetesVersion, problems]).toEqual([text, []]);
  },
);

test.each(["1", "1,34", "latest", "1.34.x", "2.0.0", "1.034", '"~1.34"', "1.34.3.1"])(
  "%s is no version",
  async (text) => {
    expect((await readWith(text)).problems).toEqual([expect.stringMatching(/^cluster.yaml:5:22: .* such as 1.34.3/)]);
  },
);

test.each([
  ["1.34.9", undefined],
  ["1.31.0+k3s1", undefined],
  ["stable", undefined],
  ["1.35", "may not be newer than the API server"],
  ["1.30", "may not be 4 minor versions behind"],
])("a pool at %s in a Cluster at 1.34.3", async (version, why) => {
  const { problems } = await readWith("1.34.3", `inputs: { kubernetes_version: ${version} }`);
  expect(problems).toEqual(why ? [expect.stringMatching(`^web.yaml:9:33: .* is ${version}, .*${why}`)] : []);
});

test("a kubelet before 1.25 may be only two minor versions behind", async () => {
  expect((await readWith("1.27", "inputs: { kubernetes_version: 1.24.1 }")).states).toEqual(["prod/web invalid"]);
});

test("a control-plane pool needs a version with its patch, as kubeadm does", () => {
  const problemAt = (kubernetesVersion: string, role: string) => {
    const spec = { cluster: "prod", role, inputs: {}, secretInputs: [], env: [] };
    const clusters = [{ kind: "valid", name: "prod", spec: { kubernetesVersion } }];
    return withClusterVersion(spec, { variables: [{ name: "kubernetes_version" }] }, { clusters }, null).problem;
  };
  expect(problemAt("1.34", "ControlPlane")).toMatch(/is 1.34, but kubeadm needs .* 1.34.0/);
  expect([problemAt("1.34.3", "ControlPlane"), problemAt("1.34", "Worker")]).toEqual([undefined, undefined]);
});

test("the guide's EKS manifests fit their templates, and need the Cluster's version to", async () => {
  const guide = readFileSync(new URL("../../docs/guides/upgrades.md", import.meta.url), "utf8");
  const set = await read(/## EKS.*?```yaml\n(.*?)```/s.exec(guide)[1]);
  const tree = await readDirectoryTree(BUILT_IN_TEMPLATES);
  expect([set.problems, set.pools.length]).toEqual([[], 2]);
  for (const { spec } of set.pools) {
    const { contract } = await selectModule(tree, spec.template.path, "opentofu");
    expect(inputProblems(withClusterVersion(spec, contract, set, null).spec, contract)).toEqual([]);
    expect(inputProblems(spec, contract).join()).toContain("kubernetes_version");
  }
});
