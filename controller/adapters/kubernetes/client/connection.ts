import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { Failure, messageOf } from "../../../base/failure.ts";
import { decodeText } from "../../../base/text.ts";
import type { Environment } from "../../os/process.ts";
import { parseProxy, proxyFor } from "../../proxy/settings.ts";
import { type ExecPlugin, withOwnEnvironment } from "./exec-plugin.ts";

export type KubeconfigSource =
  | { kind: "file"; path: string; context?: string }
  /** Whoever wrote the text is not trusted with this machine: it may run no program and name no file. */
  | { kind: "text"; read(): Promise<string>; origin: string; context?: string }
  | { kind: "inCluster"; serviceAccountDirectory?: string }
  /** In-cluster when in a pod and no context is named; else KUBECONFIG, else `~/.kube/config`. */
  | { kind: "ambient"; context?: string };

type ClusterEntry = {
  server: string;
  "certificate-authority"?: string;
  "proxy-url"?: string;
  [field: string]: unknown;
};
type UserEntry = {
  token?: string;
  tokenFile?: string;
  exec?: ExecPlugin | null;
  "auth-provider"?: { config?: object };
  [field: string]: unknown;
};

/**
 * One context's cluster and user, as a kubeconfig spells them, with every path absolute. They are picked here because
 * the library's loader drops `tokenFile` and `as-groups`, and refuses KUBECONFIG lists that repeat a name.
 */
export type Target = { cluster: ClusterEntry; user: UserEntry };

type Kubeconfig = {
  currentContext: string | undefined;
  contexts: Map<string, { cluster?: string; user?: string }>;
  clusters: Map<string, ClusterEntry>;
  users: Map<string, UserEntry>;
};

const SERVICE_ACCOUNT_DIRECTORY = "/var/run/secrets/kubernetes.io/serviceaccount";
const FILE_FIELDS = ["certificate-authority", "client-certificate", "client-key", "tokenFile", "token-file"];
const PROGRAM_FIELDS = ["exec", "auth-provider"];

/** Throws `ClusterUnavailable`. It never guesses at a server. */
export async function findTarget(source: KubeconfigSource, environment: Environment): Promise<Target> {
  const { cluster, user } = await load(source, environment);
  return {
    cluster: withProxy(cluster, environment),
    user: user.exec ? { ...user, exec: withOwnEnvironment(user.exec, environment) } : user,
  };
}

/**
 * Writes the environment's proxy into `proxy-url`. The engine, its runner and its Job each get this target as their
 * kubeconfig, so all take the same way to the server, whatever their own variables say.
 */
function withProxy(cluster: ClusterEntry, environment: Environment): ClusterEntry {
  const { "proxy-url": given, ...direct } = cluster;
  try {
    const proxy = given
      ? parseProxy(String(given), "the kubeconfig's proxy-url")
      : proxyFor(new URL(cluster.server), environment);
    return proxy ? { ...direct, "proxy-url": proxy.href } : direct;
  } catch (error) {
    throw unusable(messageOf(error));
  }
}

async function load(source: KubeconfigSource, environment: Environment): Promise<Target> {
  switch (source.kind) {
    case "file":
      return fromFiles([source.path], source.context);
    case "text": {
      const { read, origin, context } = source;
      return selfContained(select([parse(await read(), origin)], context, origin), origin);
    }
    case "inCluster":
      return inCluster(environment, source.serviceAccountDirectory ?? SERVICE_ACCOUNT_DIRECTORY);
    case "ambient":
      return source.context === undefined && hasServiceAccount(environment)
        ? inCluster(environment, SERVICE_ACCOUNT_DIRECTORY)
        : fromFiles(kubeconfigPaths(environment), source.context);
  }
}

/** A pod may have no token mounted, as in many CI systems. */
export function hasServiceAccount(environment: Environment): boolean {
  return Boolean(environment.KUBERNETES_SERVICE_HOST) && existsSync(join(SERVICE_ACCOUNT_DIRECTORY, "token"));
}

function kubeconfigPaths({ KUBECONFIG, HOME }: Environment): string[] {
  const listed = (KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  if (listed.length > 0) return listed;
  if (HOME) return [join(HOME, ".kube", "config")];
  throw unusable("no kubeconfig: set KUBECONFIG, or run repool in a pod");
}

function inCluster(environment: Environment, directory: string): Target {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = environment;
  if (!host || !port) throw unusable("not in a pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be set");
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { server, "certificate-authority": join(directory, "ca.crt") },
    user: { tokenFile: join(directory, "token") },
  };
}

