import { InvalidArgumentError, Option } from "commander";
import { runOptions } from "../run/settings.ts";
import { gitOptions } from "../wiring/git-settings.ts";
import { CI_FILES, STARTERS } from "./starters.ts";

// The flags of `init`, `bootstrap` and `doctor`.

const SHARED_WITH_RUN = [
  "repo",
  "branch",
  "path",
  "status-repo",
  "default-templates",
  "template-release",
  "cluster",
  "allow-templates",
  "allowed-signers",
  "allow-env",
  "allow-file",
  "allow-secrets",
  "allow-kubeconfigs",
  "backup-key-file",
  "skip-backup",
  "pod-uid",
  "jobs",
  // Manifests may not read the Secrets and files that these flags name, and `doctor` checks that too.
  "controller-secrets",
  "work-dir",
  "status-signing-key",
  "forge-token-file",
  "webhook-secret-file",
  "notify-url-file",
];

function clusterName(text: string): string {
  if (/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('Give up to 63 lower-case letters, digits and "-", as in prod-eu.');
}

export function initOptions(): Option[] {
  return [
    new Option("--template <path>", "the built-in template").choices(Object.keys(STARTERS)).default("aws/pool"),
    new Option("--cluster <name>", "the Cluster's name").argParser(clusterName).default("prod"),
    new Option("--ci <forge>", "whose CI checks pull requests")
      .choices([...Object.keys(CI_FILES), "none"])
      .default("github"),
  ];
}

export function bootstrapOptions(): Option[] {
  const another = (file: string, earlier: string[] = []): string[] => [...earlier, file];
  return [
    new Option("--repo <url>", "the config repo, unless the values name it"),
    new Option("--branch <name>", "its branch (default: the remote's HEAD)"),
    new Option("--path <directory>", "where its manifests are (default: the root)"),
    new Option("--image <image>", "the controller's image (default: repool:<version>)"),
    new Option("--values <file>", "YAML with the Helm chart's values; repeatable").argParser(another),
    new Option("--export", "print the manifests, and touch no cluster"),
  ];
}

export function doctorOptions(): Option[] {
  return [...runOptions().filter((option) => SHARED_WITH_RUN.includes(option.name())), ...gitOptions()];
}
