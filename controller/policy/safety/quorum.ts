import type { NodeView } from "../../api/cluster/views.ts";
import type { ControlPlaneView, Member } from "../../api/ports/control-plane.ts";
import { allUnits } from "../../api/record/queries.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import type { Unit } from "../../api/record/unit.ts";
import { named } from "../../base/words.ts";
import { machineOf, shortHostName } from "../cluster/nodes.ts";

// Promise 12. The rules ask these of their last view of etcd, and each task asks again of a view of its own.
// Each answer follows "while", and is undefined if the step is safe.

export function nameOfMember({ id, name }: Member): string {
  return name || `${BigInt(id).toString(16)} (not started)`;
}

export function namesOfMembers(members: readonly Member[]): string {
  return named(members.map(nameOfMember));
}

export type Membership = {
  /** By unit. */
  members: ReadonlyMap<string, Member>;
  /** Those that belong to no unit. */
  unknown: Member[];
};

/** kubeadm names a member after its Node. */
export function matchMembers(
  record: PoolRecord,
  { members }: ControlPlaneView,
  nodes: readonly NodeView[],
): Membership {
  const units = allUnits(record);
  const matched = new Map<string, Member>();
  const isOwn = (unit: Unit, { name }: Member): boolean => {
    const machine = unit.machines[0]?.name;
    if (name === record.controlPlane?.memberNames[unit.name] || [name, shortHostName(name)].includes(machine ?? "."))
      return true;
    return nodes.some((node) => node.name === name && machineOf(node) === machine);
  };
  const unknown = members.filter((member) => {
    const unit = units.find((each) => !matched.has(each.name) && isOwn(each, member));
    if (unit) matched.set(unit.name, member);
    return !unit;
  });
  // A member has no name until it starts. Only one machine joins at a time, so it is that one's.
  const joining = units.find(({ name, served, phase }) => !served && phase !== "Deleted" && !matched.has(name));
  const unnamed = unknown.find(({ name, isLearner }) => name === "" || isLearner);
  if (!joining || !unnamed) return { members: matched, unknown };
  return { members: matched.set(joining.name, unnamed), unknown: unknown.filter((member) => member !== unnamed) };
}

function whyUnwell(members: readonly Member[]): string | undefined {
  const down = members.filter(({ isHealthy }) => !isHealthy);
  return down.length > 0 ? `etcd is not healthy on ${namesOfMembers(down)}` : undefined;
}

function whyUnknown({ unknown }: Membership): string | undefined {
  return unknown.length > 0 ? `etcd has members that are not this pool's: ${namesOfMembers(unknown)}` : undefined;
}

/** A machine joins and promotes itself, which raises the quorum. So it is made only beside members that all work. */
export function whyNotAdd(
  view: ControlPlaneView,
  membership: Membership,
  joining: readonly Unit[],
): string | undefined {
  const own = joining.map(({ name }) => membership.members.get(name));
  const others = view.members.filter((member) => !own.includes(member));
  const learners = others.filter(({ isLearner }) => isLearner);
  if (view.alarms.length > 0) return `etcd has the alarm ${named(view.alarms)}`;
  if (learners.length > 0) return `${namesOfMembers(learners)} is still a learner`;
  return whyUnknown(membership) ?? whyUnwell(others);
}

export function whyNotPromote({ members }: ControlPlaneView, learner: Member): string | undefined {
  if (!learner.isHealthy) return `${nameOfMember(learner)} has not caught up`;
  return whyUnwell(members.filter(({ isLearner }) => !isLearner));
}

/** A voter that works goes only if all the others do. One that does not goes if the others have a quorum without it. */
export function whyNotRemove({ members }: ControlPlaneView, member: Member): string | undefined {
  if (member.isLearner) return undefined;
  const staying = members.filter(({ id, isLearner }) => id !== member.id && !isLearner);
  if (!staying.some(({ isHealthy, apiServer }) => isHealthy && apiServer === "ready"))
    return "no other member has a healthy etcd and a ready API server";
  const hasQuorum = staying.filter(({ isHealthy }) => isHealthy).length > staying.length / 2;
  return member.isHealthy || !hasQuorum ? whyUnwell(staying) : undefined;
}

/** An unknown member could be on any machine. */
export function whyNotDestroy(membership: Membership, machines: readonly string[]): string | undefined {
  const members = machines.filter((name) => membership.members.has(name));
  return members.length > 0 ? `${named(members)} is a member of etcd` : whyUnknown(membership);
}
