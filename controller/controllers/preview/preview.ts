import type { ClusterView } from "../../api/cluster/cluster-view.ts";
import type { Desired } from "../../api/config/desired.ts";
import type { Tree } from "../../api/config/files.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import type { CommitId } from "../../api/config/template.ts";
import type { ResolvedRecord } from "../../api/decision.ts";
import { poolTitle } from "../../api/move.ts";
import { ACTIONS, type Change, type ClusterChange, type FileDiff, type Plan } from "../../api/plan.ts";
import type { Cluster, StoredRecord } from "../../api/ports/cluster.ts";
import { nameOf } from "../../api/record/keys.ts";
import { generationsOf, rejectionOf } from "../../api/record/queries.ts";
import { type AnyRecord, emptyRecord } from "../../api/record/record.ts";
import { knownRequests } from "../../api/requests.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";
import { withoutRenamesOfHeld } from "../../config/kustomize/hold.ts";
import { allProblems } from "../../config/manifest/read.ts";
import { holdForUnread, unreadOnlyIn } from "../../config/manifest/unread.ts";
import { listedPool } from "../../config/template/listed.ts";
import { takeIn } from "../../policy/lifecycle/intake.ts";
import { describeForecast, type Setting } from "../../policy/preview/describe.ts";
import { titleOfChange } from "../../policy/preview/findings.ts";
import { type Forecast, forecast } from "../../policy/preview/forecast.ts";
import { orderOf } from "../../policy/preview/order.ts";
import { preflight } from "../../policy/preview/preflight.ts";
import { PromotionForecast } from "../../policy/preview/promotions.ts";
import { emptyContext } from "../../policy/rules/scope.ts";
import { changedFields } from "../../render/plan/fields.ts";
import { upstreamHistory } from "../cluster/upstream-history.ts";
import { MovePreview } from "../move/preview.ts";
import { resolveRecord } from "../source/resolutions.ts";
import { sharedDiffs } from "./diff.ts";
import { type GitSide, holdingStill, Past, poller, type Revision, UNKNOWN_CONTENT } from "./git.ts";
import { withoutRecords } from "./nodes.ts";
import { type PreviewSubject, subjectsOf } from "./resources/subject.ts";
import { CHECKOUT, type MayQuote, templateComparer } from "./template.ts";
import { previewVersions, type ServerInfo } from "./versions.ts";

export type Observed = {
  view: ClusterView;
  /** Undefined for a reader who may see no Secret. */
  records: readonly StoredRecord[] | undefined;
  servers: ServerInfo;
  /** Only in the controller, whose engine needs the Secrets and states. */
  cluster?: Cluster;
};

export type PreviewOptions = GitSide & {
  base: Revision;
  /** The files as they would be on the branch. */
  head: { tree: Tree; commit?: CommitId };
  release: string;
  /** The release that runs now, if the change includes an upgrade to `release`. */
  baseRelease?: string;
  /** For windows and pods' ages. By default, the present. */
  now?: Instant;
  /**
   * Reads a cluster. It gets the base's manifest, never the head's, which is unreviewed. Undefined leaves the cluster
   * out in silence; a `Failure` does so with a warning.
   */
  observe?: (cluster: string, spec: ClusterSpec) => Promise<Observed | undefined>;
  /** By default, every template's diff is shown. */
  mayQuote?: MayQuote;
  /** Gets the pools and stacks of which the engine could tell more. */
  onSubjects?: (subjects: PreviewSubject[]) => void;
};

type Scene = {
  options: PreviewOptions;
  past: Past;
  base: Desired;
  head: Desired;
  now: Instant;
  plan: Plan;
  moves: MovePreview;
  /** Titles of the pools whose machines are not known, whether or not they change. */
  unsure: Set<string>;
  /** By cluster and pool. */
  diffs: Map<string, FileDiff[]>;
  compareTemplates: ReturnType<typeof templateComparer>;
};

type ClusterForecast = {
  setting: Omit<Setting, "promotions">;
  stored: AnyRecord[];
  beforeMoves: AnyRecord[];
  drains: ReturnType<typeof preflight> | undefined;
};

function specOf({ clusters }: Desired, name: string): ClusterSpec | undefined {
  const manifest = clusters.find((each) => each.name === name);
  return manifest?.kind === "valid" ? manifest.spec : undefined;
}

