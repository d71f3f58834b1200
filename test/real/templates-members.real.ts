// The user data of control-plane machines. test/guest boots it.
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { BUILT_IN_TEMPLATES } from "../../controller/cli/release.ts";
import { scratchDirectory } from "../support/git.ts";
import { requireIsolation } from "./isolation/isolate.ts";
import { condaPrefix } from "./programs.ts";
import {
  cloudInitSchema,
  fileIn,
  kubeadmValidate,
  MACHINE,
  moduleWith,
  outputOf,
  renderModule,
  saved,
} from "./templates-render.ts";

const ADDRESS = "10.40.0.7";
const OWN_TAINT = { key: "node-role.kubernetes.io/control-plane", value: "", effect: "NoSchedule" };
const TAINT = { key: "dedicated", value: "control", effect: "NoSchedule" };
const JOIN = {
  ...{ endpoint: "https://api.example.com:6443", token: "abcdef.0123456789abcdef" },
  ...{ ca_cert_hash: `sha256:${"ab".repeat(32)}`, certificate_key: "cd".repeat(32) },
};
const FIRST = { first_machine: MACHINE };

type Given = { repool?: object; repool_join?: object; [input: string]: unknown };

const render = ({ repool, repool_join, ...inputs }: Given, program?: string) =>
  renderModule(
    {
      repool: { cluster: "prod", role: "ControlPlane", machines: [MACHINE], labels: {}, taints: [TAINT], ...repool },
      repool_join: { ...JOIN, ...repool_join },
      ...{ node_cidr: "10.40.0.0/16", kubernetes_version: "1.34.3", ...inputs },
    },
    program,
  );

const configOf = (userData: string) => fileIn(userData, "kubeadm.yaml").replace("@ADDRESS@", ADDRESS);

/** kubeadm wants some device to have an address, even when it is told which to advertise. */
async function addDevice() {
  requireIsolation();
  const commands = ["link add members type bridge", `address add ${ADDRESS}/32 dev members`, "link set members up"];
  await execa({ input: commands.join("\n") })`ip -batch -`;
  onTestFinished(async () => void (await execa`ip link delete members`));
}

test("from the first machine's user data, kubeadm makes an API server that delays its shutdown", async () => {
  await addDevice();
  const inputs = { pod_cidr: "10.32.0.0/13", service_cidr: "172.20.0.0/16", api_server_names: ["k8s.example.org"] };
  const text = await render({ repool: FIRST, repool_join: { ca_cert_hash: "" }, ...inputs });
  expect(await render({ repool: FIRST, ...inputs }, "terraform")).toBe(text);
  expect(await cloudInitSchema(text)).toContain("Valid");
  expect(parseAllDocuments(configOf(text)).map((document) => document.toJS())).toMatchObject([
    { bootstrapTokens: [{ token: JOIN.token, ttl: "2h" }], certificateKey: JOIN.certificate_key },
    { clusterName: "prod", controlPlaneEndpoint: "api.example.com:6443" },
  ]);

  const root = scratchDirectory();
  for (const { path, content } of parse(text).write_files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content.replace("@ADDRESS@", ADDRESS));
  }
  for (const phase of ["certs ca", "certs apiserver", "control-plane all"]) {
    await execa`${condaPrefix("node")}/bin/kubeadm init phase ${phase.split(" ")} --config=/etc/repool/kubeadm.yaml --rootfs=${root}`;
  }
  const podOf = (name: string) => parse(readFileSync(join(root, `etc/kubernetes/manifests/${name}.yaml`), "utf8")).spec;
  const flags = [
    `--advertise-address=${ADDRESS}`,
    "--shutdown-delay-duration=30s",
    "--service-cluster-ip-range=172.20.0.0/16",
  ];
  expect(podOf("kube-apiserver")).toMatchObject({
    terminationGracePeriodSeconds: 90,
    containers: [{ image: "registry.k8s.io/kube-apiserver:v1.34.3", command: expect.arrayContaining(flags) }],
  });
  expect(podOf("kube-controller-manager").containers[0].command).toContain("--cluster-cidr=10.32.0.0/13");
  const { stdout } = await execa`openssl x509 -noout -ext subjectAltName -in ${root}/etc/kubernetes/pki/apiserver.crt`;
  for (const name of ["api.example.com", "k8s.example.org", ADDRESS]) expect(stdout).toContain(name);
  await execa`systemd-analyze verify --man=no ${root}/etc/systemd/system/repool-stop-api-server.service`;
});

