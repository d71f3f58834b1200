import { existsSync, statSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { checkBackendCanBeForced } from "../../adapters/engine/state/backend.ts";
import { ProcessError } from "../../adapters/os/process.ts";
import type { EngineName } from "../../api/config/spec.generated.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { isObject } from "../../base/json.ts";
import { counted, named } from "../../base/words.ts";
import { escapeInvisible } from "../../config/manifest/problem.ts";
import {
  checkFiles,
  checkInputs,
  missingInputs,
  problem,
  type TemplateFinding,
} from "../../config/template/check/files.ts";
import { checkPlans, type SampleValues, sampleGiven } from "../../config/template/check/plans.ts";
import { selectModule } from "../../config/template/select.ts";
import { renderJson } from "../../render/status/files.ts";
import { interruptible } from "../interrupt.ts";
import { withScratch } from "../scratch.ts";
import { readValuesFile } from "../values-file.ts";
import { type ContentSettings, readWorkTree } from "./content.ts";
import { openPlanner } from "./workspace.ts";

type Options = ContentSettings & { engine: EngineName; values?: string; stack?: boolean; json?: boolean };

const NO_VALUES: SampleValues = { inputs: {}, shared: {}, secrets: {} };

/** Tells a template's author whether it keeps the contract, and returns the exit code. */
export async function templateCheck(directory: string, options: Options): Promise<number> {
  let values: SampleValues | undefined;
  try {
    if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`${directory}: no such directory`);
    if (options.values !== undefined) values = await readValues(options.values);
  } catch (error) {
    console.error(escapeInvisible(messageOf(error)));
    return 2;
  }

  const findings: TemplateFinding[] = [];
  try {
    await interruptible((signal) =>
      withScratch("check", async (scratch) => {
        const places = { directory: await realpath(directory), scratch: await realpath(scratch) };
        for await (const found of check(places, values, options, signal)) findings.push(...found);
      }),
    );
  } catch (error) {
    const isExpected = error instanceof Failure || error instanceof ProcessError;
    if (!isExpected && !(error instanceof Error && "syscall" in error)) throw error;
    findings.push(problem(messageOf(error)));
  }
  const problems = findings.filter(({ level }) => level === "problem").length;
  if (options.json) process.stdout.write(renderJson({ valid: problems === 0, findings }));
  else {
    console.log(findings.map(format).join("\n"));
    if (problems > 0) console.error(`${counted(problems, "problem")} found.`);
  }
  return problems > 0 ? 1 : 0;
}

/** Each stage needs the one before it to be sound. */
async function* check(
  { directory, scratch }: { directory: string; scratch: string },
  values: SampleValues | undefined,
  options: Options,
  signal: AbortSignal,
): AsyncGenerator<TemplateFinding[]> {
  const { engine, stack = false } = options;
  const { env: environment } = process;
  const root = await rootOf(directory);
  const { tree, source, readLfs } = await readWorkTree(root, {
    ...options,
    cacheDir: join(scratch, "git"),
    environment,
  });
  const path = relative(root, directory).replaceAll(sep, "/") || ".";
  const { module, contract } = await selectModule(tree, path, engine, source);
  checkBackendCanBeForced(module);
  const fromEnv = Object.keys(process.env).flatMap((name) => /^TF_VAR_(.+)/.exec(name)?.[1] ?? []);
  const found = [
    ...checkFiles(module, contract, stack, values?.inputs),
    ...(values ? checkInputs(contract, values.inputs, fromEnv) : []),
  ];
  yield found;
  if (found.some(({ level }) => level === "problem")) return;
  const unplanned = (why: string): TemplateFinding[] => [
    { level: "unchecked", message: `${stack ? "the plan" : `the plan, and so unit: ${contract.unit}`}: ${why}` },
  ];
  if (options.offline) return yield unplanned("--offline runs no engine");

  const variables = sampleGiven(contract, values ?? NO_VALUES, stack);
  const planner = await openPlanner(module, { engine, variables, readLfs, scratch, environment, signal });
  yield [{ level: "ok", message: "the engine validates it, given only its own files and those it includes" }];
  const missing = values ? [] : missingInputs(contract, fromEnv);
  if (missing.length > 0) return yield unplanned(`give ${named(missing)} under "inputs" in a --values file`);
  yield await checkPlans(contract, values ?? NO_VALUES, stack, planner);
}

/** As for the controller, the git repository around it. Without one, as far up as its includes reach. */
async function rootOf(directory: string): Promise<string> {
  const settings = await readFile(join(directory, "repool.yaml"), "utf8").catch(() => "");
  const climbs = (settings.match(/(\.\.\/)+/g) ?? []).sort((a, b) => b.length - a.length);
  return repositoryOf(directory) ?? join(directory, climbs[0] ?? ".");
}

function repositoryOf(directory: string): string | undefined {
  if (existsSync(join(directory, ".git"))) return directory;
  // An installed package, such as repool with its built-in templates, is no part of the repository that holds it.
  if (directory === dirname(directory) || directory.endsWith(`${sep}node_modules`)) return undefined;
  return repositoryOf(dirname(directory));
}

async function readValues(file: string): Promise<SampleValues> {
  const read = await readValuesFile(file, "1.2");
  if ("problem" in read) throw new Error(read.problem);
  const { values } = read;
  if (!isObject(values) || !Object.entries(values).every(([key, value]) => key in NO_VALUES && isObject(value))) {
    throw new Error(`${file} may hold only the mappings ${Object.keys(NO_VALUES).join(", ")}`);
  }
  return { ...NO_VALUES, ...values };
}

function format({ level, message }: TemplateFinding): string {
  const width = 11;
  return (
    level.padEnd(width) +
    message
      .split("\n")
      .map(escapeInvisible)
      .join(`\n${" ".repeat(width)}`)
  );
}
