import type { Resolution } from "../../api/config/desired.ts";
import type { ReconcileInput } from "../../api/decision.ts";
import { type Condition, waiting } from "../../api/record/conditions.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { Instant } from "../../base/time.ts";

/** What a move makes of a pool's reconcile, before any rule sees it. */
export type MoveStep =
  /** This record is stored, and nothing else is done. */
  | { kind: "halt"; record: AnyRecord; conditions: Condition[]; wakeAt?: Instant }
  /** The rules go on from this input. */
  | { kind: "proceed"; input: ReconcileInput; conditions: Condition[] };

export function halt(record: AnyRecord, conditions: Condition[] = [], wakeAt?: Instant): MoveStep {
  return { kind: "halt", record, conditions, wakeAt };
}

export function proceed(input: ReconcileInput, conditions: Condition[] = []): MoveStep {
  return { kind: "proceed", input, conditions };
}

export function refusal(message: string): Resolution {
  return { kind: "invalid", notice: { reason: "ManifestInvalid", message } };
}

/** For a record that has the same machines as another, which only a restore from copies of different ages leaves. */
export function haltForTwin(record: AnyRecord, twin: string): MoveStep {
  const message =
    `Its record and that of ${twin} both have the same machines, so neither is acted on. ` +
    "Delete the Secret of the record that is out of date.";
  return halt(record, [waiting("Moving", message, "person")]);
}