function clusterChange(name: string, { base, head }: Scene): ClusterChange[] {
  const [was, is] = [base, head].map(({ clusters }) => clusters.some((each) => each.name === name));
  const mayBeHidden = head.unattributed.length > 0 || unreadOnlyIn(head, base).length > 0;
  if (was !== is) return is || !mayBeHidden ? [{ name, change: is ? "added" : "removed", fields: [] }] : [];
  const [before, after] = [specOf(base, name), specOf(head, name)];
  const fields = before && after ? changedFields(before, after) : [];
  return fields.length > 0 ? [{ name, change: "changed", fields }] : [];
}

async function look(cluster: string, { options, base, plan }: Scene): Promise<Observed | undefined> {
  const spec = specOf(base, cluster);
  try {
    const observed = spec && (await options.observe?.(cluster, spec));
    // Taken at its word, the wrong cluster would turn every replacement into a harmless first build.
    // It may also be the right one, on which no controller has run yet, so this is only a warning.
    if (observed?.records?.length === 0 && base.pools.some((pool) => pool.cluster === cluster))
      throw new Failure("StoreUnreadable", "it has no records of repool's. Is this the right connection?");
    return observed;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { code, message } = error;
    if (code === "WrongCluster") plan.problems.push({ message: `The cluster ${cluster} is refused: ${message}` });
    else plan.warnings.push(`The cluster ${cluster} could not be read, so its plan comes from git alone: ${message}`);
    return undefined;
  }
}

/** The controller knows the same repositories by other addresses, and has the history that a clone may lack. */
function asSeenFromHere(record: AnyRecord, { head, options }: Scene): AnyRecord {
  const { accepted } = record;
  if (!accepted) return record;
  const pool = listedPool(head, record.cluster, record.name);
  const named = accepted.spec.template.repository;
  const lookup = pool?.kind === "valid" && named && pool.spec.template.repository === named ? pool.template : undefined;
  const here = lookup?.kind === "found" ? lookup.pin : lookup?.kind === "disagrees" ? lookup : undefined;
  const local = <Holder extends Pick<typeof accepted, "spec" | "template">>(holder: Holder): Holder =>
    here && holder.template.repository === accepted.template.repository
      ? { ...holder, template: { ...holder.template, repository: here.repository } }
      : holder;
  const source = { ...head.source, commit: options.base.commit };
  return {
    ...record,
    accepted: { ...local(accepted), source },
    generations: generationsOf(record).map(local),
  } as AnyRecord;
}

async function recordOf(
  cluster: string,
  name: string,
  observed: Observed | undefined,
  scene: Scene,
): Promise<AnyRecord> {
  const { past, head, plan } = scene;
  const title = `${cluster}/${name}`;
  const stored = observed?.records?.find(({ pool }) => pool === name);
  if (stored?.kind === "readable") {
    const { path = head.source.path } = stored.record.accepted?.source ?? {};
    if (path !== head.source.path) plan.warnings.push(`${title} was accepted from the path "${path}". Check --path.`);
    return stored.record;
  }
  if (stored) plan.warnings.push(`The record of ${title} cannot be read, so its plan comes from git alone.`);
  else if (observed?.records) return emptyRecord(cluster, name);
  const { record, unsure } = await past.presume(cluster, name);
  if (stored || unsure) scene.unsure.add(title);
  if (unsure) {
    const why = "at the base it is invalid, suspended, or on a template that cannot be read";
    plan.warnings.push(`Git does not show what ${title} runs: ${why}. Any machines that it has may be destroyed.`);
  }
  return record;
}

/** Manifests' own problems are told already. These are the ones that only the template shows. */
function noteResolution({ record, resolution }: ResolvedRecord, { head, plan }: Scene): void {
  const { cluster, name } = record;
  const pool = listedPool(head, cluster, name);
  const isUntold = record.lifecycle === "Listed" && resolution?.kind === "invalid" && allProblems(head).length === 0;
  const held = pool ? undefined : isUntold ? resolution : holdForUnread(record, head);
  if (held) plan.problems.push({ message: `${cluster}/${name}: ${held.notice.message}` });
  if (pool?.kind !== "valid" || !resolution || resolution.kind === "absent") return;
  const { notice } = resolution;
  const unreachable = pool.template.kind === "failed" ? pool.template.message : undefined;
  if (resolution.kind === "invalid") plan.problems.push({ ...pool.at, message: resolution.notice.message });
  else if (notice ?? unreachable) plan.warnings.push(`${cluster}/${name}: ${notice?.message ?? unreachable}`);
}

