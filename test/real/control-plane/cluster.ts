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
import { API_PORT, Machine } from "./machine.ts";

export type Cluster = Awaited<ReturnType<typeof startKubeadmCluster>>;

export const FIRST_MACHINE = "handmade";

/** On the loopback device of the test's own network namespace. A Service's endpoint may not be in 127.0.0.0/8. */
const NETWORK = "10.77.0";
const DEVICE = "kubeadm0";
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/**
 * A cluster that kubeadm has made on one machine, behind a load balancer, and a cloud in which each file in `machines/`
 * is a machine that joins it. The kubelets are simulated, and one controller manager runs beside the machines.
 */
export async function startKubeadmCluster(firstVersion?: string) {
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
  const faults: ("learner" | "lazy")[] = [];
  /** What must never happen, and machines that failed by themselves. */
  const problems: string[] = [];
  /** Each time that the engine made or destroyed a machine. */
  const history: { name: string; at: number }[] = [];
  let api: Api;

  function addMachine(name: string, version?: string): Machine {
    const site = { directory, kubelets: kubeletsDir, toolbox, api: () => api };
    machines.set(name, new Machine(site, name, `${NETWORK}.${machines.size + 2}`, version));
    return machines.get(name);
  }

  const first = addMachine(FIRST_MACHINE, firstVersion);
  await first.init(endpoint);
  writeFileSync(join(backendsDir, FIRST_MACHINE), "");
  const backends = () => readdirSync(backendsDir).flatMap((name) => machines.get(name)?.address ?? []);
  const balancer = await startBalancer(balancerAddress, backends, () => first.pki("ca.crt"));
  const kubeconfig = join(first.root, "etc/kubernetes/super-admin.conf");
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
  await first.register({ origin: FIRST_MACHINE }, "init phase mark-control-plane");
  // kubeadm 1.33 needs the Node for this.
  for (const phase of ["upload-config all", "bootstrap-token"]) await first.kubeadm(`init phase ${phase}`);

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
      const [id, , name, , , isLearner] = line.split(", ");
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
  const watching = watchQuorum();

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
      const { labels, version, join: given } = JSON.parse(text);
      const machine = addMachine(name, version ?? undefined);
      machine
        .join(labels, given, faults.shift())
        .then(() => machine.heedStopRequest())
        .catch(
          (error) => machine.isOn && problems.push(`${name} failed to join: ${error.message}\n${machine.logTails()}`),
        );
    },
    over.signal,
  );

  const { user } = parse(readFileSync(kubeconfig, "utf8")).users[0];
  const [cert, key] = ["client-certificate-data", "client-key-data"].map((field) => atob(user[field]));
  return {
    api,
    directory,
    kubeconfig,
    toolbox,
    endpoint,
    balancerAddress,
    adminTls: { ca: first.pki("ca.crt"), cert, key },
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
      kubelets.stop();
      balancer.stop();
      await Promise.all([watching, manager.stop(), ...[...machines.values()].map((machine) => machine.powerOff())]);
      await execa`ip link delete ${DEVICE}`;
      await rm(directory, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
