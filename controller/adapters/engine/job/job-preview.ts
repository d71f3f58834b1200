import { randomBytes } from "node:crypto";
import { DRAIN_ANNOTATION } from "../../../api/names.ts";
import type { EnginePreview, EnginePreviewRequest, PreviewEngine } from "../../../api/ports/engine-preview.ts";
import { messageOf } from "../../../base/failure.ts";
import { inPreviewDirectory } from "../preview.ts";
import type { WorkspaceDirectory } from "../workdir/directory.ts";
import { Channel } from "./channel.ts";
import { createFetcher, fetchesItself } from "./fetch.ts";
import { inherited, type JobEngineOptions, podFor, worksInJob } from "./job-engine.ts";
import { deleteRunJobs, explainSilence, startRun } from "./pods.ts";
import { encodeModule, type FromRun, type ToRun } from "./protocol.ts";
import { sendProviders } from "./providers.ts";
import { followRun } from "./remote-workspace.ts";

const CLEANUP = { timeoutMs: 5000 };

/** Runs each preview in a Job, which gets no account and no kubeconfig: a state that it needs is sent to it. */
export function createJobPreviews(
  options: Omit<JobEngineOptions, "childProcess">,
  child: PreviewEngine,
): PreviewEngine {
  const { api, workDir, environment, redactor, log, release, settings } = options;
  const fetch = createFetcher(options);
  // A drain waits for other runs. This one may go with its node.
  const annotations = { ...settings.annotations, [DRAIN_ANNOTATION]: "skip" };
  const cluster = { ...options, settings: { ...settings, annotations } };

  async function planIn(directory: WorkspaceDirectory, request: EnginePreviewRequest): Promise<EnginePreview> {
    const { kubeconfig, module, signal, ...sent } = request;
    const isOwnFetch = fetchesItself(request, environment);
    const fetched = isOwnFetch ? module : await fetch(request, directory);
    const name = `${request.generation}-plan-${randomBytes(4).toString("hex")}`;
    let hangUp = (): void => {};
    try {
      const { socket, job } = await startRun(cluster, podFor(name, request, options), signal);
      const channel = new Channel<ToRun, FromRun>(socket);
      hangUp = (): void => channel.close();
      signal.addEventListener("abort", hangUp);
      signal.throwIfAborted();
      const explainLoss = (): ReturnType<typeof explainSilence> => explainSilence(api, job, "stopped answering");
      return await followRun({ channel, log, redactor, explainLoss, onClose: async () => {} }).preview({
        release,
        request: sent,
        module: encodeModule(fetched),
        environment: inherited(environment, isOwnFetch),
        providers: isOwnFetch ? undefined : await sendProviders(channel, directory.rootDir),
      });
    } finally {
      signal.removeEventListener("abort", hangUp);
      hangUp();
      await deleteRunJobs(api, name, CLEANUP).catch((error: unknown) =>
        log.warn("a preview's Job could not be removed", { run: name, error: messageOf(error) }),
      );
    }
  }

  return (request) =>
    worksInJob(request.backend)
      ? inPreviewDirectory(workDir, request, options, (directory) => planIn(directory, request))
      : child(request);
}
