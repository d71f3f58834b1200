import { join } from "node:path";
import { createBinaryFinder } from "../../adapters/engine/binary.ts";
import type { Desired } from "../../api/config/desired.ts";
import { formatProblem } from "../../api/config/manifest.ts";
import type { StatusTip } from "../../api/ports/git.ts";
import { printable } from "../../base/text.ts";
import { counted } from "../../base/words.ts";
import { allProblems } from "../../config/manifest/problem.ts";
import { withAllowList } from "../../config/template/allow.ts";
import { createSync } from "../../controllers/source/sync.ts";
import { renderJson } from "../../render/status/files.ts";
import { readBuiltInTemplates, VERSION } from "../release.ts";
import { readJobSettings } from "../run/engine.ts";
import type { SourceSettings } from "../run/settings.ts";
import { withScratch } from "../scratch.ts";
import { wireGit } from "../wiring/git.ts";
import { wireGrants } from "../wiring/grants.ts";
import { type Host, thisHost } from "../wiring/host.ts";
import { checkCluster } from "./cluster.ts";
import { type CheckOutput, Diagnoses, type Diagnosis } from "./diagnosis.ts";
import { checkPush } from "./git.ts";
import { checkGitProxy } from "./proxy.ts";
import { checkSignature, checkSigners } from "./signers.ts";

function checkManifests(desired: Desired): CheckOutput {
  const problems = allProblems(desired).map(formatProblem);
  if (problems.length > 0) return { result: "failed", message: problems.join("\n") };
  if (desired.clusters.length === 0) return { result: "failed", message: "there is no Cluster. Is --path right?" };
  return `${counted(desired.clusters.length + desired.pools.length, "manifest")}, no problems`;
}

async function examine(settings: SourceSettings, host: Host, scratch: string): Promise<Diagnosis[]> {
  const { environment } = host;
  const diagnoses = new Diagnoses();
  await diagnoses.attempt("jobs", "settings", async () => readJobSettings(settings, environment));
  const git = await diagnoses.attempt("git", "settings", async () =>
    wireGit({ ...settings, ...host, cacheDir: join(scratch, "git") }),
  );
  if (!git) return diagnoses.all;
  const addresses = [settings.repo, settings.statusRepo ?? settings.repo];
  await diagnoses.attempt("git", "settings", async () => checkGitProxy(diagnoses, addresses, environment));
  const release = settings.templateRelease ?? VERSION;
  const desired = await diagnoses.attempt("git", "read", async () =>
    createSync({
      ...settings,
      repositories: withAllowList(git, settings),
      release,
      builtIn: readBuiltInTemplates,
    }).poll(),
  );
  if (desired) {
    const { branch, repository, commit } = desired.source;
    diagnoses.add("git", "read", `${branch} of ${repository} is at ${commit.slice(0, 7)}`);
  }
  await diagnoses.check("git", "write", () => checkPush(git, settings.statusRepo ?? settings.repo, scratch, host));
  const { allowedSigners } = settings;
  if (allowedSigners) await diagnoses.check("git", "signers", () => checkSigners(allowedSigners));
  if (!desired) return diagnoses.all;
  if (allowedSigners) {
    const config = git.open(settings.repo);
    await diagnoses.check("git", "signature", () =>
      checkSignature(config, desired.source.commit, allowedSigners, host),
    );
  }
  diagnoses.add("git", "manifests", checkManifests(desired));

  const grants = wireGrants(settings, environment);
  const statusBranch = git.statusBranch(settings.statusRepo ?? settings.repo);
  const readBranch = async (): Promise<StatusTip["files"]> => (await statusBranch.read()).files;
  const findBinary = createBinaryFinder(environment);
  const backupCommits = git.looseCommits(settings.statusRepo ?? settings.repo);
  const doctorContext = { settings, host, desired, diagnoses, grants, scratch, readBranch, backupCommits, findBinary };
  for (const name of settings.cluster ?? desired.clusters.map((cluster) => cluster.name)) {
    const cluster = desired.clusters.find((each) => each.name === name);
    if (!cluster)
      diagnoses.add(name, "manifest", { result: "failed", message: "--cluster names it, but git does not" });
    else if (cluster.kind === "valid") await checkCluster(name, cluster.spec, doctorContext);
  }
  return diagnoses.all;
}

function render(diagnoses: readonly Diagnosis[]): string {
  const label = ({ subject, check }: Diagnosis): string => `${subject} ${check}`;
  const width = Math.max(...diagnoses.map((diagnosis) => label(diagnosis).length)) + 2;
  const lines = diagnoses.map((diagnosis) => {
    const start = diagnosis.result.padEnd(9) + label(diagnosis).padEnd(width);
    return start + printable(diagnosis.message).replaceAll("\n", `\n${" ".repeat(start.length)}`);
  });
  const failed = diagnoses.filter(({ result }) => result === "failed").length;
  return `${lines.join("\n")}\n\n${failed > 0 ? `${counted(failed, "check")} failed.` : "No check failed."}\n`;
}

/** Checks what `repool run` would need, with the same settings. */
export async function doctor(settings: SourceSettings & { json?: boolean }): Promise<number> {
  const host = thisHost();
  const found = await withScratch("doctor", (scratch) => examine(settings, host, scratch));
  const checks = found.map((diagnosis) => ({ ...diagnosis, message: host.redactor.redact(diagnosis.message) }));
  const ok = checks.every(({ result }) => result !== "failed");
  process.stdout.write(settings.json ? renderJson({ ok, checks }) : render(checks));
  return ok ? 0 : 1;
}
