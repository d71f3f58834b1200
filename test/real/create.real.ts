import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { commitFiles, isolatedGit } from "../../controller/sandbox/repositories.ts";
import { createFleet, eventually, manifest } from "../support/fleet.ts";
import { OFFERS, type Running, startRepool } from "../support/repool.ts";
import { type Cluster, startCloud, startKubeadmCluster } from "./control-plane/cluster.ts";

const PASSWORD = "0123456789012345";
const NETWORK = `
  variable "directory" {}
  variable "endpoint" {}
  variable "password" { sensitive = true }
  resource "local_sensitive_file" "network" {
    filename = "\${var.directory}/network"
    content  = var.password
    lifecycle {
      precondition {
        condition     = var.password == "${PASSWORD}"
        error_message = "The cloud refuses that password."
      }
    }
  }
  output "api_endpoint" { value = var.endpoint }`;

/** A config repo for a cluster that does not exist, and a laptop with no kubeconfig. */
async function laptopFor(cloud: Cluster) {
  const { directory, toolbox, endpoint } = cloud;
  const processes: Running[] = [];
  onTestFinished(async () => {
    await Promise.all(processes.map((process) => process.stop("SIGKILL")));
    await cloud.stop();
  });
  const git = await isolatedGit(process.env);
  const templates = join(directory, "templates");
  await git(directory, "init", "--initial-branch=main", templates);
  const read = (file: string) => readFileSync(new URL(`control-plane/template/${file}`, import.meta.url), "utf8");
  const files = {
    "pool/main.tf": read("main.tf"),
    "pool/repool.yaml": read("repool.yaml"),
    "network/main.tf": NETWORK,
  };
  await commitFiles(git, templates, "Add the templates", files);
  await git(templates, "tag", "v1");

  const [state, secrets] = [join(directory, ".local/state/repool"), join(directory, "secrets.yaml")];
  // The password is typed with no quotes, and would be a number to YAML.
  writeFileSync(secrets, `kind: Secret\nmetadata: { name: cloud }\nstringData:\n  password: ${PASSWORD}\n`);
  const env = { ...toolbox.env, ...OFFERS, HOME: directory };
  function command(args: string[], more = {}) {
    processes.push(startRepool(args, { ...env, ...more }));
    return processes.at(-1);
  }
  const site = { sandbox: { git }, scratch: directory, command } as never;
  const fleet = await createFleet(site, "prod");
  const template = (path: string) => ({ repository: templates, path, tag: "v1" });
  const push = ({ count = 1, joinTimeout = "10m", kubeadm = {} }) =>
    fleet.push({
      "cluster.yaml": manifest("Cluster", "prod", { join: { kubeadm: { certificatesSecret: "pki", ...kubeadm } } }),
      "network.yaml": manifest("SharedStack", "network", {
        cluster: "prod",
        template: template("network"),
        inputs: { directory, endpoint },
        secretInputs: [{ name: "password", secret: { name: "cloud", key: "password" } }],
      }),
      "control.yaml": manifest("NodePool", "control", {
        cluster: "prod",
        role: "ControlPlane",
        count,
        uses: ["network"],
        template: template("pool"),
        inputs: { directory, image: "first" },
        rollout: { minReady: "0s", soak: "0s", loadBalancerDelay: "1s", joinTimeout },
      }),
    });
  return {
    fleet,
    push,
    state,
    secrets,
    create: (...flags: string[]) => command(["create", "prod", "--repo", fleet.repo, "--secrets", secrets, ...flags]),
    output: () => processes.map(({ output }) => output.stdout + output.stderr).join(""),
    built: () => readdirSync(join(directory, "machines")),
    refs: async () => (await git(fleet.repo, "for-each-ref", "--format=%(refname)")).split("\n"),
  };
}

