import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { parse } from "yaml";
import { readApiServers } from "../../../controller/adapters/kubernetes/actions/control-plane.ts";
import { type Api, connect } from "../../../controller/adapters/kubernetes/client/api.ts";
import { systemClock } from "../../../controller/adapters/os/clock.ts";
import { startChild } from "../../../controller/sandbox/child.ts";
import { followDirectory } from "../../../controller/sandbox/kubelets/directory.ts";
import { startKubelets } from "../../../controller/sandbox/kubelets/kubelets.ts";
import { eventually } from "../../support/fleet.ts";
import { testPrograms } from "../../support/programs.ts";
import { requireIsolation } from "../isolation/isolate.ts";
import { condaPrefix } from "../programs.ts";
import { isReady, startBalancer } from "./balancer.ts";
import { API_PORT, type Join, Machine } from "./machine.ts";

export type Cluster = Awaited<ReturnType<typeof startKubeadmCluster>>;

export const FIRST_MACHINE = "handmade";

/** On the loopback device of the test's own network namespace. A Service's endpoint may not be in 127.0.0.0/8. */
const NETWORK = "10.77.0";
const DEVICE = "kubeadm0";
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** A cluster that kubeadm has made on one machine. */
export async function startKubeadmCluster(firstVersion?: string) {
  const cloud = await startCloud();
  cloud.setBackend(FIRST_MACHINE, true);
  await cloud.init(cloud.addMachine(FIRST_MACHINE, firstVersion), { origin: FIRST_MACHINE });
  return cloud;
}

/**
 * A load balancer, and a cloud in which each file in `machines/` is a machine that makes or joins the cluster behind it.
 * The kubelets are simulated, and one controller manager runs beside the machines.
 */
