import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { Failure, messageOf } from "../../base/failure.ts";
import type { Environment } from "../os/process.ts";
import { agentFor } from "../proxy/connect.ts";
import { proxyFor } from "../proxy/settings.ts";

// etcd's gRPC API as JSON, which every member serves on its client port. It writes 64-bit numbers as text, and leaves
// out whatever is zero, false or empty.

/** The certificates for a connection, and the variables that choose its proxy. */
export type MemberAccess = { ca: string; cert?: string; key?: string; environment: Environment };

export type EtcdMember = { ID: string; name?: string; clientURLs?: string[]; isLearner?: boolean };

export type EtcdStatus = {
  header: { cluster_id: string; member_id: string };
  leader?: string;
  raftIndex?: string;
  raftAppliedIndex?: string;
  errors?: string[];
  isLearner?: boolean;
};

/** etcd's own limit on a request is seven seconds. */
const TIMEOUT_MS = { read: 5000, change: 10_000, snapshot: 1_800_000 };
const DIGEST_BYTES = 32;

/** A GET unless it has a body. Each has a connection of its own, since a member's answer says that it lives now. */
export function send(url: string, access: MemberAccess, timeoutMs: number, body?: object): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const { environment, ...certificates } = access;
    const [target, signal] = [new URL(url), AbortSignal.timeout(timeoutMs)];
    const agent = agentFor(target, proxyFor(target, environment), certificates, signal);
    request(target, { method: body ? "POST" : "GET", agent, signal }, resolve)
      .on("error", reject)
      .end(body && JSON.stringify(body));
  });
}

function unavailable(url: string, error: unknown): Failure {
  const isLate = (error as Error).name === "AbortError";
  return new Failure("EtcdUnavailable", `${url}: ${isLate ? "no answer in time" : messageOf(error).trim()}`);
}

/** One member. Methods throw `EtcdUnavailable`. */
export class EtcdGateway {
  readonly url: string;
  readonly #access: MemberAccess;

  constructor(url: string, access: MemberAccess) {
    this.url = url;
    this.#access = access;
  }

  status(): Promise<EtcdStatus> {
    return this.#call("maintenance/status", {}, TIMEOUT_MS.read);
  }

  /** Before etcd 3.5 a list cannot be linearizable. So a read that is comes first, and brings the member up to date. */
  async members(): Promise<EtcdMember[]> {
    await this.#call("kv/range", { key: btoa("health"), count_only: true }, TIMEOUT_MS.read);
    return (await this.#call<{ members: EtcdMember[] }>("cluster/member/list", {}, TIMEOUT_MS.read)).members;
  }

  promote(ID: string): Promise<void> {
    return this.#call("cluster/member/promote", { ID }, TIMEOUT_MS.change);
  }

  remove(ID: string): Promise<void> {
    return this.#call("cluster/member/remove", { ID }, TIMEOUT_MS.change);
  }

  /** Only the leader takes this. */
  moveLeader(targetID: string): Promise<void> {
    return this.#call("maintenance/transfer-leadership", { targetID }, TIMEOUT_MS.change);
  }

  /** The database, and then its SHA-256. */
  async *snapshot(): AsyncIterable<Uint8Array> {
    const hash = createHash("sha256");
    let [last, response]: [Buffer, IncomingMessage | undefined] = [Buffer.alloc(0), undefined];
    try {
      response = await send(`${this.url}/v3/maintenance/snapshot`, this.#access, TIMEOUT_MS.snapshot, {});
      let partial = "";
      for await (const chunk of response.setEncoding("utf8")) {
        const lines = (partial + chunk).split("\n");
        partial = lines.pop() ?? "";
        for (const line of lines) {
          const { result, error } = JSON.parse(line);
          if (!result) throw new Error(error?.message ?? error ?? "the answer is not a snapshot");
          hash.update(last);
          last = Buffer.from(result.blob ?? "", "base64");
          yield last;
        }
      }
      if (last.length !== DIGEST_BYTES || !hash.digest().equals(last)) throw new Error("the snapshot was cut short");
    } catch (error) {
      // The parser's own message quotes the text, which is a part of the database.
      throw unavailable(this.url, error instanceof SyntaxError ? "the answer is not JSON" : error);
    } finally {
      response?.destroy();
    }
  }

  async #call<T>(path: string, body: object, timeoutMs: number): Promise<T> {
    try {
      const response = await send(`${this.url}/v3/${path}`, this.#access, timeoutMs, body);
      const answer = await text(response);
      if (response.statusCode === 200) return JSON.parse(answer);
      if (answer.startsWith("{")) throw new Error(JSON.parse(answer).message);
      throw new Error(`status ${response.statusCode}. etcd must not run with --enable-grpc-gateway=false`);
    } catch (error) {
      throw unavailable(this.url, error);
    }
  }
}
