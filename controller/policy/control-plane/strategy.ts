import type { PoolRecord } from "../../api/record/record.ts";
import { noteStableWorkloads } from "../checks/workloads.ts";
import { updateBaselines } from "../drain/workload-health.ts";
import { reportFailedMachines } from "../health/failed-machines.ts";
import { markInterrupted } from "../health/interruptions.ts";
import { markExpired } from "../health/max-age.ts";
import { forGenerations, type Strategy } from "../pool/reconcile.ts";
import {
  abortIfAsked,
  rejectFailingBuild,
  rejectHarmfulTarget,
  rejectInterruptedBuild,
  soakOrReject,
} from "../pool/reject.ts";
import { selectTarget } from "../pool/target.ts";
import { type Effects, type PoolResult, type Rule, sequence } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { dismissMembers, drainDismissed, markDeadMember, noteMembersDown } from "./heal.ts";
import { addMember, admitMember, noteSize } from "./join.ts";
import {
  advanceDeparture,
  decideDeparture,
  deleteDeparted,
  deleteEmptyGeneration,
  drainSurplusMember,
  restoreMembers,
  stopRequest,
} from "./leave.ts";
import { adoptMembers, awaitKnownMembers, noteAccess, noteMembers, observeMembers, reportAdopted } from "./observe.ts";
import { problemOfSeat, type Roster, rosterOf } from "./roster.ts";
import { forgetSnapshot } from "./snapshot.ts";
import { nextControlPlaneTask } from "./tasks.ts";
import { noteVersionUnsettled } from "./version.ts";

type MemberRule = (pool: Pool, roster: Roster) => PoolResult;

/** For a rule that needs a view of etcd. */
function seen(rule: MemberRule): Rule<PoolRecord> {
  return (pool) => {
    const roster = rosterOf(pool);
    return roster ? rule(pool, roster) : {};
  };
}

/** For a rule that lets members come or go, which needs them all to be the pool's too. */
function known(rule: MemberRule): Rule<PoolRecord> {
  return seen((pool, roster) => (roster.membership.unknown.length > 0 ? {} : rule(pool, roster)));
}

/**
 * A control plane gains one member and then loses one, until it has as many as git asks and all are the target's.
 * That is a rollout, a rollback, an adoption, scaling and healing alike.
 */
export const CONTROL_PLANE: Strategy = {
  beforeDrain: [
    noteAccess,
    observeMembers,
    abortIfAsked,
    (pool): PoolResult => selectTarget(pool),
    adoptMembers,
    noteMembers,
    seen((pool, roster) => awaitKnownMembers(pool, roster) ?? {}),
    forGenerations(markInterrupted),
    markExpired,
    forGenerations(rejectInterruptedBuild),
    forGenerations(rejectFailingBuild),
    updateBaselines,
    rejectHarmfulTarget,
    soakOrReject,
    seen(admitMember),
    seen(restoreMembers),
    seen(noteMembersDown),
    known(markDeadMember),
    seen(dismissMembers),
    seen(drainDismissed),
    seen(noteSize),
    seen(forgetSnapshot),
    known(addMember),
    noteVersionUnsettled,
    known(drainSurplusMember),
    noteStableWorkloads,
    forGenerations(reportFailedMachines),
    reportAdopted,
  ],

  awaitCapacity(pool): Effects | undefined {
    const roster = rosterOf(pool);
    // Healing tells of members that are down. A drain that has begun goes on beside them, if any member works.
    return roster?.staying.some((seat) => seat.unit.phase === "Running" && !problemOfSeat(pool, seat)) ? undefined : {};
  },

  startDeleting: (pool, empty) =>
    sequence(pool, [
      known((latest, roster) => decideDeparture(latest, roster, empty)),
      known(advanceDeparture),
      known((latest, roster) => deleteDeparted(latest, roster, empty)),
      forGenerations(deleteEmptyGeneration),
    ]),

  nextTask: nextControlPlaneTask,

  annotationsOf: stopRequest,
};
