import { describe, expect, onTestFinished, test } from "vitest";
import { connectCluster } from "../../../controller/adapters/kubernetes/cluster.ts";
import { admin, documentedAccount, eventually, optionsFor } from "./fixture.ts";

const CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps";
const DAEMON_SETS = "/apis/apps/v1/namespaces/kube-system/daemonsets";

const asDocumented = async () => connectCluster(await optionsFor({ as: await documentedAccount({ optional: true }) }));
const outcomeOf = (request: Promise<void>) => request.then(() => "done").catch((error) => error.message);

async function create(collection: string, name: string, fields: object) {
  await admin.create(collection, { metadata: { name }, ...fields });
  onTestFinished(() => admin.delete(`${collection}/${name}`));
  return `${collection}/${name}`;
}

describe("the versions in kube-system", () => {
  test("kubeadm-config changes in one value, and only if that differs", async () => {
    const cluster = await asDocumented();
    await eventually(() => outcomeOf(cluster.setKubeadmVersion("v1.34.3"))).toMatch(/"kubeadm-config" not found/);
    const text = (version: string) =>
      `# Ours\nfuture:\n    kubernetesVersion: v1.33.4\nkubernetesVersion:  ${version} # was v1.33.4\nzone: 010\n`;
    const data = { ClusterConfiguration: text('"v1.33.4"'), other: "kept" };
    const path = await create(CONFIG_MAPS, "kubeadm-config", { data });
    await cluster.setKubeadmVersion("v1.34.3");
    const written = await admin.get(path);
    expect(written.data).toEqual({ ...data, ClusterConfiguration: text("v1.34.3") });
    await cluster.setKubeadmVersion("v1.34.3");
    expect(await admin.get(path)).toEqual(written);

    for (const ClusterConfiguration of [null, "kind: ClusterConfiguration", "kubernetesVersion:", "a: [", "- 1"]) {
      await admin.patch(path, "merge", { data: { ClusterConfiguration } });
      await expect(cluster.setKubeadmVersion("v1.34.3")).rejects.toThrow(/no ClusterConfiguration in YAML/);
    }
  });

  test("kube-proxy follows, if there is one whose tag is a plain version", async () => {
    const cluster = await asDocumented();
    await eventually(() => outcomeOf(cluster.setKubeProxyVersion("v1.34.3"))).toBe("done");
    const labels = { app: "kube-proxy" };
    const sidecar = { name: "sidecar", image: "sidecar:v1.33.4" };
    const template = (image: string) => ({
      metadata: { labels },
      spec: { nodeSelector: { none: "" }, containers: [sidecar, { name: "kube-proxy", image }] },
    });
    const spec = { selector: { matchLabels: labels }, template: template("none") };
    const path = await create(DAEMON_SETS, "kube-proxy", { spec });
    for (const [image, after = image] of [
      ["mirror:5000/kube-proxy:v1.33.4", "mirror:5000/kube-proxy:v1.34.3"],
      ["kube-proxy:v1.33.4-minimal"],
      [`kube-proxy:v1.33.4@sha256:${"0".repeat(64)}`],
      ["kube-proxy"],
    ]) {
      await admin.patch(path, "merge", { spec: { template: template(image) } });
      for (const _ of ["once", "again"]) await cluster.setKubeProxyVersion("v1.34.3");
      const { containers } = (await admin.get(path)).spec.template.spec;
      expect(containers.map((each) => each.image)).toEqual([sidecar.image, after]);
    }
  });
});
