import { Command, Option } from "commander";
import { createOptions } from "./create/settings.ts";
import { clusterName, type PoolName, poolName, setting, tidyVariables } from "./flags.ts";
import { bootstrapOptions, doctorOptions, initOptions } from "./init/settings.ts";
import {
  clusterOrPool,
  historyOptions,
  REQUESTS,
  type RequestName,
  type RequestTarget,
  reasonOption,
} from "./on-call/settings.ts";
import { planOptions } from "./plan/settings.ts";
import { VERSION } from "./release.ts";
import { allowTemplatesOption } from "./run/forge-settings.ts";
import { runOptions } from "./run/settings.ts";
import { gitOptions } from "./wiring/git-settings.ts";

// Each command loads its code only when it runs, so that `validate` pays for no git or Kubernetes client.

function exitWith<Args extends unknown[]>(
  action: (...args: Args) => Promise<number>,
): (...args: Args) => Promise<void> {
  return async (...args: Args): Promise<void> => {
    process.exitCode = await action(...args);
  };
}

function command(parent: Command, name: string, description: string, example: string, options: Option[] = []): Command {
  const child = parent.command(name).description(description).addHelpText("after", `\nExample:\n  repool ${example}`);
  for (const option of options) child.addOption(option);
  return child;
}

const json = (): Option => new Option("--json", "print JSON");
const context = (): Option => new Option("--context <name>", "the kubeconfig's context (default: the current one)");
const directory = (): Option =>
  new Option("--dir <directory>", "where it lives (default: in the user's state directory)");

function addOnCall(program: Command): void {
  const onCall = (name: string, description: string, options: Option[] = [], flags = ""): Command =>
    command(program, name, description, `${name} prod/web${flags}`, [context(), ...options]).argument(
      "<cluster/pool>",
      "the pool, or CLUSTER/stack.NAME",
      poolName,
    );
  const generation = (fallback: string): Option =>
    new Option("--generation <name>", `one of its generations (default: ${fallback})`);

  onCall("explain", "Tell what a pool waits for, since when, and what to do", [json()]).action(
    exitWith(async (pool: PoolName, options) => (await import("./on-call/on-call.ts")).explain(pool, options)),
  );
  onCall("logs", "Show the engine's last runs on a pool, redacted", [generation("all"), json()]).action(
    exitWith(async (pool: PoolName, options) => (await import("./on-call/on-call.ts")).logs(pool, options)),
  );
  for (const [name, description] of Object.entries(REQUESTS) as [RequestName, string][]) {
    const request = command(program, name, description, `${name} prod/web`, [context(), reasonOption()]);
    if (name === "pause" || name === "resume")
      request.argument("<cluster[/pool]>", "a whole cluster, a pool, or CLUSTER/stack.NAME", clusterOrPool);
    else request.argument("<cluster/pool>", "the pool, or CLUSTER/stack.NAME", poolName);
    request.action(
      exitWith(async (to: RequestTarget, options) => (await import("./on-call/on-call.ts")).request(name, to, options)),
    );
  }
  const example = 'history prod/web --at "2h ago"';
  command(program, "history", "Tell what ran on a pool, and who approved it", example, [...historyOptions(), json()])
    .argument("<cluster/pool>", "the pool, or CLUSTER/stack.NAME", poolName)
    .action(exitWith(async (pool: PoolName, options) => (await import("./on-call/history.ts")).history(pool, options)));
  const target = new Option("--dir <directory>", "a new or empty directory (default: the generation's name)");
  onCall(
    "export",
    "Write a directory in which plain tofu works on a generation",
    [target, generation("the goal"), json()],
    " --dir web",
  ).action(
    exitWith(async (pool: PoolName, options) => (await import("./on-call/export.ts")).exportPool(pool, options)),
  );
  command(program, "push-state", "Store an export's copy of a large state", "push-state web")
    .argument("<directory>", "the export")
    .action(exitWith(async (path: string) => (await import("./on-call/state-copy.ts")).pushState(path)));
}

