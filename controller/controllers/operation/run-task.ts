import type { OperationResult } from "../../api/decision.ts";
import { isFailure, messageOf, reasonOf } from "../../base/failure.ts";
import { shortened } from "../../base/text.ts";
import type { TaskContext } from "./context.ts";
import { changeMember, snapshotEtcd } from "./control-plane/members.ts";
import { settleVersion } from "./control-plane/version.ts";
import { deleteNodes } from "./delete-nodes.ts";
import { deleteState } from "./delete-state.ts";
import type { EarlyPlan } from "./early-plans.ts";
import { destroy, resize, update } from "./engine-task.ts";
import { PartialApply } from "./partial-apply.ts";
import { shownError } from "./secrets/secrecy.ts";
import { deleteStrays } from "./strays/sweep.ts";

const MESSAGE_CHARS = 6000;

async function perform(context: TaskContext, earlyPlan: EarlyPlan | undefined): Promise<OperationResult> {
  const { deps, operation, signal } = context;
  const { task } = operation;
  const inTurn = (work: () => Promise<OperationResult>): Promise<OperationResult> =>
    deps.withWorker(async () => (signal.aborted ? { kind: "abandoned" } : work()));
  switch (task.kind) {
    case "apply":
    case "check":
      return inTurn(() => resize(context, task));
    case "update":
      return inTurn(() => update(context, task));
    case "destroy":
      return inTurn(() => destroy(context, task, earlyPlan));
    case "deleteStrays":
      return inTurn(() => deleteStrays(context, task));
    case "snapshotEtcd":
      return snapshotEtcd(context, task.optional);
    case "promoteMember":
    case "removeMember":
      return changeMember(context, task);
    case "settleVersion":
      return settleVersion(context, task.version);
    case "deleteNodes":
      return deleteNodes(context, task.nodes);
    case "deleteState":
      return deleteState(context);
  }
}

/** The state is in the cluster, so while that is away every engine run fails, and the template is not to blame. */
async function wasCutOff({ synced, leader, operation }: TaskContext): Promise<boolean> {
  const reachable = await leader.confirm().then(
    () => true,
    () => false,
  );
  return !reachable || (synced()?.since ?? Number.POSITIVE_INFINITY) > operation.startedAt;
}

/** Never rejects. `onError` gets a failure's whole text, not yet redacted, which its outcome may lack. */
export async function runTask(
  context: TaskContext,
  earlyPlan: EarlyPlan | undefined,
  onError: (text: string) => void,
): Promise<OperationResult> {
  const { deps, record, operation, signal } = context;
  const fields = {
    pool: `${record.cluster}/${record.name}`,
    generation: operation.generation,
    task: operation.task.kind,
  };
  deps.log.debug("task started", fields);
  try {
    const result = await perform(context, earlyPlan);
    deps.log.debug("task ended", { ...fields, result: result.kind });
    return result;
  } catch (thrown) {
    const [error, progress] = thrown instanceof PartialApply ? [thrown.cause, thrown.progress] : [thrown];
    if (signal.aborted || isFailure(error, "Conflict")) return { kind: "abandoned" };
    onError(messageOf(error));
    const message = shortened(deps.redactor.redact(shownError(context, error)), MESSAGE_CHARS);
    const code = reasonOf(error);
    const mayBeState = code === "EngineFailed" || code === "NetworkError";
    const reason = mayBeState && (await wasCutOff(context)) ? "ClusterUnavailable" : code;
    deps.log.warn("task failed", { ...fields, reason, error: message });
    return { kind: "failed", reason, message, progress };
  } finally {
    await earlyPlan?.workspace.close();
  }
}
