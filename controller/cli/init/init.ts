import { lstat, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { API_VERSION, NAMESPACE } from "../../api/names.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { printable } from "../../base/text.ts";
import { VERSION } from "../release.ts";
import { hasOwnRenovateSettings, RENOVATE_FILE, RENOVATE_PRESET } from "./renovate.ts";
import { CI_FILES, STARTERS, type Starter } from "./starters.ts";

type Options = { template: keyof typeof STARTERS; cluster: string; ci: keyof typeof CI_FILES | "none" };
type Files = Record<string, string>;

const VALUES_FILE = "repool-values.yaml";
const SCHEMAS = ["cluster", "nodepool", "sharedstack"].map((kind) => `schemas/${kind}.json`);

const shipped = (path: string): Promise<string> => readFile(new URL(`../../../${path}`, import.meta.url), "utf8");
/** Quoted if it would pass for a number or the like. */
const scalar = (text: string): string => stringify(text, { version: "1.1" }).trim();

function manifest(kind: string, name: string, up: string, spec: (string | undefined)[]): string {
  return `# yaml-language-server: $schema=${up}/schemas/${kind.toLowerCase()}.json
apiVersion: ${API_VERSION}
kind: ${kind}
metadata:
  name: ${scalar(name)}
spec:
${spec.filter(Boolean).join("\n").replace(/^/gm, "  ")}
`;
}

function template(path: string): string {
  return `template:\n  path: ${path}\n  tag: v${VERSION} # built in, and pinned, so that upgrading repool changes nothing here`;
}

function manifests({ template: path, cluster }: Options, { stack, pool, ...starter }: Starter): Files {
  const owner = `cluster: ${scalar(cluster)}`;
  const home = `clusters/${cluster}`;
  return {
    [`${home}/cluster.yaml`]: manifest("Cluster", cluster, "../..", [
      "# With no connection, this is the cluster that repool runs in.",
      "maxConcurrentRollouts: 1",
      starter.cluster,
    ]),
    ...(stack && {
      [`${home}/stacks/network.yaml`]: manifest("SharedStack", "network", "../../..", [
        owner,
        template(stack.path),
        stack.spec,
      ]),
    }),
    [`${home}/pools/workers.yaml`]: manifest("NodePool", "workers", "../../..", [
      owner,
      "count: 3",
      template(path),
      stack && "uses: [network]",
      pool,
    ]),
  };
}

function values(starter: Starter): string {
  const join = starter.cluster ? "joinTokens: true # for join.kubeadm. It is as good as cluster admin\n" : "";
  const names = Object.keys(starter.secrets).join(",");
  const offer = names && `env:\n  REPOOL_ALLOW_SECRETS: ${names} # the Secrets that manifests may name\n`;
  return `# For "repool bootstrap --values ${VALUES_FILE}", or for the Helm chart.
repo: https://git.example.com/infra/fleet.git # CHANGE: this repo
path: clusters
image: registry.example.com/repool:${VERSION} # CHANGE: where you pushed the image
secrets:
  gitToken: git
${offer}${join}`;
}

async function filesFor(directory: string, options: Options, starter: Starter): Promise<Files> {
  const files: Files = { ...manifests(options, starter), [VALUES_FILE]: values(starter) };
  for (const path of SCHEMAS) files[path] = await shipped(path);
  if (options.ci !== "none") {
    const example = await shipped(`examples/ci/${options.ci}.yaml`);
    files[CI_FILES[options.ci]] = example.replace(/^# .*?\. (?=Set )/, "# ");
  }
  const renovate = await shipped(`examples/${RENOVATE_FILE}`);
  files[(await hasOwnRenovateSettings(directory, renovate)) ? RENOVATE_PRESET : RENOVATE_FILE] = renovate;
  return files;
}

function nextSteps({ ci, template }: Options, starter: Starter): string[] {
  // No container runs in the sandbox, so the controller cannot be installed there.
  if (template === "sandbox/pool") {
    return [
      'eval "$(repool sandbox up)"',
      'Set machines_dir, run "repool validate", and commit it all to a git repo.',
      "repool run --repo . --path clusters",
    ];
  }
  const secrets = Object.entries({ git: ["token"], ...starter.secrets }).map(([name, keys]) => {
    const sources = keys.map((key) => `--from-file=${key}=FILE`).join(" ");
    return `\n       kubectl -n ${NAMESPACE} create secret generic ${name} ${sources}`;
  });
  return [
    'Edit each line that says CHANGE, run "repool validate", and push.',
    ...(ci === "none" ? [] : ["For the CI check, set the variables REPOOL_SOURCE and REPOOL_VERSION on your forge."]),
    `Give the cluster its credentials:\n       kubectl create namespace ${NAMESPACE}${secrets.join("")}`,
    `repool bootstrap --values ${VALUES_FILE}`,
  ];
}

/** Writes a first config repo into the directory. It overwrites nothing. */
export async function init(directory: string, options: Options): Promise<number> {
  const starter: Starter = STARTERS[options.template];
  const texts = await filesFor(directory, options, starter);
  const files = Object.entries(texts).map(([path, text]) => ({ path: join(directory, path), text }));
  const missing: typeof files = [];
  const taken: string[] = [];
  for (const file of files) {
    if (!(await lstat(file.path).catch(() => undefined))) missing.push(file);
    else if ((await readFile(file.path, "utf8").catch(() => undefined)) !== file.text) taken.push(file.path);
  }
  if (taken.length > 0) {
    throw new Failure("Conflict", `nothing was written, because it would overwrite ${taken.join(", ")}`);
  }
  for (const { path, text } of missing) {
    await mkdir(dirname(path), { recursive: true })
      .then(() => writeFile(path, text, { flag: "wx" }))
      .catch((error: unknown) => {
        throw new Failure("Conflict", `cannot write ${path}: ${messageOf(error)}`);
      });
    console.log(printable(`Wrote ${path}`));
  }
  if (missing.length === 0) console.log("Every file is there already.");
  const steps = nextSteps(options, starter).map((step, index) => `  ${index + 1}. ${step}`);
  console.log(`\nNext:\n${steps.join("\n")}`);
  if (RENOVATE_PRESET in texts)
    console.log(`\nYour Renovate settings were kept. Add "local>OWNER/REPO:${RENOVATE_PRESET}" to their "extends".`);
  return 0;
}
