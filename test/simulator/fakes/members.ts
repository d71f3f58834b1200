import { CONTROL_PLANE_LABELS, STOP_API_SERVER_ANNOTATION } from "../../../controller/api/names.ts";
import type { ConnectControlPlane, Member } from "../../../controller/api/ports/control-plane.ts";
import type { PlannedChange } from "../../../controller/api/ports/engine.ts";
import { Failure } from "../../../controller/base/failure.ts";
import type { Instant } from "../../../controller/base/time.ts";
import type { Host } from "../host.ts";
import type { World } from "../world.ts";
import type { Machine } from "./cloud.ts";

/** With no machine, it was made outside repool and always runs. */
export type FakeMember = {
  id: string;
  name: string;
  machine?: Machine;
  /** Of its API server: what kubeadm-config said when it joined. */
  version?: string;
  isLearner: boolean;
  hasStarted: boolean;
  /** When its etcd crashed, though its machine runs. */
  crashedAt?: Instant;
  /** Whether it stops its API server when it is asked to. */
  heeds: boolean;
  isApiServerStopped?: boolean;
  /** Until then kubeadm means to promote it, and fails the join if someone else has. */
  kubeadmPromotesAt?: Instant;
};

/** As long as kubeadm goes on trying, given the scenarios' `joinTimeout`. */
const PATIENCE_MS = 50_000;

/**
 * etcd's membership, and what kubeadm does to it on each new machine. Unlike the real one it refuses no removal, so that
 * only repool's own checks protect its quorum.
 */
