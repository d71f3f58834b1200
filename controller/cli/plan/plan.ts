import { parseAddress, webAddressOf } from "../../adapters/git/transport/address.ts";
import { createRedactor } from "../../adapters/os/redaction.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import type { Change, Plan } from "../../api/plan.ts";
import type { NamedRepositories, Repository } from "../../api/ports/git.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { printable } from "../../base/text.ts";
import { withAllowList } from "../../config/template/allow.ts";
import { type Observed, type PreviewOptions, preview } from "../../controllers/preview/preview.ts";
import { doubtIn, findingsIn, needsPreflight, uncheckedDrains } from "../../policy/preview/findings.ts";
import { renderPlanMarkdown } from "../../render/plan/markdown.ts";
import { redacted } from "../../render/plan/outline.ts";
import { renderPlanText } from "../../render/plan/text.ts";
import { renderJson } from "../../render/status/files.ts";
import { readBuiltInTemplates, VERSION } from "../release.ts";
import { withScratch } from "../scratch.ts";
import { wireGit } from "../wiring/git.ts";
import { submodulesOf, withOrigin, withSubmodules } from "../wiring/work-tree.ts";
import { Checkout } from "./checkout.ts";
import type { PlanSettings } from "./settings.ts";

/** The same for a repository's SSH and HTTPS addresses. Undefined for one that repool cannot use. */
function placeOf(address: string): string | undefined {
  try {
    const parsed = parseAddress(address);
    const web = webAddressOf(parsed);
    return (web ? web.host + web.pathname : parsed.url).replace(/(\.git)?\/*$/, "");
  } catch {
    return undefined;
  }
}

/** A manifest that names this very repository, by its path or its origin's address, means the checkout. */
async function repositoriesFor(
  checkout: Checkout,
  settings: PlanSettings,
  cacheDir: string,
  redactor: Redactor,
): Promise<NamedRepositories> {
  const origin = await checkout.origin();
  const repo = origin && placeOf(origin) ? origin : checkout.url;
  const others = wireGit({ ...settings, repo, cacheDir, environment: process.env, redactor });
  const isOurs = (address: string): boolean =>
    parseAddress(address).url === checkout.url || placeOf(address) === placeOf(repo);
  const ours = withOrigin(checkout, repo, others);
  const named = {
    open: (address: string): Repository => (isOurs(address) ? ours : others.open(address)),
    urlOf: (address: string): string => (isOurs(address) ? checkout.url : others.urlOf(address)),
  };
  return withAllowList(named, { ...settings, repo: checkout.url, origin: others.urlOf(repo) });
}

/** Lets the plan go on without a cluster that cannot be read, but remembers which were asked for. */
function observer(
  { preflight, failOn = [], cluster: only, context }: PlanSettings,
  redactor: Redactor,
  asked: Set<string>,
): PreviewOptions["observe"] {
  return async (name: string, spec: ClusterSpec): Promise<Observed | undefined> => {
    if (!(preflight || failOn.some(needsPreflight)) || (only && !only.includes(name))) return undefined;
    asked.add(name);
    const { observeCluster } = await import("./cluster.ts");
    return observeCluster(name, context ? { ...spec, connection: { context } } : spec, {
      environment: process.env,
      redactor,
    });
  };
}

async function caveats({ base, changes }: Plan, checkout: Checkout, settings: PlanSettings): Promise<string[]> {
  const { templateRelease = VERSION, baseRelease = VERSION } = settings;
  const isBuiltIn = ({ action, template }: Change): boolean =>
    action !== "Replace" && template?.before !== undefined && !template.after.repository;
  const behind = `${settings.base} has commits that the checkout lacks, and this plan shows them as undone. Merge or rebase first.`;
  const upgrade =
    `This build has only the built-in templates of ${VERSION}, so the upgrade may replace pools that use them. ` +
    "To know, run the new release's plan with --preflight.";
  return [
    ...((await checkout.mayDescendFrom(base)) ? [] : [behind]),
    ...(templateRelease !== baseRelease && changes.some(isBuiltIn) ? [upgrade] : []),
  ];
}

function render(found: Plan, { format, maxChars }: PlanSettings, redactor: Redactor): string {
  const safe = redacted(found, redactor);
  if (format === "markdown") return renderPlanMarkdown(safe, { maxChars });
  return format === "json" ? renderJson(safe) : renderPlanText(safe);
}

/** Prints what the checkout would change, and returns the exit code. */
export async function plan(settings: PlanSettings): Promise<number> {
  const checkout = await Checkout.around(process.cwd(), process.env);
  const commit = await checkout.resolve(settings.base);
  const tree = commit && (await checkout.readTree(commit));
  if (!commit || !tree) {
    console.error(
      printable(`error: git knows no commit "${settings.base}". A shallow clone may have to fetch it first.`),
    );
    return 2;
  }
  const redactor = createRedactor();
  const asked = new Set(settings.cluster);
  return withScratch("plan", async (cacheDir) => {
    const repositories = await repositoriesFor(checkout, settings, cacheDir, redactor);
    const found = await preview({
      repositories,
      config: repositories.open(checkout.url),
      branch: settings.branch ?? (await checkout.targetOf(settings.base)),
      path: settings.path,
      base: { tree, commit },
      head: { tree: withSubmodules(await checkout.workTree(), await submodulesOf(checkout.url, process.env)) },
      release: settings.templateRelease ?? VERSION,
      baseRelease: settings.baseRelease ?? VERSION,
      defaultTemplates: settings.defaultTemplates,
      builtIn: readBuiltInTemplates,
      observe: observer(settings, redactor, asked),
    });
    const { failOn = [], cluster: only } = settings;
    // A cluster whose manifest at the base is missing or invalid is never asked for, and must not pass for that.
    for (const name of uncheckedDrains(found, failOn)) if (!only) asked.add(name);
    const unread = [...asked].filter((name) => !found.observed.includes(name));
    found.warnings.push(...(await caveats(found, checkout, settings)));
    process.stdout.write(render(found, settings, redactor));
    if (unread.length > 0) console.error(printable(`error: no preflight could be made for ${unread.join(", ")}.`));
    const findings = findingsIn(found.changes, failOn);
    for (const { finding, message } of findings) console.error(printable(`error: ${message} (--fail-on ${finding}).`));
    const doubt = doubtIn(found, failOn);
    if (doubt) console.error(printable(`error: ${doubt} (--fail-on).`));
    return doubt || found.problems.length + unread.length + findings.length > 0 ? 1 : 0;
  });
}