test("a cluster is made from nothing, though the command is killed and its disk lost, and then grows by itself", async () => {
  const cloud = await startCloud();
  const { fleet, push, state, create, output, built, refs } = await laptopFor(cloud);
  const commit = await push({ count: 3 });
  const killed = create();
  await eventually(() => /to start the cluster|^error/m.test(killed.output.stderr), output);
  expect(killed.output.stderr).not.toMatch(/^error/m);
  await killed.stop("SIGKILL");
  rmSync(join(state, "create"), { recursive: true });
  const [first] = cloud.machines.keys();

  const done = await create().ended;
  expect(done.code, done.stderr).toBe(0);
  const kubeconfig = join(state, "prod.kubeconfig");
  expect(done.stdout).toContain(`export KUBECONFIG=${kubeconfig}`);
  expect(statSync(kubeconfig).mode & 0o077).toBe(0);
  expect([...cloud.machines.keys()]).toEqual([first]);
  expect(readFileSync(join(cloud.directory, "network"), "utf8")).toBe(PASSWORD);
  expect(readdirSync(join(state, "create"))).toEqual([]);

  const admin = await connect({ kind: "file", path: kubeconfig });
  const uid = await admin.readUid();
  expect((await refs()).filter((ref) => ref.includes("backup"))).toEqual([`refs/repool/backup/prod/${uid}`]);
  const { join: given } = JSON.parse(readFileSync(join(cloud.directory, "machines", `${first}.json`), "utf8"));
  for (const name of ["kubeadm-certs", `bootstrap-token-${given.token.slice(0, 6)}`])
    await expect(admin.get(`/api/v1/namespaces/kube-system/secrets/${name}`)).rejects.toThrow(/not found/);

  for (const flags of [[], ["--destroy"]]) {
    const again = await create(...flags).ended;
    expect(again.stderr).toContain('the cluster "prod" exists');
    expect(again.code).toBe(1);
  }

  fleet.start([], { KUBECONFIG: kubeconfig });
  await fleet.until("control", { phase: "Ready", reason: "AsDesired", configCommit: commit });
  const members = (await cloud.members()).flatMap(({ name, isLearner }) => (isLearner ? [] : name)).sort();
  expect(members).toEqual([0, 1, 2].map((number) => first.replace(/0$/, `${number}`)));
  expect(built()).toHaveLength(3);
  expect(readdirSync(join(cloud.directory, "backends")).sort()).toEqual(members);
  expect(cloud.problems).toEqual([]);

  const history = await execa({ cwd: fleet.repo })`git log --patch --branches`;
  const keys = ["ca.key", "etcd/ca.key", "sa.key"].map((file) => cloud.machines.get(first).pki(file).split("\n")[1]);
  for (const secret of [PASSWORD, given.token.slice(7), given.certificate_key, ...keys])
    expect(output() + history.stdout).not.toContain(secret);
});

test("each run mends a wrong password or a first machine that never starts, and --destroy leaves nothing", async () => {
  const cloud = await startCloud();
  const { push, state, secrets, create, built, refs } = await laptopFor(cloud);
  cloud.faults.push("dead", "dead");
  await push({ joinTimeout: "5s" });
  const right = readFileSync(secrets, "utf8");
  writeFileSync(secrets, right.replace(PASSWORD, "not-the-password"));
  const refused = await create().ended;
  expect(refused.stderr).toMatch(
    /^error: not finished.*^stack.network: EngineFailed.*The cloud refuses that password/ms,
  );
  expect(refused.stderr).not.toContain("not-the-password");
  writeFileSync(secrets, right);

  const machines = [];
  for (const _ of [1, 2]) {
    const { code, stderr } = await create().ended;
    expect(stderr).toContain("the cluster has not started within rollout.joinTimeout");
    expect(code).toBe(1);
    machines.push(...built());
  }
  expect(machines).toHaveLength(2);
  expect(machines[0]).not.toBe(machines[1]);
  expect(existsSync(join(state, "prod.kubeconfig"))).toBe(false);

  const destroyed = await create("--destroy").ended;
  expect(destroyed.stdout, destroyed.stderr).toBe("Nothing is left of prod.\n");
  expect([...built(), ...readdirSync(join(cloud.directory, "backends"))]).toEqual([]);
  expect(existsSync(join(cloud.directory, "network"))).toBe(false);
  expect(await refs()).toEqual(["refs/heads/main"]);
});

test("no first machine is put behind the endpoint of a cluster that runs", async () => {
  const cloud = await startKubeadmCluster();
  const { push, create, built } = await laptopFor(cloud);
  await push({ kubeadm: { endpoint: cloud.endpoint } });
  const { code, stderr } = await create().ended;
  expect(stderr).toContain(`no cluster is created at ${cloud.endpoint}, because a server answers there`);
  expect(code).toBe(1);
  expect(built()).toEqual([]);
  expect(existsSync(join(cloud.directory, "network"))).toBe(false);
});
