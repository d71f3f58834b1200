import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { joinConfiguration } from "./aws/instances.ts";
import { cloudInitSchema, fileIn, kubeadmValidate, renderModule, saved } from "./templates-render.ts";

const TAINTS = [
  { key: "dedicated", value: "web", effect: "NoSchedule" },
  { key: "spot", value: "", effect: "PreferNoSchedule" },
];
const POOL = {
  repool: { machines: ["web-k3f2a-0"], labels: { "repool.dev/generation": "web-k3f2a", team: "web" }, taints: TAINTS },
  node_cidr: "10.40.0.0/16",
  kubelet_args: { "max-pods": "50" },
};
const JOIN = { token: "abcdef.0123456789abcdef", ca_cert_hash: `sha256:${"ab".repeat(32)}` };
const kubeadm = (endpoint: string) => ({ kubernetes_version: "1.34.3", repool_join: { ...JOIN, endpoint } });
const K3S = { kubernetes_version: "1.34.3+k3s1", k3s_url: "https://10.40.0.2:6443", k3s_token: "K10'$(x)::node:y" };

const render = (variables: object, program?: string) => renderModule({ ...POOL, ...variables }, program);

test.each([
  ["tofu", "https://api.example.com:6443", "api.example.com:6443"],
  ["terraform", "https://api.example.com/", "api.example.com:443"],
  ["tofu", "https://[fd00::1]", "[fd00::1]:443"],
] as const)("%s renders a join to %s that cloud-init and kubeadm accept", async (program, endpoint, address) => {
  const text = await render({ ...kubeadm(endpoint), ssh_authorized_keys: ["ssh-ed25519 AAAA"] }, program);
  expect(await cloudInitSchema(text)).toContain("Valid");
  expect((await kubeadmValidate(fileIn(text, "kubeadm.yaml"))).stdout).toBe("ok");
  expect(joinConfiguration(text)).toMatchObject({
    discovery: { bootstrapToken: { apiServerEndpoint: address, token: JOIN.token, caCertHashes: [JOIN.ca_cert_hash] } },
    nodeRegistration: {
      name: "web-k3f2a-0",
      taints: TAINTS,
      kubeletExtraArgs: [
        { name: "max-pods", value: "50" },
        { name: "node-labels", value: "repool.dev/generation=web-k3f2a,team=web" },
      ],
    },
  });
  // EC2's limit.
  expect(text.length).toBeLessThan(16_384);
});

test("those two checks do refuse a wrong file", async () => {
  const text = await render(kubeadm("https://api.example.com"));
  await expect(cloudInitSchema(text.replace('"permissions"', '"mode"'))).rejects.toThrow("write_files");
  await expect(kubeadmValidate(fileIn(text, "kubeadm.yaml").replace("taints", "tints"))).rejects.toThrow("tints");
});

test("containerd reads its settings, and bash the scripts", async () => {
  const text = await render(kubeadm("https://api.example.com"));
  const { stdout } = await execa`containerd --config ${saved(fileIn(text, "containerd.toml"))} config dump`;
  expect(stdout).toContain("SystemdCgroup = true");
  for (const script of [fileIn(text, "join.sh"), fileIn(await render(K3S), "join.sh")])
    await execa`bash -n ${saved(script)}`;
});

test("k3s gets its token in a private file, and on no command line", async () => {
  const text = await render(K3S);
  expect(await cloudInitSchema(text)).toContain("Valid");
  expect(parse(fileIn(text, "k3s/config.yaml"))).toEqual({
    server: K3S.k3s_url,
    token: K3S.k3s_token,
    "node-name": "web-k3f2a-0",
    "node-label": ["repool.dev/generation=web-k3f2a", "team=web"],
    "node-taint": ["dedicated=web:NoSchedule", "spot=:PreferNoSchedule"],
    "kubelet-arg": ["max-pods=50"],
  });
  const { runcmd, write_files } = parse(text);
  expect(runcmd).toEqual([["bash", "/opt/repool/join.sh"]]);
  expect(new Set(write_files.map(({ permissions }) => permissions))).toEqual(new Set(["0600"]));
});

test("k3s is told of registry mirrors", async () => {
  const text = await render({ ...K3S, registry_mirrors: { "docker.io": "https://mirror.invalid" } });
  expect(parse(fileIn(text, "k3s/registries.yaml"))).toEqual({
    mirrors: { "docker.io": { endpoint: ["https://mirror.invalid"] } },
  });
});

test.each([
  [{ ...K3S, nodes: { "web-k3f2a-0": { provider_id: "a b" } } }, "may hold only letters"],
  [{ ...K3S, package_repository: "http://mirror.invalid" }, "must be an https:// URL"],
  [{ ...K3S, registry_mirrors: { "https://docker.io": "mirror.invalid" } }, "a registry's name with a URL"],
  [{ kubernetes_version: "1.34.3" }, "no way to join"],
  [{ ...K3S, kubernetes_version: "1.34.3" }, "For k3s, set all"],
  [{ ...K3S, kubelet_args: { "node-labels": "a=b" } }, "cannot set a node's labels"],
])("machines that could not join are never planned: %j", async (variables, message) => {
  await expect(render(variables)).rejects.toThrow(message);
});
