import pLimit from "p-limit";
import { type LfsPointer, matchesPointer } from "../../api/config/lfs.ts";
import type { LfsResult } from "../../api/ports/git.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { isObject } from "../../base/json.ts";
import { type GitLimits, quoteOutput } from "../git/transport/transport.ts";
import { askLfsServer, type LfsConnection, type LfsLink, parseWebUrl } from "./request.ts";

// git-lfs's docs/api/batch.md and basic-transfers.md.

export type BatchOptions = LfsConnection & { redactor: Redactor; limits: GitLimits };

const MEDIA_TYPE = "application/vnd.git-lfs+json";
/** As many as git-lfs asks for at once, so every server takes them. */
const BATCH_SIZE = 100;
const PARALLEL_DOWNLOADS = 4;
const MIB = 2 ** 20;
/** An object that never was there, or has been removed. */
const ABSENT = [404, 410];
const CAUSES: Record<number, string> = {
  401: "authentication failed",
  403: "permission denied",
  404: "not found, hidden, or LFS is turned off",
};

/** From an `action` of the batch API, or the like from `git-lfs-authenticate`. */
export function linkOf(action: unknown, redactor: Redactor, fallback?: URL): LfsLink {
  const { href, header } = isObject(action) ? action : {};
  const given = Object.entries(isObject(header) ? header : {});
  const headers = Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), String(value)]));
  if (headers.authorization) redactor.add(headers.authorization.replace(/^\w+ +/, ""), "renewed");
  const url = fallback && !href ? fallback : parseWebUrl(String(href));
  return { url, headers, isAuthenticated: false };
}

/** If the server lacks any of them, downloads none: a template that cannot be used is tried again at each poll. */
export async function downloadObjects(
  server: LfsLink,
  pointers: readonly LfsPointer[],
  options: BatchOptions,
): Promise<LfsResult> {
  const links: [LfsPointer, LfsLink][] = [];
  for (let start = 0; start < pointers.length; start += BATCH_SIZE) {
    const asked = pointers.slice(start, start + BATCH_SIZE);
    const listed = await askBatch(server, asked, options);
    for (const pointer of asked) {
      const link = downloadLinkIn(listed, pointer, options);
      if (!link) return { objects: new Map(), missing: pointer };
      links.push([pointer, link]);
    }
  }
  const inTurn = pLimit(PARALLEL_DOWNLOADS);
  try {
    const downloads = links.map(([pointer, link]) => inTurn(download, pointer, link, options));
    return { objects: new Map(await Promise.all(downloads)) };
  } finally {
    inTurn.clearQueue();
  }
}

async function askBatch(server: LfsLink, objects: readonly LfsPointer[], options: BatchOptions): Promise<unknown[]> {
  const url = new URL(server.url);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/objects/batch`;
  const { status, body, wasAuthorized } = await askLfsServer({ ...server, url }, options, {
    headers: { accept: MEDIA_TYPE, "content-type": MEDIA_TYPE },
    body: JSON.stringify({ operation: "download", transfers: ["basic"], objects, hash_algo: "sha256" }),
    maxBytes: 4 * MIB,
    timeoutMs: options.limits.listTimeoutMs,
  });
  const answer = objectIn(body);
  if (status !== 200) {
    const said = typeof answer.message === "string" ? `: ${quoteOutput(answer.message)}` : "";
    const hint = CAUSES[status] && !wasAuthorized ? " (no token is set for this address)" : "";
    throw new Error(`${CAUSES[status] ?? "the server failed"}: HTTP ${status}${said}${hint}`);
  }
  if (!Array.isArray(answer.objects)) throw new Error("the answer is not that of an LFS server");
  if ((answer.transfer || "basic") !== "basic") throw new Error("the server does not offer basic transfers");
  return answer.objects;
}

function objectIn(body: Buffer): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(body.toString());
    return isObject(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

/** Undefined if the server says that it lacks the object. */
function downloadLinkIn(listed: unknown[], { oid }: LfsPointer, options: BatchOptions): LfsLink | undefined {
  const { error, actions, authenticated } = listed.filter(isObject).find((each) => each.oid === oid) ?? {};
  if (isObject(error)) {
    if (ABSENT.includes(Number(error.code))) return undefined;
    throw new Error(`the server refused the object ${oid}: ${quoteOutput(`${error.code} ${error.message}`)}`);
  }
  if (!isObject(actions) || !actions.download) throw new Error(`the server did not say where the object ${oid} is`);
  const link = { ...linkOf(actions.download, options.redactor), isAuthenticated: authenticated === true };
  options.checkUrl(link.url);
  return link;
}

async function download(pointer: LfsPointer, link: LfsLink, options: BatchOptions): Promise<[string, Uint8Array]> {
  const { oid, size } = pointer;
  // With room for the page of an error.
  const maxBytes = Math.ceil((size + 1) / MIB) * MIB;
  const timeoutMs = options.limits.transferTimeoutMs;
  const { status, body } = await askLfsServer(link, options, { maxBytes, timeoutMs });
  if (status !== 200) throw new Error(`${link.url.origin} did not give the object ${oid}: HTTP ${status}`);
  if (!matchesPointer(body, pointer)) throw new Error(`what was sent as ${oid} has another size or SHA-256`);
  return [oid, body];
}
