import type { ServerVersions } from "../../api/cluster/api-servers.ts";
import type { Cluster } from "../../api/ports/cluster.ts";
import { messageOf } from "../../base/failure.ts";
import { isSameJson } from "../../base/json.ts";
import type { Clock, Instant } from "../../base/time.ts";

const INTERVAL_MS = 10_000;
/** Behind a load balancer a poll can miss a member, so a version counts until this many in a row have not seen it. */
const POLLS_KEPT = 3;

export type ApiServerPollOptions = {
  cluster: Pick<Cluster, "readServerVersions">;
  clock: Clock;
  /** A poll has ended. */
  onAnswer(isNews: boolean): void;
};

/** Polls the API servers for their versions, which no watch tells. It does so only while a pool needs to know. */
export class ApiServerPoll {
  /** Undefined until the first answer. */
  known: ServerVersions | undefined;
  readonly #options: ApiServerPollOptions;
  #polls: string[][] = [];
  #failures = 0;
  #dueAt: Instant = 0;
  #underWay: Promise<string[]> | undefined;

  constructor(options: ApiServerPollOptions) {
    this.#options = options;
  }

  /** Returns when to call it again. */
  startIfDue(isWanted: boolean, now: Instant): Instant {
    if (!isWanted) this.forget();
    else if (!this.#underWay && now >= this.#dueAt) void this.#poll();
    return isWanted && !this.#underWay ? this.#dueAt : Number.POSITIVE_INFINITY;
  }

  isOlderThan(at: Instant): boolean {
    return this.known !== undefined && this.#dueAt - INTERVAL_MS < at;
  }

  /** Also drops the answer of a poll that is under way. */
  forget(): void {
    [this.known, this.#polls, this.#failures, this.#dueAt, this.#underWay] = [undefined, [], 0, 0, undefined];
  }

  async #poll(): Promise<void> {
    const { cluster, clock, onAnswer } = this.#options;
    const request = cluster.readServerVersions();
    this.#underWay = request;
    const answer = await request.catch(messageOf);
    if (this.#underWay !== request) return;
    const before = this.known;
    if (typeof answer !== "string") {
      [this.#polls, this.#failures] = [[...this.#polls, answer].slice(-POLLS_KEPT), 0];
      this.known = { kind: "answered", versions: [...new Set(this.#polls.flat())].sort() };
    } else if (++this.#failures === POLLS_KEPT) {
      // Servers come and go during an upgrade, so one failure is no news. The first wording stands.
      this.known = { kind: "unknown", message: answer };
    }
    [this.#underWay, this.#dueAt] = [undefined, clock.now() + INTERVAL_MS];
    onAnswer(!isSameJson(before, this.known));
  }
}