function addInstall(program: Command): void {
  command(program, "init", "Write a first config repo", "init fleet --template hetzner/pool", initOptions())
    .argument("[directory]", "where to write it", ".")
    .action(exitWith(async (path, options) => (await import("./init/init.ts")).init(path, options)));
  const example = "create prod --repo https://git.example.com/infra/fleet.git --secrets secrets.yaml";
  command(program, "create", "Make a new cluster, up to its first machine", example, createOptions())
    .argument("<cluster>", "a Cluster in the config repo", clusterName)
    .action(exitWith(async (name, settings) => (await import("./create/create.ts")).create(name, settings)));
  command(
    program,
    "bootstrap",
    "Install or upgrade the controller in a cluster",
    "bootstrap --values repool-values.yaml",
    [...bootstrapOptions(), context()],
  ).action(exitWith(async (options) => (await import("./bootstrap/bootstrap.ts")).bootstrap(options)));
  command(program, "doctor", "Check git, the clusters, the engine and the state backend", "doctor --repo ../fleet", [
    ...doctorOptions(),
    json(),
  ]).action(exitWith(async (settings) => (await import("./doctor/doctor.ts")).doctor(settings)));
}

function addTemplate(program: Command): void {
  const example = "template check aws/pool --values sample.yaml";
  const template = command(program, "template", "Tools for a template's author", example);
  command(template, "check", "Check that a module keeps the template contract. It applies nothing", example, [
    new Option("--values <file>", "YAML with the inputs, shared outputs and secrets to plan with"),
    new Option("--engine <name>", "the engine").choices(["opentofu", "terraform"]).default("opentofu"),
    new Option("--stack", "it is a SharedStack's template, and makes no nodes"),
    new Option("--offline", "read the files, fetch nothing, and run no engine"),
    allowTemplatesOption(),
    json(),
    ...gitOptions(),
  ])
    .argument("<directory>", "the root module")
    .action(
      exitWith(async (path, options) =>
        (await import("./template-check/template-check.ts")).templateCheck(path, options),
      ),
    );
}

function addSandbox(program: Command): void {
  const sandbox = command(program, "sandbox", "Run a local cluster to try repool on", "sandbox up");
  command(sandbox, "up", "Start it, and print how to use it", "sandbox up", [directory()]).action(
    exitWith(async (options) => (await import("./sandbox/sandbox.ts")).sandboxUp(options)),
  );
  command(sandbox, "down", "Stop it, and remove its files", "sandbox down", [directory()]).action(
    exitWith(async (options) => (await import("./sandbox/sandbox.ts")).sandboxDown(options)),
  );
  command(program, "demo", "Narrate a rollout on a sandbox of its own", "demo").action(
    exitWith(async () => (await import("./sandbox/demo.ts")).demo()),
  );
}

export function createProgram(): Command {
  const program = new Command("repool")
    .description("Replaces OpenTofu and Terraform node pools blue/green, from git, with no downtime.")
    .version(VERSION)
    .addHelpText("after", "\nExample:\n  repool init fleet && repool validate fleet")
    .showHelpAfterError("(add --help for usage)")
    .exitOverride()
    .hook("preSubcommand", (_, subcommand) => {
      const complaint = tidyVariables(subcommand.options);
      if (complaint) subcommand.error(`error: ${complaint}`);
    });

  command(
    program,
    "run",
    "Run the controller",
    "run --repo https://git.example.com/infra/fleet.git",
    runOptions(),
  ).action(exitWith(async (settings) => (await import("./run/run.ts")).run(settings)));
  command(program, "job", "Run the engine in a Job's pod. The controller starts this", "job").action(
    exitWith(async () => (await import("./run/job.ts")).job()),
  );
  command(program, "validate", "Check manifests, offline", "validate clusters/", [json()])
    .argument("[paths...]", "files, directories, or - for standard input (default: the current directory)")
    .action(exitWith(async (paths, options) => (await import("./validate.ts")).validate(paths, options)));
  command(program, "render", "Print the manifests as the controller will see them", "render prod/")
    .argument("[paths...]", "files and directories (default: the current directory)")
    .action(exitWith(async (paths) => (await import("./render.ts")).render(paths)));
  command(program, "plan", "Show what the checkout would change", "plan --base origin/main", planOptions()).action(
    exitWith(async (settings) => (await import("./plan/plan.ts")).plan(settings)),
  );
  command(program, "status", "Show the pools, from a cluster or from git", "status --watch", [
    context(),
    setting("--repo <url>", "read the status branch of this repo instead of a cluster"),
    setting("--status-repo <url>", "the same, and preferred to --repo"),
    ...gitOptions(),
    new Option("--watch", "print again whenever something changes"),
    json(),
  ]).action(exitWith(async (options) => (await import("./on-call/status.ts")).status(options)));
  addOnCall(program);
  addInstall(program);
  addTemplate(program);
  addSandbox(program);
  return program;
}
