import type { CommitId } from "../../api/config/template.ts";
import type { CheckTarget, PullRequest } from "../../api/ports/forge.ts";
import type { Clock, Instant } from "../../base/time.ts";
import { ignoreStatus, type Rest } from "./rest.ts";

// GitLab keeps a commit status in a pipeline, and "Pipelines must succeed" looks only at a request's head pipeline. A
// status that names no pipeline makes one of its own, which can take that place and hide the request's real CI.

type Pipeline = { id: number; project_id: number; sha: CommitId; ref: string; status: string; source: string };
type Details = { target_project_id: number; head_pipeline?: Pipeline | null };
/** `since` is when the request was first seen with this head. */
type Known = { head: CommitId; since: Instant; project: number; pipeline: Pipeline | undefined };

/** How long a push may take to get its pipeline. After that, it is taken to have none. */
const PIPELINE_WAIT_MS = 60_000;
/** A pipeline becomes a request's head pipeline a moment after it is made, so the newest few are looked at again. */
const NEWEST = 10;
const FINISHED = ["success", "failed", "canceled", "skipped"];

const isTrain = ({ ref }: Pipeline): boolean => /^refs\/merge-requests\/\d+\/train$/.test(ref);
const isRunning = ({ status }: Pipeline): boolean => !FINISHED.includes(status);

/** After a push, a request keeps its old head pipeline until it has a new one. */
function currentPipeline({ head }: PullRequest, pipeline: Pipeline | null | undefined): Pipeline | undefined {
  // A merged results pipeline and a train's run on commits of their own, so the old one cannot be told from the new.
  const isOfMerge = /^refs\/merge-requests\/\d+\/(merge|train)$/.test(pipeline?.ref ?? "");
  return pipeline && (isOfMerge || pipeline.sha === head) ? pipeline : undefined;
}

function targetsOf({ number, head, headRef }: PullRequest, { pipeline, project }: Known): CheckTarget[] {
  // A fork's own pipeline takes no status from this project.
  if (!pipeline || pipeline.project_id !== project) return [{ number, commit: head, ref: headRef }];
  const target = { number, commit: pipeline.sha, ref: pipeline.ref, pipeline: pipeline.id };
  if (!isTrain(pipeline)) return [target];
  return isRunning(pipeline) ? [{ ...target, queued: true }] : [];
}

/** The list of requests does not name their pipelines. So each is read once, and again when it gets a new one. */
export function pipelineTargets(
  rest: Rest,
  repo: string,
  clock: Clock,
): (requests: readonly PullRequest[]) => Promise<CheckTarget[]> {
  const known = new Map<number, Known>();
  let newestSeen = 0;

  async function read(request: PullRequest, since: Instant): Promise<Known> {
    const { target_project_id, head_pipeline } = await rest.get<Details>(`${repo}/merge_requests/${request.number}`);
    return { head: request.head, since, project: target_project_id, pipeline: currentPipeline(request, head_pipeline) };
  }

  return async (requests): Promise<CheckTarget[]> => {
    if (requests.length === 0) return [];
    // A project that has CI turned off answers 403.
    const recent = (await rest.get<Pipeline[]>(`${repo}/pipelines?per_page=100`).catch(ignoreStatus(403))) ?? [];
    const fresh = recent.filter(({ id }, index) => index < NEWEST || id > newestSeen);
    const hasCi = recent.some(({ source }) => source !== "external");
    const open = new Set(requests.map(({ number }) => number));
    for (const number of known.keys()) if (!open.has(number)) known.delete(number);
    const awaitsPipeline = ({ pipeline, since }: Known): boolean =>
      !pipeline && hasCi && clock.now() < since + PIPELINE_WAIT_MS;
    const isOnTrain = ({ pipeline }: Known): boolean =>
      pipeline !== undefined && isTrain(pipeline) && isRunning(pipeline);
    const targets: CheckTarget[] = [];
    for (const request of requests) {
      const { number, head, headRef } = request;
      const before = known.get(number)?.head === head ? known.get(number) : undefined;
      const hasNewPipeline = fresh.some(
        ({ ref }) => ref === headRef || ref.startsWith(`refs/merge-requests/${number}/`),
      );
      const isSettled = before && !hasNewPipeline && !awaitsPipeline(before) && !isOnTrain(before);
      const now = isSettled ? before : await read(request, before?.since ?? clock.now());
      known.set(number, now);
      if (!awaitsPipeline(now)) targets.push(...targetsOf(request, now));
    }
    newestSeen = recent[0]?.id ?? newestSeen;
    return targets;
  };
}
