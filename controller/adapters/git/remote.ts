import git, { type GitHttpRequest, type GitHttpResponse, type HttpClient, type ServerRef } from "isomorphic-git";
import type { CommitId } from "../../api/config/template.ts";
import type { Refs } from "../../api/ports/git.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import type { Objects } from "./objects.ts";
import { advertisedLines, dataIn, FLUSH, packet, progressText, unframe, withCapability } from "./transport/framing.ts";
import { type GitLimits, quoteOutput, type Service, type Transport } from "./transport/transport.ts";
import { createDownload, type PackContent, type PackRequest } from "./transport/upload-pack.ts";

/** Git's protocol over a transport. What the remote does wrong is thrown as `GitUnavailable`. */
export interface Remote {
  readonly url: string;
  listRefs(also?: { pulls: boolean }): Promise<Refs>;
  /** The commits whose parents the remote lacks, as of the last listing. None unless it is a shallow clone. */
  boundary(): Promise<ReadonlySet<CommitId>>;
  /** Whether the server can filter a pack, and whether it takes the id of an object that no ref names. */
  offers(): Promise<{ filters: boolean; anyObject: boolean }>;
  /** Writes a pack to the file, and says what the server was asked to put in it, which may be more than `request`. */
  download(request: PackRequest, file: string): Promise<PackContent>;
  /** One commit with all its files, through memory. Success does not prove that it arrived: read it afterwards. */
  fetch(objects: Objects, commit: CommitId): Promise<void>;
  /** Moves the branch only if it is at `from`. */
  push(objects: Objects, branch: string, from: CommitId | undefined, to: CommitId): Promise<void>;
  /** Any ref, by its full name. */
  readRef(ref: string): Promise<CommitId | undefined>;
  /** Sends the pack, and has the server move the ref to any commit, but only if it is at `from`. */
  swapRef(ref: string, from: CommitId | undefined, to: CommitId, pack: Buffer): Promise<void>;
  deleteRef(ref: string, from: CommitId): Promise<void>;
}

type Listing = { refs: ServerRef[]; capabilities: string[]; boundary: Set<CommitId> };

/** isomorphic-git insists on an HTTP URL. Nothing connects to it. */
const PLACEHOLDER_URL = "http://repository.invalid";
const NO_COMMIT = "0".repeat(40);
const SHALLOW_LINE = /^shallow ([\da-f]{40})\n?$/;
const PULL_HEAD = /^refs\/(?:pull|merge-requests)\/(\d+)\/head$/;

