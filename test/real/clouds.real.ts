// The Google Cloud and Azure templates, against the real providers' schemas. The providers are mocked, and call nothing.
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { checkInputs } from "../../controller/config/template/check/files.ts";
import { builtIn, initTemplate } from "./clouds/template.ts";

/** Outside the templates, where they would be part of every pool's fingerprint. */
const TESTS = fileURLToPath(new URL("clouds", import.meta.url));

test.each(["gcp/shared", "gcp/pool", "azure/shared", "azure/pool"])(
  "%s is valid, and passes its tests",
  async (path) => {
    const { cwd, tofu } = await initTemplate(path);
    const name = path.replace("/", "-");
    for (const file of readdirSync(TESTS).filter((file) => file.startsWith(`${name}.`))) {
      copyFileSync(join(TESTS, file), join(cwd, file));
    }
    expect(JSON.parse((await tofu({ reject: false })`tofu validate -json`).stdout).diagnostics).toEqual([]);
    const runs = readFileSync(join(cwd, `${name}.tftest.hcl`), "utf8").match(/^run /gm)?.length;
    expect((await tofu`tofu test -no-color`).stdout).toContain(`${runs} passed, 0 failed.`);
  },
);

const VERSION = { kubernetes_version: "1.34.3" };
const GALLERY = "/subscriptions/0/resourceGroups/a/providers/Microsoft.Compute/galleries/ours/images/ubuntu";
const GOOD = {
  "gcp/shared": { project: "my-project", region: "europe-west1" },
  "gcp/pool": { ...VERSION, image: "projects/a/global/images/b", zones: ["us-east1-b"], labels: { team: "web" } },
  "azure/shared": {
    subscription_id: "01234567-89ab-cdef-0123-456789abcdef",
    resource_group: "Prod",
    location: "westeurope",
    tags: { "cost center": "42" },
  },
  "azure/pool": { ...VERSION, image: `${GALLERY}/versions/1.0.0`, ssh_public_key: "ssh-rsa AAAA", zones: [1, 2] },
};

test.each([
  ["gcp/shared", "project", "123456789012"],
  ["gcp/shared", "region", "europe-west1-b"],
  ["gcp/shared", "ingress", [{ port: 22, cidrs: [] }]],
  ["gcp/shared", "trusted_cidrs", ["10.0.0.0/33"]],
  ["gcp/pool", "image", "projects/ubuntu-os-cloud/global/images/family/ubuntu-2404-lts-amd64"],
  ["gcp/pool", "image", "ubuntu-os-cloud/ubuntu-2404-lts-amd64"],
  ["gcp/pool", "labels", { "example.com/team": "web" }],
  ["gcp/pool", "labels", { team: "Web" }],
  ["gcp/pool", "labels", { "repool-owner": "other" }],
  ["azure/shared", "location", "West Europe"],
  ["azure/shared", "subscription_id", "01234567-89AB-CDEF-0123-456789ABCDEF"],
  ["azure/shared", "tags", { "example.com/team": "web" }],
  ["azure/pool", "tags", { "Repool-Owner": "other" }],
  ["azure/pool", "image", "Canonical:ubuntu-24_04-lts:server:latest"],
  ["azure/pool", "image", GALLERY],
  ["azure/pool", "ssh_public_key", "ecdsa-sha2-nistp256 AAAA"],
  ["azure/pool", "zones", ["westeurope-1"]],
] as const)("%s refuses the %s %j before any engine runs", async (path, input, value) => {
  const { contract } = await builtIn(path);
  expect(checkInputs(contract, GOOD[path], [])).toEqual([]);
  const problems = checkInputs(contract, { ...GOOD[path], [input]: value }, []);
  expect(problems[0]?.message).toContain(input);
});