export async function startCloud() {
  requireIsolation();
  const toolbox = await testPrograms();
  const directory = await mkdtemp(join(tmpdir(), "repool-kubeadm-"));
  const [kubeletsDir, machinesDir, backendsDir] = ["kubelets", "machines", "backends"].map((name) => {
    mkdirSync(join(directory, name));
    return join(directory, name);
  });
  await execa`ip address replace ${NETWORK}.1/24 dev lo`;
  // kubeadm wants some other device to have an address, even when it is told which to advertise.
  const device = [`link add ${DEVICE} type bridge`, `address add 10.77.1.1/32 dev ${DEVICE}`, `link set ${DEVICE} up`];
  await execa({ input: device.join("\n") })`ip -batch -`;
  const balancerAddress = `${NETWORK}.1`;
  const endpoint = `https://${balancerAddress}:${API_PORT}`;
  const over = new AbortController();
  const machines = new Map<string, Machine>();
  /** How the next machines go wrong. */
  const faults: ("learner" | "lazy" | "dead")[] = [];
  /** What must never happen, and machines that failed by themselves. */
  const problems: string[] = [];
  /** Each time that the engine made or destroyed a machine. */
  const history: { name: string; at: number }[] = [];
  let api: Api;
  let first: Machine | undefined;
  let stopCluster = async () => {};

  function addMachine(name: string, version?: string): Machine {
    const site = { directory, kubelets: kubeletsDir, toolbox, api: () => api };
    machines.set(name, new Machine(site, name, `${NETWORK}.${machines.size + 2}`, version));
    return machines.get(name);
  }

  const backends = () => readdirSync(backendsDir).flatMap((name) => machines.get(name)?.address ?? []);
  const balancer = await startBalancer(balancerAddress, backends, () => first?.pki("ca.crt"));
  const kubeconfigPath = () => join(first.root, "etc/kubernetes/super-admin.conf");

  /** What `kubeadm init` does. */
  async function init(machine: Machine, labels: object, given?: Join) {
    await machine.init(endpoint);
    first = machine;
    const kubeconfig = kubeconfigPath();
    api = await connect({ kind: "file", path: kubeconfig });
    await eventually(
      () => isReady(first.address, first.pki("ca.crt")),
      () => first.logTails(),
    );
    const controllers = "bootstrapsigner,tokencleaner,garbagecollector,nodelifecycle,podgc,serviceaccount";
    const manager = startChild(
      toolbox.path("kube-controller-manager"),
      [`--kubeconfig=${kubeconfig}`, "--secure-port=0", "--leader-elect=false", `--controllers=${controllers}`],
      { cwd: directory, env: {}, logFile: join(directory, "kube-controller-manager.log") },
    );
    void manager.exited.then(async () => over.signal.aborted || problems.push(await manager.logTail()));
    const timings = { bootMs: 0, podStartMs: 100, podStopMs: 100 };
    const kubelets = await startKubelets({ api, clock: systemClock, log: SILENT, machinesDir: kubeletsDir, timings });
    const watching = watchQuorum();
    stopCluster = async () => {
      kubelets.stop();
      await Promise.all([watching, manager.stop()]);
    };
    await first.register(labels, "init phase mark-control-plane");
    // kubeadm 1.33 needs the Node for this.
    await first.kubeadm("init phase upload-config all");
    await (given ? first.offerJoin(given.token, given.certificate_key) : first.kubeadm("init phase bootstrap-token"));
  }

  /** With etcd's own client, so that no code of repool's is the judge. */
  function etcdctl(...args: string[]) {
    const pki = join(first.root, "etc/kubernetes/pki/etcd");
    const living = [...machines.values()].filter(({ runsEtcd }) => runsEtcd);
    const flags = [
      `--endpoints=${living.map(({ address }) => `https://${address}:2379`)}`,
      `--cacert=${pki}/ca.crt`,
      `--cert=${pki}/healthcheck-client.crt`,
      `--key=${pki}/healthcheck-client.key`,
    ];
    return execa(join(condaPrefix("etcdctl"), "bin", "etcdctl"), [...flags, ...args]);
  }

  async function members() {
    const { stdout } = await etcdctl("member", "list");
    return stdout.split("\n").map((line) => {
      const [id = "", , name = "", , , isLearner] = line.split(", ");
      return { id, name, isLearner: isLearner === "true" };
    });
  }

  /** A lone member that has lost its quorum still lists the others. */
  async function watchQuorum() {
    for (; !over.signal.aborted; await sleep(2000)) {
      const running = () => [...machines.values()].filter(({ runsEtcd }) => runsEtcd).map(({ name }) => name);
      const before = running();
      const voters = (await members().catch(() => [])).filter(({ isLearner }) => !isLearner);
      const living = voters.filter(({ name }) => [...before, ...running()].includes(name));
      if (voters.length > 0 && living.length <= voters.length / 2 && !over.signal.aborted)
        problems.push(`quorum is lost: ${living.length} of ${voters.length} voters run`);
    }
  }

  async function destroy(machine: Machine) {
    const isMember = (await members().catch(() => [])).some(({ name }) => name === machine.name);
    if (isMember) problems.push(`${machine.name} is destroyed while it is a member`);
    await machine.powerOff();
  }

  followDirectory(
    machinesDir,
    (file, text) => {
      const name = file.replace(/\.json$/, "");
      history.push({ name, at: Date.now() });
      if (text === undefined) return void destroy(machines.get(name));
      const { labels, version, join: given, first: isFirst } = JSON.parse(text);
      const [machine, fault] = [addMachine(name, version ?? undefined), faults.shift()];
      if (fault === "dead") return;
      (isFirst ? init(machine, labels, given) : machine.join(labels, given, fault))
        .then(() => machine.heedStopRequest())
        .catch(
          (error) => machine.isOn && problems.push(`${name} failed to join: ${error.message}\n${machine.logTails()}`),
        );
    },
    over.signal,
  );

  return {
    get api() {
      return api;
    },
    get kubeconfig() {
      return kubeconfigPath();
    },
    get adminTls() {
      const { user } = parse(readFileSync(kubeconfigPath(), "utf8")).users[0];
      const [cert, key] = ["client-certificate-data", "client-key-data"].map((field) => atob(user[field]));
      return { ca: first.pki("ca.crt"), cert, key };
    },
    directory,
    toolbox,
    endpoint,
    balancerAddress,
    init,
    machines,
    faults,
    problems,
    history,
    addMachine,
    etcdctl,
    members,
    serviceAddresses: async () => (await readApiServers(api)).addresses,
    setBackend: (name: string, isListed: boolean) =>
      isListed ? writeFileSync(join(backendsDir, name), "") : rmSync(join(backendsDir, name), { force: true }),
    async stop() {
      over.abort();
      balancer.stop();
      await Promise.all([stopCluster(), ...[...machines.values()].map((machine) => machine.powerOff())]);
      await execa`ip link delete ${DEVICE}`;
      await rm(directory, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
