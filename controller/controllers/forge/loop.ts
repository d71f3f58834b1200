import posix from "node:path/posix";
import type { Desired } from "../../api/config/desired.ts";
import type { CommitId } from "../../api/config/template.ts";
import { backoffMs } from "../../base/backoff.ts";
import { messageOf } from "../../base/failure.ts";
import { checkName, checkOf } from "../../render/plan/comment.ts";
import type { StatusSnapshot, Subscriber } from "../controller.ts";
import { RequestResources, type ResourceOptions } from "../preview/resources/requests.ts";
import { Alarm } from "../runtime/alarm.ts";
import { type PlansOptions, RequestPlans } from "./plans.ts";
import { RolloutProgress } from "./progress.ts";
import { ForgeWriter } from "./writer.ts";

export type ForgeLoopOptions = PlansOptions & ResourceOptions & { path: string; random(): number };

/** Batches changes, so that a rollout makes a few edits of a comment and not one for each step. */
const BATCH_MS = 1000;
const PLANS_A_ROUND = 10;
const MAX_FAILURES_PER_STEP = 3;
const IDLE_MS = 3_600_000;
const LONGEST_BACKOFF_MS = 300_000;

/** Writes plans and progress on the forge, while this process holds a Lease. No rollout ever waits for it. */
export class ForgeLoop implements Subscriber {
  readonly #options: ForgeLoopOptions;
  readonly #alarm: Alarm;
  readonly #writer: ForgeWriter;
  readonly #plans: RequestPlans;
  readonly #progress: RolloutProgress;
  readonly #resources: RequestResources | undefined;
  #snapshot: StatusSnapshot | undefined;
  #listed = false;
  #pending = false;
  #working = false;
  /** The tip whose refusal was reported. Unknown at first, since an earlier process may have refused this same tip. */
  #refused: CommitId | "unknown" | undefined;

  constructor(options: ForgeLoopOptions) {
    const { forge, repositories, repo, redactor, clock, path } = options;
    this.#options = options;
    this.#refused = options.reviewed ? "unknown" : undefined;
    this.#alarm = new Alarm(clock);
    this.#writer = new ForgeWriter(forge, redactor, posix.join(path, "."));
    const { engine } = options;
    this.#resources = engine && new RequestResources({ ...options, engine }, this.#writer, this.#alarm.ring);
    this.#plans = new RequestPlans(options, this.#writer, this.#resources);
    this.#progress = new RolloutProgress(forge, this.#writer, repositories.open(repo));
  }

  get busy(): boolean {
    return this.#working || (this.#pending && this.#leading() !== undefined);
  }

  see(snapshot: StatusSnapshot, polled: boolean): void {
    const led = this.#leading() !== undefined;
    // Only a cluster's holder can add its preflight and its resources to a plan.
    if ([...snapshot.held.keys()].some((cluster) => !this.#snapshot?.held.has(cluster))) this.#plans.expire();
    this.#snapshot = snapshot;
    if (polled) this.#listed = false;
    this.#progress.forget((cluster) => snapshot.held.has(cluster));
    this.#resources?.hold(snapshot.held);
    const hasChanged = this.#progress.note(snapshot.records);
    if (!hasChanged && !polled && (led || !this.#leading())) return;
    this.#pending = true;
    this.#alarm.ring();
  }

  async run(signal: AbortSignal, onRest: () => void): Promise<void> {
    const { clock, log, random } = this.#options;
    signal.addEventListener("abort", () => this.#resources?.hold(new Map()));
    for (let failures = 0; !signal.aborted; ) {
      [this.#working, this.#pending] = [true, false];
      const errors = await this.#round(signal);
      this.#working = false;
      onRest();
      if (signal.aborted) return;
      if (errors.length > 0) {
        log[failures++ === 0 ? "warn" : "debug"]("the forge is not up to date. Rollouts go on", {
          error: messageOf(errors[0]),
        });
      } else if (failures > 0) {
        log.info("the forge is up to date again");
        failures = 0;
      }
      await clock.sleep(BATCH_MS, signal);
      const desired = this.#leading();
      const more = desired && (this.#plans.busy || this.#progress.due(desired.source).length > 0);
      await this.#alarm.wait(
        failures > 0 ? backoffMs(failures, { firstMs: 500, maxMs: LONGEST_BACKOFF_MS }, random()) : more ? 0 : IDLE_MS,
        signal,
      );
    }
  }

  /** What git says, if this process holds any Lease. */
  #leading(): Desired | undefined {
    return this.#snapshot?.held.size ? this.#snapshot.desired : undefined;
  }

  /**
   * One failure, such as a locked pull request, must not stop the others. After a few, the forge is taken to be down.
   */
  async #round(signal: AbortSignal): Promise<unknown[]> {
    const desired = this.#leading();
    if (!desired) return [];
    const plan = (): Promise<void> => this.#plans.reportNext(desired, this.#snapshot?.held ?? new Map());
    const errors: unknown[] = [];
    const take = async (steps: readonly (() => Promise<void>)[]): Promise<void> => {
      const most = errors.length + MAX_FAILURES_PER_STEP;
      for (const step of steps) {
        if (signal.aborted || !this.#leading() || errors.length === most) break;
        await step().catch((error: unknown) => errors.push(error));
      }
    };
    await take([(): Promise<void> => this.#list(desired)]);
    if (errors.length === 0) {
      await take([(): Promise<void> => this.#reportRefusal(desired), ...this.#progress.due(desired.source)]);
      await take(Array.from({ length: PLANS_A_ROUND }, () => plan));
      await take(this.#resources?.due(desired) ?? []);
    }
    // List again next time, which shows whether the forge is back.
    if (errors.length > 0) this.#listed = false;
    return errors;
  }

  async #list(desired: Desired): Promise<void> {
    if (this.#listed) return;
    this.#listed = true;
    await this.#plans.list(desired);
  }

  async #reportRefusal({ hold, source }: Desired): Promise<void> {
    const refused = hold?.reason === "NotApproved" ? hold.tip : undefined;
    const name = checkName("review", source.path);
    if (refused && refused !== this.#refused) {
      const text = "Refused by the review rules. The branch repool/status says why, and the way out";
      await this.#writer.check(refused, source.branch, checkOf(name, "failure", text));
    } else if (!hold && (this.#refused === source.commit || this.#refused === "unknown")) {
      const wasRefused = (await this.#options.forge.checksOf(source.commit)).some((each) => each.name === name);
      if (wasRefused) await this.#writer.check(source.commit, source.branch, checkOf(name, "success", "Accepted"));
    }
    if (refused || !hold) this.#refused = refused;
  }
}