export function createRemote(url: string, transport: Transport, redactor: Redactor, limits: GitLimits): Remote {
  const downloadPack = createDownload(transport, limits);
  let latest: Listing | undefined;

  function unavailable(verb: string, error: unknown): Failure {
    return new Failure("GitUnavailable", redactor.redact(`cannot ${verb} ${url}: ${messageOf(error)}`));
  }

  async function advertisement(service: Service): Promise<string[]> {
    return advertisedLines(await transport.advertise(service));
  }

  // Version 0 of the protocol lists in one request, where version 2 takes two, and says all that a fetch needs to know.
  async function list(): Promise<Listing> {
    try {
      const lines = await advertisement("git-upload-pack");
      const capabilities = capabilitiesIn(lines);
      if (capabilities.includes("object-format=sha256")) throw new Error("SHA-256 repositories are not supported");
      const boundary = new Set(lines.flatMap((line) => SHALLOW_LINE.exec(line)?.[1] ?? []));
      const refLines = lines.filter((line) => !SHALLOW_LINE.test(line));
      const http = plugin("git-upload-pack", refLines, transport.exchange);
      const options = { protocolVersion: 1, symrefs: true, peelTags: true } as const;
      // Some git versions (2.39, for one) list an empty repository as no lines, which isomorphic-git takes for version
      // 2.
      const refs = lines.length === 0 ? [] : await git.listServerRefs({ http, url: PLACEHOLDER_URL, ...options });
      latest = { refs, capabilities, boundary };
      return latest;
    } catch (error) {
      throw unavailable("read", error);
    }
  }

  async function download(request: PackRequest, file: string): Promise<PackContent> {
    const listing = latest ?? (await list());
    const wants = request.wants.map(wantedAs(listing));
    return downloadPack({ ...request, wants }, listing.capabilities, file).catch((error: unknown) => {
      throw unavailable("fetch from", error);
    });
  }

  async function fetch(objects: Objects, commit: CommitId): Promise<void> {
    const listing = latest ?? (await list());
    const http = plugin("git-upload-pack", advertiseOnly(commit, listing), async (service, request) => {
      try {
        // Azure DevOps refuses a client without multi_ack. isomorphic-git reads it, but asks only for the detailed kind.
        const multiAck = listing.capabilities.includes("multi_ack");
        const answer = await transport.exchange(service, multiAck ? withCapability(request, "multi_ack") : request);
        unframe(answer);
        return answer;
      } catch (error) {
        throw unavailable("fetch from", error);
      }
    });
    const shallow = listing.capabilities.includes("shallow");
    await git.fetch({
      ...objects,
      http,
      url: PLACEHOLDER_URL,
      ref: "HEAD",
      depth: shallow ? 1 : undefined,
    });
  }

  async function push(objects: Objects, branch: string, from: CommitId | undefined, to: CommitId): Promise<void> {
    const refuse = (error: unknown): never => {
      throw unavailable(`push ${branch} to`, error);
    };
    let said = "";
    const lines = await advertisement("git-receive-pack").catch(refuse);
    const exchange = async (service: Service, request: Buffer): Promise<Buffer> => {
      const answer = await transport.exchange(service, request);
      said = progressText(unframe(answer));
      return answer;
    };
    const ref = `refs/heads/${branch}`;
    await git.writeRef({ ...objects, ref, value: to, force: true });
    try {
      await git.push({
        ...objects,
        http: plugin("git-receive-pack", lines, (service, request) => exchange(service, request).catch(refuse)),
        url: PLACEHOLDER_URL,
        ref,
        remoteRef: ref,
        // A branch that was deleted or wound back would take the push, and with it the history that someone removed.
        onPrePush: ({ remoteRef }) => remoteRef.oid === (from ?? NO_COMMIT) || refuse("the branch has moved"),
      });
    } catch (error) {
      if (!(error instanceof git.Errors.GitPushError)) throw error;
      const { result } = error.data;
      refuse(quoteOutput(`${result.error ?? result.refs[ref]?.error}${said && `: ${said}`}`));
    }
  }

  async function swapRef(ref: string, from: CommitId | undefined, to: CommitId, pack: Buffer): Promise<void> {
    try {
      const offered = capabilitiesIn(await advertisement("git-receive-pack"));
      const asked = ["report-status", ...offered.filter((each) => each === "side-band-64k")];
      const command = packet(`${from ?? NO_COMMIT} ${to} ${ref}\0 ${asked.join(" ")}`) + FLUSH;
      const payloads = unframe(
        await transport.exchange("git-receive-pack", Buffer.concat([Buffer.from(command), pack])),
      );
      const report = (asked.length > 1 ? unframe(dataIn(payloads)) : payloads).map((line) => line.toString().trim());
      if (report.includes(`ok ${ref}`)) return;
      const refusals = report.filter((line) => line !== "unpack ok").map((line) => line.replace(`ng ${ref} `, ""));
      throw new Error(quoteOutput([...refusals, progressText(payloads)].filter(Boolean).join(": ")));
    } catch (error) {
      throw unavailable(`push ${ref} to`, error);
    }
  }

  return {
    url,
    readRef: async (name): Promise<CommitId | undefined> => (await list()).refs.find(({ ref }) => ref === name)?.oid,
    swapRef,
    deleteRef: (ref, from): Promise<void> => swapRef(ref, from, NO_COMMIT, Buffer.alloc(0)),
    async listRefs(also?: { pulls: boolean }): Promise<Refs> {
      const { refs } = await list();
      return also?.pulls ? { ...toRefs(refs), pulls: toPulls(refs) } : toRefs(refs);
    },
    boundary: async (): Promise<ReadonlySet<CommitId>> => (latest ?? (await list())).boundary,
    async offers(): ReturnType<Remote["offers"]> {
      const { capabilities } = latest ?? (await list());
      const anyObject = capabilities.includes("allow-reachable-sha1-in-want");
      return { filters: capabilities.includes("filter"), anyObject };
    },
    download,
    fetch,
    push,
  };
}

