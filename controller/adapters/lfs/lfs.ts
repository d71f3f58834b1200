import { LRUCache } from "lru-cache";
import { parseGitConfig } from "../../api/config/git-config.ts";
import { LFS_CONFIG_FILE, type LfsPointer, matchesPointer } from "../../api/config/lfs.ts";
import type { LfsRequest, LfsResult, ReadLfs } from "../../api/ports/git.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { type GitAddress, type HttpAddress, parseAddress, webAddressOf } from "../git/transport/address.ts";
import { type Authorizer, authorizer, type GitCredential } from "../git/transport/authorization.ts";
import type { Network } from "../git/transport/network.ts";
import type { SshSettings } from "../git/transport/ssh.ts";
import type { GitLimits } from "../git/transport/transport.ts";
import type { Environment } from "../os/process.ts";
import { authenticateOverSsh } from "./authenticate.ts";
import { downloadObjects, linkOf } from "./batch.ts";
import { readLocalStore } from "./local-store.ts";
import { checkLfsPlace, repositoryAbove } from "./places.ts";

export type LfsOptions = {
  credentials: readonly GitCredential[];
  redactor: Redactor;
  env: Environment;
  network: Network;
  ssh: SshSettings;
  limits: GitLimits;
};

/** `places` are the addresses that had to be allowed to get it. Another caller's list may be narrower. */
type Downloaded = { content: Uint8Array; places: ReadonlySet<string> };

/** A branch that moves seldom changes a template's LFS files. This is room for two templates of the largest size. */
const CACHE_BYTES = 16 * 2 ** 20;
const EMPTY = new Uint8Array();

/** Gives the function that reads the LFS files of the repository at an address. It needs no git-lfs. */
export function createLfs(options: LfsOptions): (address: string) => ReadLfs {
  const { redactor, env } = options;
  const cache = new LRUCache<string, Downloaded>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ content }): number => content.length + 1024,
  });

  async function read(repository: GitAddress, request: LfsRequest): Promise<LfsResult> {
    const objects = new Map<string, Uint8Array>();
    const wanted = (): LfsPointer[] => request.pointers.filter(({ oid }) => !objects.has(oid));
    const keep = (found: Iterable<[string, Uint8Array]>): void => {
      for (const [oid, content] of found) objects.set(oid, content);
    };
    keep(wanted().flatMap((pointer) => (matchesPointer(EMPTY, pointer) ? [[pointer.oid, EMPTY]] : [])));
    if (repository.kind === "local") keep(await readLocalStore(repository.url, wanted(), env));
    if (wanted().length === 0) return { objects };

    const named = serverNamedBy(repository, request);
    const server = named ?? repository;
    if (server.kind === "local") {
      if (named) keep(await readLocalStore(named.url, wanted(), env));
      return { objects, missing: wanted()[0] };
    }
    // To know a file's hash is not to have access to it, so one repository's files are never given for another.
    const keyOf = ({ oid, size }: LfsPointer): string => JSON.stringify([repository.url, server.url, oid, size]);
    for (const pointer of wanted()) {
      const cached = cache.get(keyOf(pointer));
      for (const place of cached?.places ?? []) request.checkAddress(place);
      if (cached) objects.set(pointer.oid, cached.content);
    }
    const pointers = [...new Map(wanted().map((pointer) => [keyOf(pointer), pointer])).values()];
    if (pointers.length === 0) return { objects };
    const { places, ...result } = await download(repository, server, { ...request, pointers });
    for (const pointer of pointers) {
      const content = result.objects.get(pointer.oid);
      if (content) cache.set(keyOf(pointer), { content, places });
    }
    keep(result.objects);
    return { objects, missing: result.missing };
  }

  async function download(
    repository: GitAddress,
    server: Exclude<GitAddress, { kind: "local" }>,
    { pointers, checkAddress }: LfsRequest,
  ): Promise<LfsResult & Pick<Downloaded, "places">> {
    const web = webAddressOf(server);
    if (!web) throw new Error(`${server.url} has no web address`);
    const own = server.kind === "ssh" ? web : webAddressOf(repository);
    const places = new Set<string>();
    const checkUrl = (url: URL): void => {
      const place = checkLfsPlace(url, own, checkAddress);
      if (place !== undefined) places.add(place);
    };
    const isEndpoint = server !== repository && server.kind === "http";
    const guessed = isEndpoint ? web : new URL(`${web.href.replace(/(\.git)?\/*$/, "")}.git/info/lfs`);
    const timeoutMs = options.limits.listTimeoutMs;
    const answer = server.kind === "ssh" ? await authenticateOverSsh(server, { ...options, timeoutMs }) : {};
    const endpoint = linkOf(answer, redactor, guessed);
    checkUrl(endpoint.url);
    const connection = { ...options, authorizer: scopedAuthorizer(web, [server, repository], options), checkUrl };
    return { ...(await downloadObjects(endpoint, pointers, connection)), places };
  }

  return (address: string): ReadLfs =>
    async (request: LfsRequest): Promise<LfsResult> => {
      const repository = parseAddress(address);
      return read(repository, request).catch((error: unknown) => {
        if (error instanceof Failure) throw error;
        const message = `cannot fetch LFS files for ${repository.url}: ${messageOf(error)}`;
        throw new Failure("GitUnavailable", redactor.redact(message));
      });
    };
}

/** The server that `.lfsconfig` names, if any. One that is reached over HTTP is checked later, as any URL is. */
function serverNamedBy(repository: GitAddress, { lfsconfig, checkAddress }: LfsRequest): GitAddress | undefined {
  const settings = parseGitConfig(LFS_CONFIG_FILE, lfsconfig);
  const url = settings.get("lfs.url") || settings.get("remote.origin.lfsurl");
  if (!url) return undefined;
  let server: GitAddress;
  try {
    server = parseAddress(url);
  } catch (error) {
    throw new Failure("TemplateInvalid", `${LFS_CONFIG_FILE}: ${messageOf(error)}`);
  }
  if (server.kind === "local" && (repository.kind !== "local" || !/^(\/|file:)/i.test(url))) {
    const rule = "only a local repository may, and only by an absolute one";
    throw new Failure("TemplateNotAllowed", `${LFS_CONFIG_FILE} names a local path, but ${rule}`);
  }
  if (server.kind !== "http" && server.url !== repository.url) checkAddress(server.url);
  return server;
}

/** A token's scope is a repository's address, and a password in an address is for that address alone. */
function scopedAuthorizer(web: URL, addresses: readonly GitAddress[], options: LfsOptions): Authorizer {
  const placeOf = (url: URL): URL => new URL(repositoryAbove(url) ?? url);
  const scopeOf = (url: URL): string => `${placeOf(url).href.replace(/(\.git)?\/*$/, "")}/`;
  const anonymous: HttpAddress = { kind: "http", url: web.origin, username: "", password: "" };
  const logins = addresses.flatMap((each) => (each.kind === "http" && each.username + each.password ? each : []));
  function authorizerFor(target: URL): Authorizer {
    const login = logins.find(({ url }) => scopeOf(target).startsWith(scopeOf(new URL(url))));
    return authorizer(login ?? anonymous, options.credentials, options.redactor);
  }
  return {
    header: (target: URL): Promise<string | undefined> => authorizerFor(target).header(placeOf(target)),
    refused: (target: URL): void => authorizerFor(target).refused(placeOf(target)),
  };
}
