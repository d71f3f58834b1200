import { chmod, mkdir, readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { forceBackend, locateIn } from "../../adapters/engine/state/backend.ts";
import { placeInside, writeFiles } from "../../adapters/engine/workdir/files.ts";
import type { Module } from "../../api/config/template.ts";
import type { Snapshot } from "../../api/ports/engine.ts";
import { type AnyGeneration, unitsOf } from "../../api/record/generation.ts";
import { isPausedWithCluster } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { machinesOf } from "../../api/record/unit.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { printable } from "../../base/text.ts";
import { named } from "../../base/words.ts";
import { variablesFor } from "../../controllers/operation/workspace.ts";
import { renderJson } from "../../render/status/files.ts";
import type { PoolName } from "../flags.ts";
import { shellWord } from "../shell.ts";
import { openPool } from "./pool-access.ts";
import { copyState, KUBECONFIG_FILE, type StateCopy } from "./state-copy.ts";

type Options = { context?: string; dir?: string; generation?: string; json?: boolean };

/** Variable files load in the order of their names, and this must beat the template's own. */
const VARIABLES_FILE = "~repool.auto.tfvars.json";
const PRIVATE = { mode: 0o600 };

const programOf = ({ spec }: AnyGeneration): string => (spec.engine.name === "terraform" ? "terraform" : "tofu");

function choose({ generations, target }: AnyRecord, wanted: string | undefined): AnyGeneration {
  const names = generations.map(({ name }) => name);
  const chosen = generations.find(({ name }) => name === (wanted ?? target ?? names[0]));
  if (chosen) return chosen;
  throw new Failure(
    "StoreUnreadable",
    `the pool has no generation${wanted ? ` ${wanted}; it has ${named(names) || "none"}` : ""}`,
  );
}

/** A template that includes nothing from beside it needs no directory above it. */
function lifted(module: Module): Module {
  const prefix = `${module.root}/`;
  if (!module.files.every(({ path }) => path.startsWith(prefix))) return module;
  return {
    ...module,
    root: ".",
    files: module.files.map((file) => ({ ...file, path: file.path.slice(prefix.length) })),
  };
}

async function makePrivateDirectory(directory: string): Promise<void> {
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    if ((await readdir(directory)).length > 0) throw new Error("it is not empty");
    await chmod(directory, 0o700);
  } catch (error) {
    throw new Failure("EngineFailed", `cannot export to ${directory}: ${messageOf(error)}. Choose another with --dir`);
  }
}

type Source = { record: AnyRecord; generation: AnyGeneration; snapshot: Snapshot; kubeconfig: string };

async function write(
  directory: string,
  { record, generation, snapshot, kubeconfig }: Source,
): Promise<{ rootDir: string; copy: StateCopy | undefined }> {
  const { root, files } = lifted(snapshot.module);
  const rootDir = root === "." ? directory : placeInside(directory, root);
  await writeFiles(directory, files);
  await writeFile(join(directory, ".gitignore"), "*\n", PRIVATE);

  const places = { rootDir, kubeconfigFile: join(directory, KUBECONFIG_FILE) };
  const location = locateIn(snapshot.backend, places);
  const program = programOf(generation);
  const binary = { name: generation.spec.engine.name, version: snapshot.engineVersion, program, path: program };
  await forceBackend(location, kubeconfig, binary, places);
  const copy = await copyState({ directory, rootDir }, generation.name, snapshot.backend);
  if (copy?.path) await forceBackend({ type: "local", settings: { path: copy.path } }, kubeconfig, binary, places);
  if (location.workspace !== undefined) {
    await mkdir(join(rootDir, ".terraform"), { recursive: true });
    await writeFile(join(rootDir, ".terraform", "environment"), location.workspace, PRIVATE);
  }

  // Those that the state should hold. A first apply that failed may have made any.
  const units = unitsOf(generation).filter(
    ({ phase }) => phase !== "Deleted" && (phase !== "Pending" || generation.phase === "Pending"),
  );
  const variables = variablesFor({ record, generation }, snapshot, machinesOf(units));
  await writeFile(join(rootDir, VARIABLES_FILE), JSON.stringify(variables, null, 2), PRIVATE);
  return { rootDir, copy };
}

function warningsFor(record: AnyRecord, chosen: AnyGeneration, copy: StateCopy | undefined): string[] {
  const { cluster, name, lifecycle, requests, operation, generations } = record;
  const title = `${cluster}/${name}`;
  const others = generations.filter((each) => each !== chosen).map((each) => each.name);
  const env = chosen.spec.env.map((variable) => variable.name);
  return [
    "It holds secrets in clear text: the secret inputs, and your credentials for the cluster. Delete it when you are done.",
    `It uses the live ${copy?.path ? "machines" : "state"}, and the engine drains no node before it destroys a machine.`,
    ...(copy ? [copy.warning] : []),
    requests.pause
      ? `The pool is paused. Run "repool resume ${title}" when you are done.`
      : isPausedWithCluster(record)
        ? `Its cluster is paused. In case someone resumes that, run "repool pause ${title}" before you apply anything.`
        : lifecycle === "Orphaned" && chosen.spec.deletionPolicy !== "Delete"
          ? "The pool is an orphan, so repool leaves it alone."
          : `repool still acts on this pool. Before you apply anything, run "repool pause ${title}".`,
    ...(operation
      ? [`The ${operation.task.kind} of ${operation.generation} is under way. Export again once it has ended.`]
      : []),
    ...(env.length > 0 ? [`The manifest's env is not exported. Set ${named(env, 50)} yourself.`] : []),
    ...others.map((other) => `The pool also has ${other}. Export that with --generation ${other}.`),
  ];
}

/** Writes a directory in which the plain engine works on a generation's real state. */
export async function exportPool(target: PoolName, options: Options): Promise<number> {
  const { cluster, record, ask } = await openPool(target, options.context);
  const generation = choose(record, options.generation);
  const snapshot = await cluster.store.readSnapshot(generation.name);
  if (!snapshot) throw new Failure("StoreUnreadable", `${generation.name} has no snapshot: nothing of it is built yet`);
  const directory = resolve(options.dir ?? generation.name);
  await makePrivateDirectory(directory);
  await ask((present) => ({ kind: "granted", record: present, summary: `${generation.name} exported` }));
  const { rootDir: root, copy } = await write(directory, {
    record,
    generation,
    snapshot,
    kubeconfig: cluster.kubeconfig(),
  });

  const [program, warnings] = [programOf(generation), warningsFor(record, generation, copy)];
  if (options.json) {
    process.stdout.write(renderJson({ generation: generation.name, directory, root, program, warnings }));
    return 0;
  }
  const steps = [`cd ${shellWord(root)}`, `${program} init`, `${program} plan`].map((step) => `  ${step}`).join("\n");
  console.log(printable(`Exported ${generation.name}, built with ${program} ${snapshot.engineVersion}.\n\n${steps}\n`));
  console.error(printable(warnings.map((warning) => `warning: ${warning}`).join("\n")));
  return 0;
}