function capabilitiesIn(advertised: readonly string[]): string[] {
  return advertised[0]?.split("\0")[1]?.trim().split(" ") ?? [];
}

function toRefs(listed: readonly ServerRef[]): Refs {
  const under = (prefix: string): Map<string, CommitId> =>
    new Map(
      listed
        .filter(({ ref }) => ref.startsWith(prefix))
        .map(({ ref, oid, peeled }) => [ref.slice(prefix.length), peeled ?? oid]),
    );
  const branches = under("refs/heads/");
  const head = listed.find(({ ref }) => ref === "HEAD");
  // Some servers do not say which branch HEAD names. Then it is known only if just one is at that commit.
  const candidates = [...branches.keys()].filter((name) =>
    head?.target === undefined ? branches.get(name) === head?.oid : head.target === `refs/heads/${name}`,
  );
  return { head: candidates.length === 1 ? candidates[0] : undefined, branches, tags: under("refs/tags/") };
}

function toPulls(listed: readonly ServerRef[]): Map<number, CommitId> {
  return new Map(
    listed.flatMap(({ ref, oid }) => {
      const number = PULL_HEAD.exec(ref)?.[1];
      return number === undefined ? [] : [[Number(number), oid]];
    }),
  );
}

/** A strict server sends an annotated tag's commit only when asked for the tag. */
function wantedAs({ refs }: Listing): (oid: string) => string {
  const tagOf = new Map(refs.map(({ oid, peeled }) => [peeled ?? oid, oid]));
  return (oid): string => tagOf.get(oid) ?? oid;
}

/**
 * A listing that shows just the wanted commit, as a branch named after it. So a fetch needs no second listing, cannot
 * be overtaken by a ref that moves, and works without a valid HEAD. The branches that it leaves in the cache tell the
 * next fetch what is already there.
 */
function advertiseOnly(commit: CommitId, listing: Listing): string[] {
  const oid = wantedAs(listing)(commit);
  const offered = listing.capabilities.filter((capability) => !capability.startsWith("symref="));
  return [`${oid} HEAD\0${offered.join(" ")} symref=HEAD:refs/heads/${commit}`, `${oid} refs/heads/${commit}`];
}

function plugin(service: Service, advertised: readonly string[], exchange: Transport["exchange"]): HttpClient {
  async function* once(bytes: Buffer): AsyncIterableIterator<Uint8Array> {
    yield bytes;
  }
  async function answer({ method, body }: GitHttpRequest): Promise<Buffer> {
    if (method === "GET")
      return Buffer.from(packet(`# service=${service}\n`) + FLUSH + advertised.map(packet).join("") + FLUSH);
    const chunks: Uint8Array[] = [];
    for await (const chunk of body ?? []) chunks.push(chunk);
    return exchange(service, Buffer.concat(chunks));
  }
  return {
    request: async (request: GitHttpRequest): Promise<GitHttpResponse> => ({
      url: request.url,
      statusCode: 200,
      statusMessage: "OK",
      headers: { "content-type": `application/x-${service}-advertisement` },
      body: once(await answer(request)),
    }),
  };
}