export class Members {
  readonly all = new Map<string, FakeMember>();
  /** The machines behind the load balancer. */
  readonly endpoint = new Set<string>();
  /** While this is set, a machine is attached to a load balancer that the endpoint does not lead to, unless it names its generation. */
  onlyReaches: string | undefined;
  /** The members whose etcd a firewall hides from the controller. */
  readonly hidden = new Set<string>();
  /** How many of the next Nodes go without the control plane's label. */
  unlabelled = 0;
  readonly hasCrashed = new Set<string>();
  /** By the id of a machine that has fetched the certificates: until when it may yet add itself. */
  readonly mayJoinUntil = new Map<number, Instant>();
  #leader: FakeMember | undefined;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    world.events.on("editNode", (_, { name, annotations }) => {
      const member = this.named(name);
      if (!member || !(STOP_API_SERVER_ANNOTATION in annotations)) return;
      if (this.onlyReaches && !this.isEndpointReady())
        world.fail("promise 12", `the API server on ${name} is to stop, and the endpoint leads to no other`);
      if (member.heeds) world.timeline.after(3000, () => this.stopApiServer(name));
    });
  }

  /** The cluster's first member. */
  found(name: string): void {
    this.#add({ name, isLearner: false, hasStarted: true, heeds: false });
  }

  named(name: string): FakeMember | undefined {
    return [...this.all.values()].find((member) => member.name === name);
  }

  voters(): FakeMember[] {
    return [...this.all.values()].filter(({ isLearner }) => !isLearner);
  }

  runs({ machine, hasStarted, crashedAt }: FakeMember): boolean {
    const isOn = !machine || (this.#world.cloud.machines.has(machine.id) && machine.silentSince === undefined);
    return isOn && hasStarted && crashedAt === undefined;
  }

  /** With `without`, whether it would if that machine died. */
  hasQuorum(without?: Machine): boolean {
    const voters = this.voters();
    return (
      voters.filter((member) => this.runs(member) && !(without && member.machine === without)).length >
      voters.length / 2
    );
  }

  isEndpointReady(): boolean {
    const isListed = ({ name, machine }: FakeMember) =>
      !machine || (this.endpoint.has(name) && name.startsWith(this.onlyReaches ?? ""));
    return [...this.all.values()].some((member) => isListed(member) && this.view(member).apiServer === "ready");
  }

  leader(): FakeMember | undefined {
    if (!this.#leader || !this.all.has(this.#leader.id) || !this.runs(this.#leader))
      this.#leader = this.voters().find((member) => this.runs(member));
    return this.#leader;
  }

  stopApiServer(name: string): void {
    const member = this.named(name);
    if (!member || member.isApiServerStopped) return;
    member.isApiServerStopped = true;
    this.#world.note(`the API server on ${name} stops`);
  }

  /** Some kubelets register before etcd starts, and some only afterwards. Some learners are left for repool to promote. */
  boot(machine: Machine): void {
    const { random, etcd, timeline, kubernetes } = this.#world;
    if (machine.flaw === "never-joins" || (machine.isDud && random.chance(0.5))) return;
    if (this.unlabelled > 0 && this.unlabelled--) delete machine.labels[CONTROL_PLANE_LABELS[0]];
    machine.awaitsEtcd = random.chance(0.5);
    const hasCertificates = () =>
      etcd.tokens.get(machine.token.slice(0, 6))?.certificates?.key === machine.certificateKey;
    const mayJoin = () => [...this.all.values()].every((member) => !member.isLearner && this.runs(member));
    let version: string;
    const announce = () => {
      const { node: name, isDud } = machine;
      this.mayJoinUntil.delete(machine.id);
      const member = this.#add({
        name,
        machine,
        version,
        isLearner: true,
        hasStarted: false,
        heeds: random.chance(0.8),
      });
      if (isDud) return;
      this.#try(
        machine,
        2000,
        () => this.all.has(member.id),
        () => {
          Object.assign(member, { hasStarted: true });
          machine.awaitsEtcd = false;
          kubernetes.wake();
          if (!random.chance(0.7)) return;
          member.kubeadmPromotesAt = timeline.now + 2000;
          this.#try(
            machine,
            2000,
            () => this.all.has(member.id),
            () => this.promote(member),
          );
        },
      );
    };
    this.#try(machine, machine.bootedAt - timeline.now, hasCertificates, () => {
      version = this.#world.apiServers.kubeadm;
      this.mayJoinUntil.set(machine.id, timeline.now + PATIENCE_MS);
      this.#try(machine, random.pick([1000, 1000, 4000, 20_000]), mayJoin, announce);
    });
  }

  promote(member: FakeMember): void {
    if (!member.isLearner || !this.runs(member)) return;
    if (this.#world.timeline.now < member.kubeadmPromotesAt)
      this.#world.fail("promise 11", `${member.name} is promoted ahead of kubeadm`);
    member.isLearner = false;
    this.#changed(`${member.name} is promoted`);
  }

  moveLeader(member: FakeMember): void {
    this.#leader = member;
  }

  remove(member: FakeMember): void {
    this.#world.events.emit("removeMember", member);
    this.all.delete(member.id);
    this.#changed(`${member.name} is removed`);
  }

  view(member: FakeMember): Member {
    const { id, name, isLearner, hasStarted, isApiServerStopped } = member;
    const isHealthy = this.runs(member);
    const isUp = !isApiServerStopped && this.runs({ ...member, crashedAt: undefined });
    const apiServer = !isUp ? "down" : isHealthy && !isLearner ? "ready" : "unready";
    const isLeader = member === this.leader();
    return {
      id,
      name: hasStarted ? name : "",
      isLearner,
      isLeader,
      isHealthy: isHealthy && !this.hidden.has(name),
      apiServer,
      version: apiServer === "ready" ? `v${this.#world.apiServers.versionOf(member)}` : undefined,
      isInService: apiServer === "ready",
    };
  }

  /** What a template's resources for `repool.endpoint_machines` would change, and the function that does it. */
  planEndpoint(generation: string, wanted: Record<string, string>, targets?: readonly string[]) {
    const [listed, names] = [[...this.endpoint].filter((name) => name.startsWith(generation)), Object.values(wanted)];
    const changeOf = (name: string): PlannedChange => {
      const [key, action] = [`${name}/endpoint`, names.includes(name) ? "create" : "delete"] as const;
      return { address: `terraform_data.backend["${key}"]`, action, keys: [key], attributes: [] };
    };
    const moving = [...listed, ...names]
      .filter((name) => listed.includes(name) !== names.includes(name))
      .filter((name) => !targets || targets.includes(changeOf(name).address));
    const apply = () => {
      for (const name of moving) this.endpoint[names.includes(name) ? "add" : "delete"](name);
    };
    return { changes: moving.map(changeOf), apply };
  }

  #add(fields: Omit<FakeMember, "id">): FakeMember {
    // More bits than a number holds.
    const member = { ...fields, id: `${2n ** 63n + BigInt(this.#world.unique())}` };
    this.all.set(member.id, member);
    this.#changed(`${member.name} is added`);
    return member;
  }

  #changed(what: string): void {
    this.#world.note(`etcd: ${what}`);
    this.#world.events.emit("membership", what);
  }

  /** Takes a step after a delay, once it can. A machine that dies or waits too long gives up. */
  #try(machine: Machine, delayMs: number, can: () => boolean, step: () => void): void {
    const { timeline, cloud } = this.#world;
    const deadline = timeline.now + Math.max(delayMs + 1, PATIENCE_MS);
    const attempt = () => {
      if (!cloud.machines.has(machine.id)) return;
      if (machine.silentSince === undefined && can()) step();
      else if (timeline.now + 2000 < deadline) timeline.after(2000, attempt);
      else this.#world.events.emit("dud", machine);
    };
    timeline.after(delayMs, attempt);
  }
}

/** The ControlPlaneClient port of one process. */
export function fakeControlPlanes(world: World, host: Host): ConnectControlPlane {
  const { members, timeline } = world;
  const call = <T>(kind: "read" | "effect", name: string, id: string | undefined, perform: (member: FakeMember) => T) =>
    host
      .call({ service: "api", kind, name, subject: members.all.get(id)?.name }, () => {
        if (id && !members.all.has(id)) throw new Failure("EtcdUnavailable", "etcdserver: member not found");
        return perform(members.all.get(id));
      })
      .catch((error) => Promise.reject(new Failure("EtcdUnavailable", error.message)));
  return () => ({
    observe() {
      const at = timeline.now;
      return call("read", "observeEtcd", undefined, () => {
        const all = [...members.all.values()];
        const isEndpointReady = members.isEndpointReady();
        return { at, members: all.map((member) => members.view(member)), alarms: [], isEndpointReady };
      });
    },
    promote: (id) => call("effect", "promoteMember", id, (member) => members.promote(member)),
    moveLeader: (id) => call("effect", "moveLeader", id, (member) => members.moveLeader(member)),
    remove: (id) => call("effect", "removeMember", id, (member) => members.remove(member)),
    async *snapshot() {},
  });
}
