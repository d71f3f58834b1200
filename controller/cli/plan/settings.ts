import { Option } from "commander";
import type { PlanFinding } from "../../api/plan.ts";
import { commaList, positive, setting } from "../flags.ts";
import { allowTemplatesOption } from "../run/forge-settings.ts";
import { type GitSettings, gitOptions } from "../wiring/git-settings.ts";
import { findingList } from "./findings.ts";

export type PlanSettings = GitSettings & {
  base: string;
  format: "text" | "markdown" | "json";
  maxChars?: number;
  branch?: string;
  path: string;
  defaultTemplates?: string;
  allowTemplates?: string[];
  templateRelease?: string;
  baseRelease?: string;
  preflight?: boolean;
  cluster?: string[];
  context?: string;
  failOn?: PlanFinding[];
};

export function planOptions(): Option[] {
  return [
    new Option("--base <revision>", "what runs now, such as origin/main").makeOptionMandatory(),
    new Option("--format <format>", "how to print it").choices(["text", "markdown", "json"]).default("text"),
    new Option("--max-chars <count>", "shorten Markdown to fit a forge's limit").argParser(positive),
    setting("--path <directory>", "where the manifests are, from the top of the repo").default("."),
    setting("--branch <name>", "the branch that the controller watches (default: the base's, else the origin's HEAD)"),
    setting("--default-templates <url>", "the repo for pools that name none (default: the built-in templates)"),
    allowTemplatesOption(),
    setting("--template-release <version>", "the release after the change (default: this one)"),
    setting("--base-release <version>", "the release that runs now (default: this one)"),
    new Option("--preflight", "read the clusters, and tell how their pods would drain"),
    new Option("--cluster <names>", "read only these clusters").argParser(commaList).implies({ preflight: true }),
    new Option("--context <name>", "the kubeconfig's context, instead of each Cluster's connection").implies({
      preflight: true,
    }),
    new Option(
      "--fail-on <findings>",
      "exit 1 on any of blocked, downtime, delete and replace; the first two imply --preflight",
    ).argParser(findingList),
    ...gitOptions(),
  ];
}