async function describe(each: Forecast, setting: Setting, scene: Scene): Promise<Change> {
  const { action, stored, present, scope } = each;
  // A pool that goes on with what it runs is shown against its manifests alone.
  const accepted = scope.record.accepted ?? scope.accepted;
  const removed = action === "Delete" || action === "Orphan";
  // What runs, which for a pool that is Failed or waiting is not what it last accepted.
  const running = action !== "Repin" && !rejectionOf(scope.record) && present;
  const before =
    stored.accepted && action !== "Create"
      ? { ...stored.accepted, ...(running && { spec: running.spec, template: running.template }) }
      : undefined;
  const { template, diff = [] } = (!removed && (await scene.compareTemplates(before, accepted))) || {};
  scene.diffs.set(`${stored.cluster}/${stored.name}`, diff);
  const description = describeForecast(each, setting);
  if (
    action === "Replace" &&
    before?.template.content === UNKNOWN_CONTENT &&
    accepted.template.content !== UNKNOWN_CONTENT
  )
    description.notes.push(
      `This build lacks the built-in templates of ${before.template.ref}, and takes them to differ.`,
    );
  return {
    cluster: stored.cluster,
    kind: stored.kind,
    name: nameOf(stored.name),
    action,
    file: accepted.file,
    fields: removed ? [] : changedFields(before?.spec ?? { ...accepted.spec, inputs: {} }, accepted.spec),
    ...(template && { template }),
    ...description,
  };
}

async function forecastCluster(cluster: string, scene: Scene): Promise<ClusterForecast> {
  const { past, head, now } = scene;
  const seen = await look(cluster, scene);
  const known: AnyRecord[] = [];
  const listed = [head, ...past.views].flatMap(({ pools }) => pools).filter((pool) => pool.cluster === cluster);
  const stores = new Set(seen?.records?.map(({ pool }) => pool));
  for (const name of new Set([...withoutRenamesOfHeld(listed, seen?.records ?? []).map(({ name }) => name), ...stores]))
    known.push(await recordOf(cluster, name, seen, scene));
  const standIn = seen && !seen.records ? withoutRecords(cluster, known, seen.view, scene.plan) : undefined;
  for (const name of standIn?.unplaced ?? []) scene.unsure.add(`${cluster}/${name}`);
  const observed = seen && standIn ? standIn.view && { ...seen, view: standIn.view } : seen;
  if (observed) scene.plan.observed.push(cluster);
  const moved = await scene.moves.apply(standIn?.records ?? known);
  const inputs = moved.map((record) => resolveRecord(asSeenFromHere(record, scene), head));
  for (const input of inputs) noteResolution(input, scene);
  const clusterRequests = knownRequests(
    [],
    inputs.map(({ record }) => record),
  );
  for (const input of inputs) input.clusterRequests = clusterRequests;
  if (clusterRequests.at(-1)?.kind === "pause")
    scene.plan.warnings.push(
      `The cluster ${cluster} is paused, so nothing in it changes until "repool resume ${cluster}".`,
    );

  const context = emptyContext(now, observed?.view);
  const forecasts = inputs.flatMap((input) => forecast(input, context) ?? []);
  const records = inputs.map((input) => takeIn({ ...input, operation: "running" }, now));
  const stored = inputs.map(({ record }) => record);
  const versionWaits = await previewVersions({ ...scene, cluster, stored, records, observed }, scene.plan);
  const setting = {
    cluster: specOf(head, cluster),
    forecasts,
    records,
    versionWaits,
    observed: observed?.records !== undefined,
    counted: observed !== undefined,
  };
  return { setting, stored, beforeMoves: known, drains: observed && preflight(forecasts, observed.view, now) };
}

