import { InvalidArgumentError, type Option } from "commander";
import { commaList, setting } from "../flags.ts";

export type HostToken = { url: string; username: string; file: string };
/** Without a place, the key is for the config repo's host. */
export type HostKey = { place?: { host: string; path: string }; file: string };

/** How to reach git hosts. */
export type GitSettings = {
  gitTokenFile?: string;
  gitHostToken?: HostToken[];
  gitCaFile?: string;
  gitSshKey?: HostKey[];
  gitKnownHosts?: string;
  githubAppId?: string;
  githubAppKeyFile?: string;
  githubAppRepo?: string;
};

/** With those for whoever commits status. */
export type HostSettings = GitSettings & { statusSigningKey?: string; statusEmail?: string };

function hostTokens(text: string, earlier: HostToken[] = []): HostToken[] {
  const parse = (item: string): HostToken => {
    const [, address = "", file] = /^(https?:\/\/[^=?#]+)=(.+)$/i.exec(item) ?? [];
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !file || url.password !== "" || url.hostname.includes("*")) {
      throw new InvalidArgumentError("Give URL=FILE, as in https://git.example.com=/run/secrets/token.");
    }
    return { url: url.origin + url.pathname.replace(/\/+$/, ""), username: url.username.replaceAll("%40", "@"), file };
  };
  return [...earlier, ...commaList(text).map(parse)];
}

function hostKeys(text: string, earlier: HostKey[] = []): HostKey[] {
  const parse = (item: string): HostKey => {
    if (!item.includes("=")) return { file: item };
    const [, host, path = "", file] = /^(\w[\w.-]*)(\/[^=]*)?=(.+)$/.exec(item) ?? [];
    if (!host || !file)
      throw new InvalidArgumentError("Give FILE or HOST[/PATH]=FILE, as in git.example.com/infra=/run/secrets/key.");
    return { place: { host: host.toLowerCase(), path }, file };
  };
  return [...earlier, ...commaList(text).map(parse)];
}

function email(text: string): string {
  if (!/^[^\s<>@]+@[^\s<>@]+$/.test(text)) throw new InvalidArgumentError("Give an address, as in repool@example.com.");
  return text;
}

/** For every command that reads a repository. */
export function gitOptions(): Option[] {
  return [
    setting(
      "--git-token-file <file>",
      "a token for the config repo's host, read for each request; or set REPOOL_GIT_TOKEN",
    ),
    setting("--git-host-token <url=file>", "a token for the repos under that URL; repeatable").argParser(hostTokens),
    setting("--git-ca-file <file>", "a private CA to trust too, as PEM"),
    setting(
      "--git-ssh-key <[host/path=]file>",
      "an SSH key, by default for the config repo's host; repeatable",
    ).argParser(hostKeys),
    setting("--git-known-hosts <file>", "the SSH hosts to trust (default: those that ssh knows)"),
    setting("--github-app-id <id>", "get tokens as this GitHub App"),
    setting("--github-app-key-file <file>", "the app's private key"),
    setting("--github-app-repo <url>", "a repo that the app is installed on (default: the config repo)"),
  ].map((option) => option.helpGroup("Git hosts:"));
}

export function statusCommitOptions(): Option[] {
  return [
    setting("--status-signing-key <file>", "an SSH or OpenPGP key that signs the status commits"),
    setting("--status-email <address>", "their author's address (default: repool@localhost)").argParser(email),
  ];
}
