import type { Module } from "../../../api/config/template.ts";
import type { Cluster } from "../../../api/ports/cluster.ts";
import type { Snapshot } from "../../../api/ports/engine.ts";
import type { ResourceOutcome } from "../../../api/resources.ts";
import { Failure, isTransient, reasonOf } from "../../../base/failure.ts";
import { QuotingFailure } from "../../../base/quoting-failure.ts";
import { sentence } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import { pointersIn } from "../../../config/template/content/stored-pointers.ts";
import { childOf } from "../../runtime/alarm.ts";
import type { Dependencies } from "../../runtime/dependencies.ts";
import { planSubject, type SubjectRun } from "./plan-subject.ts";
import { digestOfSubject, type PreviewSubject, titleOfSubject } from "./subject.ts";

export type RunnerDeps = SubjectRun["deps"] & Pick<Dependencies, "withWorker" | "clock" | "log">;

/** `mayPass` if it failed for a cause that ends by itself. */
export type Ran = { outcome: ResourceOutcome; mayPass?: boolean };

type Wanted = Omit<SubjectRun, "deps">;

/** For both plans of one pool. */
const LIMIT_MS = 300_000;
const MOST_REMEMBERED = 500;

/** The files that would run. If the request leaves them as they are, that is the snapshot's, which fetches nothing. */
export async function filesToRun(
  cluster: Cluster,
  { present, asked, module }: PreviewSubject,
): Promise<{ module: Module | undefined; snapshot: Snapshot | undefined }> {
  const snapshot = present && (await cluster.store.readSnapshot(present.name));
  // After a stack's update has failed, the snapshot has the new template and the record the old.
  const isSame = present?.template.content === asked.template.content && !("PartiallyApplied" in present.conditions);
  const isUsable = snapshot && isSame && pointersIn(snapshot.module).length === 0;
  return { module: isUsable ? snapshot.module : module, snapshot };
}

/** Has the engine plan subjects when no other task wants a worker, and remembers the answers. */
export class SubjectRunner {
  readonly #deps: RunnerDeps;
  readonly #known = new Map<string, ResourceOutcome>();

  constructor(deps: RunnerDeps) {
    this.#deps = deps;
  }

  known(subject: PreviewSubject): ResourceOutcome | undefined {
    return this.#known.get(digestOfSubject(subject));
  }

  /** Undefined if the signal has aborted. Never rejects. */
  async run(run: Wanted): Promise<Ran | undefined> {
    while (!run.signal.aborted) {
      const ran = await this.#deps.withWorker((displaced) => this.#try(run, displaced), "idle");
      if (!ran) continue;
      if (ran.outcome.kind !== "failed") this.#known.set(digestOfSubject(run.subject), ran.outcome);
      for (const digest of [...this.#known.keys()].slice(0, -MOST_REMEMBERED)) this.#known.delete(digest);
      return ran;
    }
    return undefined;
  }

  async #try(run: Wanted, displaced: AbortSignal): Promise<Ran | undefined> {
    const deps = this.#deps;
    const ended = childOf(run.signal);
    const { signal } = ended;
    displaced.addEventListener("abort", () => ended.abort());
    void deps.clock.sleep(LIMIT_MS, signal).then(() => ended.abort());
    try {
      signal.throwIfAborted();
      return { outcome: await planSubject({ ...run, deps, signal }) };
    } catch (error) {
      if (run.signal.aborted || displaced.aborted) return undefined;
      if (signal.aborted)
        return { outcome: { kind: "failed", why: `The engine took over ${formatDuration(LIMIT_MS)}.` } };
      // The engine's own words can hold a secret in any form.
      const known = error instanceof QuotingFailure ? error.outline : error instanceof Failure && error.message;
      const why = sentence(known || "repool met an unexpected error");
      deps.log.info("a request's resources could not be planned", {
        pool: titleOfSubject(run.subject),
        error: why,
      });
      const reason = reasonOf(error);
      return { outcome: { kind: "failed", why }, mayPass: isTransient(reason) || reason === "ClusterUnavailable" };
    } finally {
      ended.abort();
    }
  }
}