/** A pool may come after one in another cluster, so this needs the forecasts of all. */
function forecastPromotions(clusters: ReadonlyMap<string, ClusterForecast>, head: Desired): PromotionForecast {
  const forecasts = [...clusters.values()].flatMap(({ setting }) => setting.forecasts);
  return new PromotionForecast(forecasts, (cluster, pool) => {
    const { records = [] } = clusters.get(cluster)?.setting ?? {};
    const record = records.find(({ name }) => name === pool);
    return record?.kind === "NodePool" ? upstreamHistory(record, records, head) : undefined;
  });
}

async function changesIn(cluster: ClusterForecast, promotions: PromotionForecast, scene: Scene): Promise<Change[]> {
  const { drains } = cluster;
  const setting = { ...cluster.setting, promotions };
  const changes: Change[] = [];
  for (const each of setting.forecasts) {
    const drain = drains?.get(each);
    changes.push({ ...(await describe(each, setting, scene)), ...(drain && { preflight: drain }) });
  }
  return changes;
}

/**
 * What the controller would do if the branch went from `base` to `head`. It runs no template and writes nothing.
 * Throws `GitUnavailable` if the config repo cannot be read; a template repo's trouble is one of the plan's problems.
 */
export async function preview(options: PreviewOptions): Promise<Plan> {
  const { release, baseRelease = release, now = Date.now() } = options;
  const { tree, commit } = options.head;
  const plan: Plan = {
    base: options.base.commit,
    ...(commit && { head: commit }),
    changes: [],
    clusters: [],
    problems: [],
    warnings: [],
    observed: [],
  };
  const side = holdingStill(options);
  let head: Desired;
  try {
    head = await poller(side, release, options.base.commit)({ tree, commit: commit ?? CHECKOUT });
  } catch (error) {
    if (!isFailure(error, "ConfigNotFound")) throw error;
    return { ...plan, problems: [{ message: error.message }] };
  }
  plan.problems.push(...allProblems(head));

  const past = new Past(side, baseRelease, options.base);
  const base = await past.base(head);
  const compareTemplates = templateComparer({ side, views: [head, base], mayQuote: options.mayQuote });
  const moves = new MovePreview({ base, head, presume: past.presume.bind(past) });
  const unsure = new Set<string>();
  const scene = { options, past, base, head, now, plan, moves, unsure, diffs: new Map(), compareTemplates };
  const mentioned = [...past.views, head].flatMap(({ clusters, pools }) => [
    ...clusters.map(({ name }) => name),
    ...pools.map(({ cluster }) => cluster),
  ]);
  if (mentioned.length === 0) plan.warnings.push(`No manifests were found in "${head.source.path}".`);
  const clusters = new Map<string, ClusterForecast>();
  for (const cluster of [...new Set(mentioned)].sort()) {
    plan.clusters.push(...clusterChange(cluster, scene));
    clusters.set(cluster, await forecastCluster(cluster, scene));
  }
  const promotions = forecastPromotions(clusters, head);
  for (const cluster of clusters.values()) plan.changes.push(...(await changesIn(cluster, promotions, scene)));
  moves.describe(plan);
  const settings = [...clusters.values()].map(({ setting }) => ({ ...setting, promotions }));
  const [steps, diffs] = [orderOf(settings), sharedDiffs(scene.diffs)];
  if (steps.length > 0) plan.order = steps;
  if (diffs.length > 0) plan.diffs = diffs;
  // A removed pool that git cannot account for is among no changes.
  const spared = new Set(head.pools.map(poolTitle));
  for (const change of plan.changes) spared.delete(titleOfChange(change));
  const atRisk = [...unsure].filter((title) => !spared.has(title));
  if (atRisk.length > 0) plan.unsure = atRisk;
  options.onSubjects?.([...clusters.values()].flatMap((each) => subjectsOf(each.setting, head, each)));
  for (const { name, fields } of plan.clusters) {
    if (fields.some(({ field }) => field === "uid"))
      plan.warnings.push(`If the new uid of ${name} is another cluster's, every pool is built anew there.`);
    else if (fields.some(({ field }) => field.startsWith("connection")))
      plan.warnings.push(
        `If the new connection of ${name} leads to another cluster, repool stops until spec.uid names it.`,
      );
  }
  const order = ({ action, cluster, name }: Change): string => `${ACTIONS.indexOf(action)} ${cluster} ${name}`;
  plan.changes.sort((a, b) => (order(a) < order(b) ? -1 : 1));
  return plan;
}