/** The contexts of the kubeconfig that an ambient source uses outside a pod. */
export async function readContexts(environment: Environment): Promise<{ current?: string; names: string[] }> {
  const configs = await readFiles(kubeconfigPaths(environment));
  const current = configs.map(({ currentContext }) => currentContext).find(Boolean);
  return { current, names: [...new Set(configs.flatMap(({ contexts }) => [...contexts.keys()]))] };
}

/** As kubectl does, skips files that do not exist. */
async function readFiles(paths: string[]): Promise<Kubeconfig[]> {
  const configs: Kubeconfig[] = [];
  for (const path of paths) {
    const text = await readFile(path).then(decodeText, (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT") return undefined;
      throw unusable(`cannot read the kubeconfig ${path}: ${messageOf(error)}`);
    });
    if (text !== undefined) configs.push(anchor(parse(text, path), dirname(resolve(path))));
  }
  return configs;
}

/** As kubectl does, lets the first file that defines a name win. */
async function fromFiles(paths: string[], context: string | undefined): Promise<Target> {
  const configs = await readFiles(paths);
  if (configs.length === 0) throw unusable(`no kubeconfig at ${paths.join(" or ")}: set KUBECONFIG to one that exists`);
  return select(configs, context, paths.join(delimiter));
}

function parse(text: string, origin: string): Kubeconfig {
  const document = parseDocument(text, { uniqueKeys: false });
  // The parser's own message quotes the line, which may hold a credential.
  const [error] = document.errors;
  if (error) throw unusable(`${origin} is not valid YAML (line ${error.linePos?.[0].line ?? 1})`);
  const config = document.toJS() ?? {};
  if (typeof config !== "object" || Array.isArray(config)) throw unusable(`${origin} is not a kubeconfig`);
  const named = <Entry>(field: string): Map<string, Entry> => {
    const entries = config[`${field}s`] ?? [];
    if (!Array.isArray(entries)) throw unusable(`${origin} is not a kubeconfig: "${field}s" must be a list`);
    return new Map(entries.map((entry) => [String(entry?.name), { ...entry?.[field] }]));
  };
  return {
    currentContext: config["current-context"] ? String(config["current-context"]) : undefined,
    contexts: named("context"),
    clusters: named("cluster"),
    users: named("user"),
  };
}

/** Paths in a kubeconfig are relative to the file that holds them. */
function anchor(config: Kubeconfig, directory: string): Kubeconfig {
  for (const entry of [...config.clusters.values(), ...config.users.values()]) {
    for (const field of FILE_FIELDS) if (entry[field]) entry[field] = resolve(directory, String(entry[field]));
  }
  for (const { exec } of config.users.values()) {
    if (exec?.command?.includes("/")) exec.command = resolve(directory, exec.command);
  }
  return config;
}

function select(configs: Kubeconfig[], wanted: string | undefined, origin: string): Target {
  const first = <T>(pick: (config: Kubeconfig) => T | undefined): T | undefined => configs.map(pick).find(Boolean);
  const name = wanted ?? first((config) => config.currentContext);
  const context = name === undefined ? undefined : first((config) => config.contexts.get(name));
  if (!context) {
    const known = [...new Set(configs.flatMap((config) => [...config.contexts.keys()]))].sort().join(", ");
    const missing = name === undefined ? "current-context" : `context "${name}"`;
    throw unusable(`${origin} has no ${missing}; ${known ? `its contexts are ${known}` : "it has no contexts at all"}`);
  }
  const cluster = first((config) => config.clusters.get(String(context.cluster)));
  const user = context.user ? first((config) => config.users.get(String(context.user))) : {};
  const place = `context "${name}" of ${origin}`;
  if (!cluster) throw unusable(`${place} names the cluster "${context.cluster}", which is not defined`);
  if (!user) throw unusable(`${place} names the user "${context.user}", which is not defined`);
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw unusable(`${place} needs a server that is an https:// URL`);
  }
  if (user.exec && !user.exec.command) throw unusable(`${place} has an exec plugin with no command`);
  // Like kubectl, send no credential in clear text.
  return { cluster, user: cluster.server.startsWith("https:") ? user : {} };
}

function selfContained(target: Target, origin: string): Target {
  const found = [...PROGRAM_FIELDS, ...FILE_FIELDS].filter((field) => target.cluster[field] || target.user[field]);
  if (found.length === 0) return target;
  throw unusable(
    `${origin} uses ${found.join(", ")}, but may run no program and name no file: use a token or the -data fields`,
  );
}

function unusable(message: string): Failure {
  return new Failure("ClusterUnavailable", message);
}
