import { CONTROL_PLANE_LABELS } from "../../../controller/api/names.ts";
import type { World } from "../world.ts";
import type { Operation } from "./apply.ts";
import type { FakeMember } from "./members.ts";
import { HOSTNAME } from "./scheduler.ts";

export const minorOf = (version: string) => Number(version.split(".")[1]);
export const patchOf = (version: string) => Number(version.split(".")[2]);

const [ROLE] = CONTROL_PLANE_LABELS;

/** The versions of three API servers behind a load balancer. */
export class ApiServers {
  readonly #managed = Array<string>(3).fill("1.34.3");
  /** The versions in the ConfigMap kubeadm-config and in the image of kube-proxy. */
  kubeadm = "1.34.3";
  kubeProxy = "1.34.3";
  /** Whether repool is not the last to have written kubeadm-config. */
  wasKubeadmEdited = false;
  #haveNodes = false;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  /** With a control-plane pool, they run beside etcd's members. The one that was made by hand is never upgraded. */
  get members(): string[] {
    const started = [...this.#world.members.all.values()].filter(({ hasStarted }) => hasStarted);
    return started.length > 0 ? started.map((member) => this.versionOf(member)) : this.#managed;
  }

  versionOf({ version }: FakeMember): string {
    return version ?? this.#managed[0];
  }

  begin(version: string): void {
    this.#managed.fill(version);
    [this.kubeadm, this.kubeProxy] = [version, version];
  }

  write(what: "kubeadm" | "kubeProxy", version: string, isByHand = false): void {
    if (what === "kubeadm") this.wasKubeadmEdited = isByHand;
    if (this[what] === version) return;
    this.#world.note(`kubernetes: the version of ${what} is ${version}`);
    this.#world.events.emit(what, version);
    this[what] = version;
  }

  /** Gives them Nodes, and a load balancer that always picks the member that is upgraded first. */
  registerNodes(): void {
    const { kubernetes, etcd } = this.#world;
    this.#haveNodes = true;
    for (const [index, version] of this.members.entries()) {
      const [name, taint] = [`control-${index}`, { key: ROLE, value: "", effect: "NoSchedule" } as const];
      kubernetes.addNode(name, { [ROLE]: "", [HOSTNAME]: name }, [taint], version);
    }
    this.#world.events.on("restored", () => {
      for (const [index, version] of this.members.entries())
        etcd.nodes.patch(`control-${index}`, { kubeletVersion: `v${version}` });
    });
  }

  /** What `/version` says, when it is asked many times. */
  answers(): string[] {
    return [...new Set(this.#haveNodes ? this.members.slice(0, 1) : this.members)].map(
      (each) => `v${each}-eks-3cfe0ce`,
    );
  }

  set(member: number, version: string): void {
    this.#world.note(`kubernetes: API server ${member} runs ${version}`);
    this.#world.events.emit("apiServer", this.members[member], version);
    this.members[member] = version;
    if (this.#haveNodes) this.#world.etcd.nodes.patch(`control-${member}`, { kubeletVersion: `v${version}` });
  }

  /** What a stack's apply does to them. Unlike a real cloud, it refuses no version. */
  operationsFor(version: string | undefined): Operation[] {
    return this.members.flatMap((present, member) =>
      version && present !== version ? { name: `api-server-${member}`, update: () => this.set(member, version) } : [],
    );
  }
}
