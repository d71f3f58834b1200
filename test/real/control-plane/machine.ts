import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { execa, type ResultPromise } from "execa";
import { parse, parseAllDocuments, stringify } from "yaml";
import type { Api } from "../../../controller/adapters/kubernetes/client/api.ts";
import { STOP_API_SERVER_ANNOTATION } from "../../../controller/api/names.ts";
import { KUBERNETES_VERSION } from "../../../controller/sandbox/programs/catalog.ts";
import type { Toolbox } from "../../../controller/sandbox/programs/toolbox.ts";
import { condaPrefix } from "../programs.ts";

export const API_PORT = 6443;

export type Join = { endpoint: string; token: string; ca_cert_hash: string; certificate_key: string };

/** `kubelets` is the directory that the simulated kubelets follow. */
export type Site = { directory: string; kubelets: string; toolbox: Toolbox; api: () => Api };

/** The other version that a machine can have. It has no etcd of its own. */
const OLDER = { version: "1.33.4", bin: join(condaPrefix("olderServer"), "bin") };
/** kubeadm 1.33 has that phase too, but no command for it. */
const OLDER_ETCD_JOIN =
  "join --skip-phases=preflight,control-plane-prepare,kubelet-start,kubelet-wait-bootstrap,control-plane-join,wait-control-plane";
const API_VERSION = "kubeadm.k8s.io/v1beta4";

/**
 * A control-plane machine: a directory, an address, and real kubeadm, etcd and kube-apiserver. In place of a kubelet,
 * it runs the commands of kubeadm's static pods itself.
 */
export class Machine {
  readonly name: string;
  readonly address: string;
  readonly root: string;
  isOn = true;
  /** Of its kubeadm and its kubelet. That of its API server is kubeadm's to choose. */
  readonly #version: string;
  readonly #kubeadm: string;
  #isApiServerStopped = false;
  readonly #site: Site;
  readonly #processes = new Set<ResultPromise>();
  readonly #pods = new Map<string, ResultPromise>();

  constructor(site: Site, name: string, address: string, version = KUBERNETES_VERSION) {
    this.#version = version;
    this.#kubeadm = join(version === OLDER.version ? OLDER.bin : join(condaPrefix("node"), "bin"), "kubeadm");
    this.name = name;
    this.address = address;
    this.root = join(site.directory, "disks", name);
    this.#site = site;
    mkdirSync(this.root, { recursive: true });
  }

  get runsEtcd(): boolean {
    return this.isOn && this.#pods.get("etcd")?.exitCode === null;
  }

  logTails(): string {
    const logs = ["kubeadm", "etcd", "kube-apiserver"].map((name) => join(this.root, `${name}.log`));
    return logs.flatMap((log) => (existsSync(log) ? readFileSync(log, "utf8").slice(-1500) : [])).join("\n");
  }

  pki(file: string): string {
    return readFileSync(join(this.root, "etc/kubernetes/pki", file), "utf8");
  }

  async askVersion(): Promise<string> {
    const request = get({ host: this.address, port: API_PORT, path: "/version", ca: this.pki("ca.crt"), agent: false });
    const [response] = await once(request, "response");
    return ((await json(response)) as { gitVersion: string }).gitVersion;
  }

  /** The first machine of a cluster, as far as it needs no API server. */
  async init(endpoint: string): Promise<void> {
    const extraArgs = Object.entries({
      // So that clients have heard that it is leaving before its port closes.
      "shutdown-delay-duration": "3s",
      // With etcd 3.4 the cache fails watches with "Too large resource version".
      "watch-cache": "false",
      // The machines share a host name, and would fight over one Lease.
      "feature-gates": "APIServerIdentity=false",
    }).map(([name, value]) => ({ name, value }));
    this.#configure(
      { kind: "InitConfiguration", localAPIEndpoint: this.#endpoint(), nodeRegistration: this.#registration() },
      {
        kind: "ClusterConfiguration",
        kubernetesVersion: `v${this.#version}`,
        controlPlaneEndpoint: new URL(endpoint).host,
        apiServer: { extraArgs },
      },
    );
    for (const phase of ["certs all", "kubeconfig all", "etcd local", "control-plane apiserver"])
      await this.kubeadm(`init phase ${phase}`);
    for (const pod of ["etcd", "kube-apiserver"]) this.#startPod(pod);
  }

