import type { Sink } from "../../os/process.ts";

export type Service = "git-upload-pack" | "git-receive-pack";

/** Carries git's stateless protocol. A cut-off answer is an error, and is never taken for a short one. */
export interface Transport {
  /** The service's refs and capabilities. */
  advertise(service: Service): Promise<Buffer>;
  exchange(service: Service, request: Buffer): Promise<Buffer>;
  /** An exchange with `git-upload-pack` whose answer is not held in memory. Over ssh, the listing comes first. */
  stream(request: Buffer, sink: Sink): Promise<void>;
}

export type GitLimits = {
  listTimeoutMs: number;
  transferTimeoutMs: number;
  /** For an answer that is held in memory. */
  maxAnswerBytes: number;
  /** For one file, tree or commit that is held in memory. */
  maxObjectBytes: number;
  /** For an answer that goes to disk. */
  maxPackBytes: number;
  /** The cache of a config or template repo is emptied at this many packs, or this many bytes beside its two largest. */
  maxCachePacks: number;
  maxCacheBytes: number;
};

export const GIT_LIMITS: GitLimits = {
  listTimeoutMs: 30_000,
  transferTimeoutMs: 300_000,
  maxAnswerBytes: 512 * 2 ** 20,
  maxObjectBytes: 64 * 2 ** 20,
  maxPackBytes: 8 * 2 ** 30,
  maxCachePacks: 128,
  maxCacheBytes: 512 * 2 ** 20,
};

const LONGEST_QUOTE = 500;

/** What a server or program said, made fit for one line of a message. */
export function quoteOutput(reply: string): string {
  const line = reply.replace(/[\p{Cc}\s]+/gu, " ").trim();
  // Cut between words: half a secret would get past redaction.
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE).replace(/\S*$/, "")}…` : line;
}