test("a later machine joins as a member, with the same patch and with kubeadm's taint once", async () => {
  await addDevice();
  const text = await render({
    repool: { first_machine: "web-k3f2a-9", taints: [TAINT, { ...OWN_TAINT, value: "x" }] },
  });
  expect((await kubeadmValidate(configOf(text))).stdout).toBe("ok");
  expect(parse(configOf(text))).toMatchObject({
    discovery: { bootstrapToken: { token: JOIN.token, caCertHashes: [JOIN.ca_cert_hash] } },
    controlPlane: { certificateKey: JOIN.certificate_key, localAPIEndpoint: { advertiseAddress: ADDRESS } },
    nodeRegistration: { name: MACHINE, taints: [OWN_TAINT, TAINT] },
    patches: { directory: "/etc/repool/patches" },
  });
  expect(fileIn(text, "patches/kube-apiserver+json.json")).toContain("--shutdown-delay-duration");
  for (const name of ["join.sh", "stop-api-server.sh"]) await execa`bash -n ${saved(fileIn(text, name))}`;
  // Of EC2's 16 KB, this leaves room for labels and SSH keys.
  expect(text.length).toBeLessThan(11_000);
});

test("a first machine makes no second cluster behind an endpoint that answers", async () => {
  requireIsolation();
  const cwd = scratchDirectory();
  await execa({ cwd })`openssl req -x509 -newkey ed25519 -nodes -subj /CN=api -keyout server.pem -out server.pem`;
  const pem = readFileSync(join(cwd, "server.pem"));
  const server = createServer({ key: pem, cert: pem }, (_, response) => response.writeHead(500).end());
  onTestFinished(() => void server.close());
  await once(server.listen(16443, "127.0.0.1"), "listening");
  const text = await render({ repool: FIRST, repool_join: { endpoint: "https://127.0.0.1:16443" } });
  const script = fileIn(text, "join.sh").replace(/join_cluster\n$/, "retry() { exit 9; }; make_cluster");
  await expect(execa({ input: script })`bash`).rejects.toThrow("already answers at 127.0.0.1:16443");
});

const FLOATING = { floating_address: "10.40.0.9" };
test.each<[Given, string]>([
  [{ kubernetes_version: "1.34.3+k3s1", k3s_url: "https://api.invalid", k3s_token: "token" }, "needs kubeadm"],
  [{ repool_join: { certificate_key: null } }, "needs repool_join.certificate_key"],
  [{ repool_join: { ca_cert_hash: "" } }, "only its first machine"],
  [{ repool: FIRST, node_cidr: "10.100.0.0/24" }, "The pod_cidr (10.244.0.0/16)"],
  [{ api_server_names: ["api.example.com:6443"] }, "must be a DNS name"],
  [{ ...FLOATING, repool: { role: null } }, "Only a pool with role"],
  [{ ...FLOATING, repool_join: { endpoint: "https://10.40.0.8:6443" } }, "With a floating_address"],
  [{ ...FLOATING, repool_join: { endpoint: "https://10.40.0.9" } }, "With a floating_address"],
])("members that could not work are never planned: %j", async (given, message) => {
  await expect(render(given)).rejects.toThrow(message);
});

test("a Hetzner member knows its load balancer, and notices an endpoint that is another's", async () => {
  const module = moduleWith();
  const [locals] = readFileSync(join(BUILT_IN_TEMPLATES, "hetzner/pool/api.tf"), "utf8").match(/^locals .*?^}$/ms);
  const variables = ["stack", "repool_join", "load_balancer_id"].map((name) => `variable "${name}" {}`);
  const rest = [
    "locals { stack = var.stack }",
    'output "api" { value = [local.load_balancer_id, local.is_other_endpoint] }',
  ];
  writeFileSync(join(module, "main.tf"), [locals, ...variables, ...rest].join("\n"));
  const stack = { api_load_balancer_id: 7, api_endpoint: "https://10.40.0.2:6443" };
  const judge = (endpoint: string, more = {}) =>
    outputOf(module, "api", { stack, repool_join: { endpoint }, load_balancer_id: null, ...more });
  expect(await judge(stack.api_endpoint)).toEqual([7, false]);
  expect(await judge("https://api.example.com:6443")).toEqual([7, false]);
  expect(await judge("https://10.40.0.3:6443")).toEqual([7, true]);
  expect(await judge("https://10.40.0.3:6443", { load_balancer_id: 8 })).toEqual([8, false]);
  expect(await judge("https://10.40.0.3:6443", { stack: {} })).toEqual([null, false]);
});