  /** `learner` stops where kubeadm has announced the member, and `lazy` leaves its promotion to someone else. */
  async join(labels: object, { endpoint, token, ca_cert_hash, certificate_key }: Join, fault?: "learner" | "lazy") {
    const bootstrapToken = { apiServerEndpoint: new URL(endpoint).host, token, caCertHashes: [ca_cert_hash] };
    this.#configure({
      kind: "JoinConfiguration",
      discovery: { bootstrapToken },
      nodeRegistration: this.#registration(),
      controlPlane: { certificateKey: certificate_key, localAPIEndpoint: this.#endpoint() },
    });
    await this.kubeadm("join phase control-plane-prepare all");
    const joining = this.kubeadm(this.#version === OLDER.version ? OLDER_ETCD_JOIN : "join phase etcd-join");
    const ended = joining.then(
      () => true,
      () => true,
    );
    while (!existsSync(this.#manifest("etcd"))) {
      if (!(await Promise.race([ended, sleep(100)]))) continue;
      await joining;
      if (!existsSync(this.#manifest("etcd")))
        throw new Error("kubeadm has ended, and has written no manifest for etcd");
    }
    if (fault === "learner") return;
    if (fault === "lazy") joining.kill("SIGKILL");
    await sleep(100);
    this.#startPod("etcd");
    await (fault ? ended : joining);
    this.#startPod("kube-apiserver");
    await this.register(labels, "join phase control-plane-join mark-control-plane");
  }

  async register(labels: object, markPhase: string): Promise<void> {
    if (!this.isOn) return;
    const { name, address } = this;
    writeFileSync(
      join(this.#site.kubelets, `${name}.json`),
      JSON.stringify({ name, labels, kubernetes_version: this.#version }),
    );
    await this.kubeadm(markPhase);
    // kubeadm finds etcd by its mirror pods.
    const annotations = {
      "kubernetes.io/config.mirror": name,
      "kubeadm.kubernetes.io/etcd.advertise-client-urls": `https://${address}:2379`,
    };
    await this.#site.api().create("/api/v1/namespaces/kube-system/pods", {
      metadata: { name: `etcd-${name}`, annotations, labels: { component: "etcd", tier: "control-plane" } },
      spec: { nodeName: name, containers: [{ name: "etcd", image: "etcd" }], tolerations: [{ operator: "Exists" }] },
    });
  }

  /** What a person does before a machine can join. It needs only this machine's disk, as a copy of that would do. */
  async offerJoin(token: string, certificateKey: string): Promise<void> {
    const file = join(this.root, "kubeadm.yaml");
    const [init, ...rest] = parseAllDocuments(readFileSync(file, "utf8")).map((document) => document.toJS());
    this.#configure({ ...init, certificateKey, bootstrapTokens: [{ token }] }, ...rest);
    for (const phase of ["bootstrap-token", "upload-certs --upload-certs"])
      await execa(this.#kubeadm, this.#kubeadmArgs(`init phase ${phase}`));
  }

  /** What the template contract asks of a machine. */
  async heedStopRequest(): Promise<void> {
    type Node = { metadata: { annotations?: Record<string, string> } };
    for (; this.isOn; await sleep(1000)) {
      const node = await this.#site
        .api()
        .get<Node>(`/api/v1/nodes/${this.name}`)
        .catch(() => undefined);
      if (node?.metadata.annotations?.[STOP_API_SERVER_ANNOTATION]) return this.stopApiServer();
    }
  }

  stopApiServer(): void {
    this.#isApiServerStopped = true;
    this.#pods.get("kube-apiserver")?.kill("SIGTERM");
  }

  async powerOff(): Promise<void> {
    this.isOn = false;
    rmSync(join(this.#site.kubelets, `${this.name}.json`), { force: true });
    for (const process of this.#processes) process.kill("SIGKILL");
    await Promise.allSettled(this.#processes);
  }

  kubeadm(command: string): ResultPromise {
    return this.#run(this.#kubeadm, this.#kubeadmArgs(command), "kubeadm");
  }

  #kubeadmArgs(command: string): string[] {
    return [...command.split(" "), "--config=/kubeadm.yaml", `--rootfs=${this.root}`];
  }

  #run(program: string, args: string[], log: string): ResultPromise {
    if (!this.isOn) throw new Error(`${this.name} is off`);
    const stdout = { file: join(this.root, `${log}.log`), append: true };
    const env = { ETCD_UNSUPPORTED_ARCH: process.arch };
    const options = { env, extendEnv: false, stdout, stderr: stdout, forceKillAfterDelay: false } as const;
    const child = execa(program, args, { ...options, buffer: false });
    this.#processes.add(child);
    child.catch(() => undefined);
    return child;
  }

  /** The machines share one network namespace, so each has its own address where it would have 127.0.0.1. */
  #startPod(pod: string): void {
    const [{ command, image }] = parse(readFileSync(this.#manifest(pod), "utf8")).spec.containers;
    const args = (command as string[])
      .slice(1)
      .filter(
        (flag) =>
          !/^--(listen-metrics-urls|feature-gates=InitialCorruptCheck|(experimental-)?watch-progress-notify)/.test(
            flag,
          ),
      )
      .map((flag) => flag.replace("https://127.0.0.1:2379,", "").replace("127.0.0.1", this.address))
      .map((flag) => flag.replace("=/", `=${this.root}/`));
    const isEtcd = pod === "etcd";
    const program = isEtcd ? process.env.REPOOL_TEST_ETCD || this.#site.toolbox.path("etcd") : this.#apiServerIn(image);
    // On one device, a connection seems to come from the address that it goes to.
    const own = isEtcd ? "--experimental-peer-skip-client-san-verification" : `--bind-address=${this.address}`;
    const child = this.#run(program, [...args, own], pod);
    this.#pods.set(pod, child);
    // An API server gives up while its etcd is still a learner, and a kubelet would start it again.
    const restart = () => this.isOn && !this.#isApiServerStopped && this.#startPod(pod);
    if (!isEtcd) child.catch(() => sleep(1000).then(restart));
  }

  #apiServerIn(image: string): string {
    if (image.endsWith(`:v${OLDER.version}`)) return join(OLDER.bin, "kube-apiserver");
    if (image.endsWith(`:v${KUBERNETES_VERSION}`)) return this.#site.toolbox.path("kube-apiserver");
    throw new Error(`no program is installed for the image ${image}`);
  }

  #manifest(pod: string): string {
    return join(this.root, "etc/kubernetes/manifests", `${pod}.yaml`);
  }

  #endpoint() {
    return { advertiseAddress: this.address, bindPort: API_PORT };
  }

  #registration() {
    return { name: this.name, criSocket: "unix:///run/containerd/containerd.sock" };
  }

  #configure(...documents: object[]): void {
    const texts = documents.map((document) => stringify({ apiVersion: API_VERSION, ...document }));
    writeFileSync(join(this.root, "kubeadm.yaml"), texts.join("---\n"));
  }
}
