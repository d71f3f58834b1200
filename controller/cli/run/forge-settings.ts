import { InvalidArgumentError, type Option } from "commander";
import type { PlanFinding } from "../../api/plan.ts";
import { commaList, positive, setting } from "../flags.ts";
import { findingList } from "../plan/findings.ts";

const FORGES = ["github", "gitlab", "gitea", "forgejo"] as const;

export type ForgeSettings = {
  forge?: (typeof FORGES)[number];
  forgeRepo?: string;
  forgeApi?: string;
  forgeTokenFile?: string;
  planResources?: "safe" | "approved" | "never";
  planFailOn?: PlanFinding[];
  requireApprovals?: number;
  allowedSigners?: string;
  trustCommit?: string;
  allowTemplates?: string[];
};

function webAddress(text: string): string {
  const url = /^https?:\/\/[^@?#]+$/i.test(text) && URL.canParse(text) && new URL(text);
  if (!url) throw new InvalidArgumentError("Give an https:// URL with no credentials.");
  return url.href.replace(/\/+$/, "");
}

function commitId(text: string): string {
  if (!/^[\da-f]{40}$/i.test(text)) throw new InvalidArgumentError("Give a commit's full hash, 40 digits long.");
  return text.toLowerCase();
}

export function allowTemplatesOption(): Option {
  return setting(
    "--allow-templates <urls>",
    "template repos, or places above them (default: those of the config repo's owner)",
  ).argParser(commaList);
}

export function forgeOptions(): Option[] {
  return [
    setting("--forge <kind>", "comment on the config repo's pull requests").choices(FORGES),
    setting("--forge-repo <url>", "the config repo's web address (default: from --repo)").argParser(webAddress),
    setting("--forge-api <url>", "the root of the forge's API (default: from that address)").argParser(webAddress),
    setting("--forge-token-file <file>", "a token for the API (default: the repo's git token)"),
    setting("--plan-resources <when>", "which requests the engine plans (default: safe)").choices([
      "safe",
      "approved",
      "never",
    ]),
    setting("--plan-fail-on <findings>", "what else fails a request's checks, as for plan --fail-on").argParser(
      findingList,
    ),
    setting("--require-approvals <count>", "act only on merged requests with so many approvals").argParser(positive),
    setting("--allowed-signers <file>", "act only on commits that these SSH or OpenPGP keys signed"),
    setting("--trust-commit <hash>", "a commit that the review rules take on trust").argParser(commitId),
    allowTemplatesOption(),
  ].map((option) => option.helpGroup("Pull requests and review rules:"));
}
