import type { OperationResult } from "../../../api/decision.ts";
import type { ControlPlaneClient, ControlPlaneView, Member } from "../../../api/ports/control-plane.ts";
import type { Task } from "../../../api/record/operation.ts";
import { Failure, isFailure, messageOf } from "../../../base/failure.ts";
import { nameOfMember, whyNotPromote, whyNotRemove } from "../../../policy/safety/quorum.ts";
import type { TaskContext } from "../context.ts";
import { isStillWanted } from "../pre-destroy-check.ts";
import { controlPlaneOf } from "./check-quorum.ts";

type MemberTask = Extract<Task, { kind: "promoteMember" | "removeMember" }>;

/** etcd refuses a change until its members have been connected for five seconds. */
const [TRIES, PAUSE_MS] = [8, 1000];

/** The next request to make of etcd. Throws if it is not safe. */
function requestFor(
  task: MemberTask,
  view: ControlPlaneView,
  member: Member,
): (etcd: ControlPlaneClient) => Promise<void> {
  const isPromotion = task.kind === "promoteMember";
  const risk = isPromotion ? whyNotPromote(view, member) : whyNotRemove(view, member);
  if (risk)
    throw new Failure(
      "QuorumAtRisk",
      `${nameOfMember(member)} is not ${isPromotion ? "promoted" : "removed"} while ${risk}`,
    );
  if (isPromotion) return (etcd) => etcd.promote(member.id);
  if (!member.isLeader) return (etcd) => etcd.remove(member.id);
  // Without a leader, etcd would serve nothing until it had elected another.
  const voters = view.members.filter(({ id, isHealthy, isLearner }) => id !== member.id && isHealthy && !isLearner);
  const ids = voters.map(({ id }) => id);
  const heir = task.successors.find((id) => ids.includes(id)) ?? (ids[0] as string);
  return (etcd) => etcd.moveLeader(heir);
}

/** Reads etcd afresh before each request, and is done only when etcd shows it. */
export async function changeMember(context: TaskContext, task: MemberTask): Promise<OperationResult> {
  const { deps, leader, signal } = context;
  const etcd = await controlPlaneOf(context);
  for (let tries = 0; !signal.aborted; tries++) {
    if (!(await isStillWanted(context, task))) break;
    const view = await etcd.observe();
    const member = view.members.find(({ id }) => id === task.member);
    if (!member || (task.kind === "promoteMember" && !member.isLearner)) return { kind: "done" };
    if (tries > TRIES) throw new Failure("EtcdUnavailable", `etcd keeps undoing the change to ${nameOfMember(member)}`);
    const request = requestFor(task, view, member);
    await leader.confirm();
    try {
      await request(etcd);
    } catch (error) {
      if (tries >= TRIES || !isFailure(error, "EtcdUnavailable")) throw error;
      await deps.clock.sleep(PAUSE_MS, signal);
    }
  }
  return { kind: "abandoned" };
}

export function etcdSnapshotRef(cluster: string, uid: string): string {
  return `refs/repool/etcd/${cluster}/${uid}`;
}

async function pushSnapshot(context: TaskContext): Promise<string> {
  const { deps, cluster, leader, record } = context;
  const uid = await cluster.readUid();
  const backups = deps.backupsOf?.(cluster, uid, undefined);
  if (!backups) throw new Failure("SnapshotFailed", "the controller runs with --skip-backup");
  const etcd = await controlPlaneOf(context);
  await etcd.observe();
  await leader.confirm();
  const ref = etcdSnapshotRef(record.cluster, uid);
  const commit = await backups.saveEtcd(ref, etcd.snapshot(), deps.clock.now());
  deps.log.info("pushed a snapshot of etcd", { cluster: record.cluster, ref, commit });
  return commit;
}

export async function snapshotEtcd(context: TaskContext, optional: boolean): Promise<OperationResult> {
  try {
    return { kind: "done", commit: await pushSnapshot(context) };
  } catch (error) {
    if (!(error instanceof Failure) || error.code === "Conflict") throw error;
    if (optional) {
      context.deps.log.warn("a member is replaced with no snapshot of etcd", { error: messageOf(error) });
      return { kind: "done" };
    }
    const remedy = "If you keep snapshots of your own, set rollout.etcdSnapshot: false";
    throw new Failure(
      "SnapshotFailed",
      `no member changes until a snapshot of etcd is in git: ${error.message}. ${remedy}`,
    );
  }
}
