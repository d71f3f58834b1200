import { gitea } from "../../adapters/forge/gitea.ts";
import { gitHub } from "../../adapters/forge/github.ts";
import { gitLab } from "../../adapters/forge/gitlab.ts";
import type { RestOptions } from "../../adapters/forge/rest.ts";
import { createSignatures, listSigners } from "../../adapters/git/signatures.ts";
import { parseAddress, webAddressOf } from "../../adapters/git/transport/address.ts";
import { readToken } from "../../adapters/git/transport/authorization.ts";
import { gitHubApiOf } from "../../adapters/git/transport/github-app.ts";
import { explainNetworkError } from "../../adapters/git/transport/network.ts";
import { readSetting } from "../../adapters/git/transport/private-files.ts";
import { systemClock as clock } from "../../adapters/os/clock.ts";
import type { Forge } from "../../api/ports/forge.ts";
import { Failure } from "../../base/failure.ts";
import type { Subscriber } from "../../controllers/controller.ts";
import { ForgeLoop, type ForgeLoopOptions } from "../../controllers/forge/loop.ts";
import { createReview, type Review } from "../../controllers/source/review.ts";
import { type GitAccess, wireGit } from "../wiring/git.ts";
import type { Host } from "../wiring/host.ts";
import { wireReviewStore } from "./review-store.ts";
import type { RunSettings } from "./settings.ts";

// Loaded only if a forge or a review rule is set.

const WELL_KNOWN: Record<string, RunSettings["forge"]> = {
  "github.com": "github",
  "gitlab.com": "gitlab",
  "codeberg.org": "forgejo",
};
/** The share of the rate limit that comments leave for the review rules, which rollouts wait for. */
const RESERVE = 0.1;

function misconfigured(message: string): never {
  throw new Failure("ForgeUnavailable", message);
}

function connectForge(
  settings: RunSettings,
  { redactor }: Host,
  git: GitAccess,
  limits: Pick<RestOptions, "reserve" | "signal">,
): Forge {
  const { forgeRepo = settings.repo, forgeApi, forgeTokenFile: file, githubAppId } = settings;
  const web =
    webAddressOf(parseAddress(forgeRepo)) ??
    misconfigured("the config repo is local, so give its web address with --forge-repo");
  const kind =
    settings.forge ??
    WELL_KNOWN[web.hostname] ??
    misconfigured(`--require-approvals needs to know what ${web.host} runs: give --forge`);
  const parts = web.pathname
    .replace(/\.git$/, "")
    .split("/")
    .filter(Boolean);
  if (parts.length < 2) misconfigured(`${web.href} names no owner and repository: give --forge-repo`);
  const token = (): Promise<string | undefined> =>
    file
      ? readToken({ url: web.origin, token: () => readSetting("forge token", file) }, redactor)
      : git.tokenFor(forgeRepo);
  const rest = { token, dispatcher: git.dispatcher, explain: explainNetworkError, redactor, clock, ...limits };
  const project = parts.slice(-2).join("/");
  switch (kind) {
    case "github":
      return gitHub({ ...rest, api: forgeApi ?? gitHubApiOf(web) }, project, githubAppId);
    case "gitlab": {
      const api = forgeApi ?? `${web.origin}/api/v4`;
      // A GitLab under a path of its own has that path before its API and before its projects.
      const depth = new URL(api).pathname.split("/").filter(Boolean).length - 2;
      return gitLab({ ...rest, api }, parts.slice(Math.max(0, depth)).join("/"));
    }
    case "gitea":
    case "forgejo":
      return gitea({ ...rest, api: forgeApi ?? [web.origin, ...parts.slice(0, -2), "api/v1"].join("/") }, project);
  }
}

export async function wireReview(
  settings: RunSettings,
  host: Host,
  git: GitAccess,
  workDir: string,
  signal: AbortSignal,
): Promise<Review | undefined> {
  const { requireApprovals: least, allowedSigners } = settings;
  if (!least && !allowedSigners) return undefined;
  if (allowedSigners) await listSigners(allowedSigners);
  return createReview({
    ...settings,
    clock,
    approvals: least ? { least, forge: connectForge(settings, host, git, { signal }) } : undefined,
    signatures: allowedSigners ? createSignatures(allowedSigners, host.environment) : undefined,
    memory: wireReviewStore(settings, host, workDir),
  });
}

export function wireForge(
  settings: RunSettings,
  host: Host,
  cacheDir: string,
  templates: Pick<ForgeLoopOptions, "release" | "builtIn" | "reviewed" | "engine">,
  signal: AbortSignal,
): Subscriber | undefined {
  if (!settings.forge) return undefined;
  const git = wireGit({ ...settings, ...host, cacheDir });
  const forge = connectForge(settings, host, git, { reserve: RESERVE, signal });
  return new ForgeLoop({ ...settings, ...host, ...templates, forge, repositories: git, clock, random: Math.random });
}
