import { LRUCache } from "lru-cache";
import { type Dispatcher, fetch, type Headers, type Response } from "undici";
import type { Redactor } from "../../api/ports/log.ts";
import { Failure } from "../../base/failure.ts";
import { oneLine, shortened } from "../../base/text.ts";
import { type Clock, formatInstant, type Instant } from "../../base/time.ts";
import { readBody } from "../os/body.ts";

export type RestOptions = {
  /** The root of the API. No request goes to another origin. */
  api: string;
  /** Asked before each request. */
  token(): Promise<string | undefined>;
  dispatcher(): Promise<Dispatcher>;
  /** Why a request got no answer. */
  explain(error: unknown): string;
  redactor: Redactor;
  clock: Clock;
  /** The share of the rate limit to leave for others who have the same token. */
  reserve?: number;
  /** Ends any request that is under way. */
  signal?: AbortSignal;
};

/** The forge answered with an HTTP error status. */
export class ForgeError extends Failure {
  readonly status: number;

  constructor(status: number, message: string) {
    super("ForgeUnavailable", message);
    this.status = status;
  }
}

/** For `catch`: turns an error with one of these statuses into undefined. */
export function ignoreStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error: unknown): undefined => {
    if (!(error instanceof ForgeError && statuses.includes(error.status))) throw error;
  };
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
type Page = { text: string; headers: Headers };

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 16 * 2 ** 20;
const MAX_CACHED_CHARS = 4 * 2 ** 20;
const MAX_PAGES = 30;
const MAX_REDIRECTS = 3;
const PAUSE_MS = { unstated: 60_000, longest: 3_600_000 };
const CAUSES: Record<number, string> = {
  401: "authentication failed",
  403: "permission denied",
  404: "not found, or hidden from the token",
};

/** AbortSignal.any would leak a reference on the long-lived signal with every request. */
async function bounded<T>(stop: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  stop?.throwIfAborted();
  const limit = new AbortController();
  const abort = (): void =>
    limit.abort(new Error(stop?.aborted ? "repool is stopping" : `no answer came within ${TIMEOUT_MS / 1000}s`));
  const timer = setTimeout(abort, TIMEOUT_MS);
  stop?.addEventListener("abort", abort);
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener("abort", abort);
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A page can be empty and not the last: forges leave out what the token may not see after they have cut the pages. */
function hasNextPage(headers: Headers, onPage: number, soFar: number): boolean {
  if (/rel="next"/.test(headers.get("link") ?? "")) return true;
  // Some of Gitea's lists give only a total. And a full page keeps its ETag when another comes after it.
  return onPage > 0 && (Number(headers.get("x-total-count")) > soFar || onPage === 100);
}

/** What the three forges' APIs have in common: pages, ETags and rate limits. */
export class Rest {
  readonly #options: RestOptions;
  readonly #headers: Record<string, string>;
  /** By path. Each page counts extra for its headers, so that empty lists cannot pile up. */
  readonly #cache = new LRUCache<string, Page>({
    maxSize: MAX_CACHED_CHARS,
    sizeCalculation: ({ text }): number => text.length + 4096,
  });
  #pausedUntil: Instant = 0;

  constructor(options: RestOptions, headers: Record<string, string> = {}) {
    this.#options = options;
    this.#headers = { accept: "application/json", "user-agent": "repool", ...headers };
  }

  async get<T>(path: string): Promise<T> {
    const value = parse((await this.#request("GET", path)).text);
    if (typeof value !== "object" || value === null) throw this.#failure(`GET ${path}: the answer is not JSON`);
    return value as T;
  }

  /**
   * Counts the pages itself: a forge behind a proxy may write another address in its links. With `isEnd`, it reads on
   * until such an item comes, whatever the pages say.
   */
  async list<T>(path: string, isEnd?: (item: T) => boolean, mostEmpty?: number): Promise<T[]> {
    const items: T[] = [];
    let empty = 0;
    for (let page = 1; page <= MAX_PAGES; page++) {
      const { text, headers } = await this.#request("GET", `${path}${path.includes("?") ? "&" : "?"}page=${page}`);
      // Gitea sends `null` for some empty lists.
      const value = text.trim() === "null" ? [] : parse(text);
      if (!Array.isArray(value)) throw this.#failure(`GET ${path}: the answer is not a list`);
      items.push(...value);
      empty = value.length === 0 ? empty + 1 : 0;
      if (empty === mostEmpty) return items;
      if (isEnd ? value.some(isEnd) : !hasNextPage(headers, value.length, items.length)) return items;
    }
    throw this.#failure(`GET ${path}: the list has over ${MAX_PAGES} pages`);
  }

  async send(method: Exclude<Method, "GET">, path: string, body?: object): Promise<void> {
    await this.#request(method, path, body);
  }

  async #request(method: Method, path: string, body?: object): Promise<Page> {
    const { clock, explain, signal } = this.#options;
    if (clock.now() < this.#pausedUntil) throw this.#limited();
    const what = `${method} ${path.split("?")[0]}`;
    const cached = method === "GET" ? this.#cache.get(path) : undefined;
    const { response, text } = await bounded(signal, (limit) =>
      this.#exchange(method, path, body, cached, limit),
    ).catch((error: unknown) => {
      throw this.#failure(`${what}: ${explain(error)}`);
    });
    const { status, headers } = response;
    const reply = response.ok ? undefined : Object(parse(text)).message;
    if (this.#noteLimits(response, String(reply))) throw this.#limited();
    if (status === 304 && cached) return this.#remember(path, cached);
    if (response.ok) return method === "GET" ? this.#remember(path, { text, headers }) : { text, headers };
    const detail =
      typeof reply === "string" ? `: ${shortened(oneLine(this.#options.redactor.redact(reply)), 200)}` : "";
    const { message } = this.#failure(`${what}: ${CAUSES[status] ?? "it failed"} (HTTP ${status}${detail})`);
    throw new ForgeError(status, message);
  }

  async #exchange(
    method: Method,
    path: string,
    body: object | undefined,
    cached: Page | undefined,
    signal: AbortSignal,
  ): Promise<{ response: Response; text: string }> {
    const token = await this.#options.token();
    if (!token) throw new Error("no token is set. Give --forge-token-file");
    const etag = cached?.headers.get("etag");
    const init = {
      method,
      headers: {
        ...this.#headers,
        authorization: `Bearer ${token}`,
        ...(etag && { "if-none-match": etag }),
        ...(body && { "content-type": "application/json" }),
      },
      body: body && JSON.stringify(body),
      redirect: "manual",
      signal,
      dispatcher: await this.#options.dispatcher(),
    } as const;
    let url = new URL(this.#options.api + path);
    for (let hops = 0; ; hops++) {
      const response = await fetch(url, init);
      const text = (await readBody(response, MAX_BYTES)).toString();
      // A renamed repository redirects.
      const location = [301, 307, 308].includes(response.status) && response.headers.get("location");
      if (!location || hops === MAX_REDIRECTS) return { response, text };
      const next = new URL(location, url);
      if (next.origin !== url.origin) throw new Error(`it redirected to ${next.origin}, which the token is not for`);
      url = next;
    }
  }

  /** Returns whether this request was rate-limited. GitHub's headers start with `x-`, and GitLab's do not. */
  #noteLimits({ status, headers }: Response, reply: string): boolean {
    const { clock, reserve = 0 } = this.#options;
    const figure = (name: string): number => Number.parseInt(headers.get(name) ?? headers.get(`x-${name}`) ?? "", 10);
    const spent = figure("ratelimit-remaining") <= (figure("ratelimit-limit") || 0) * reserve;
    const rateLimited =
      status === 429 ||
      (status === 403 &&
        (headers.has("retry-after") || figure("ratelimit-remaining") === 0 || /rate limit/i.test(reply)));
    if (!spent && !rateLimited) return false;
    const stated = [figure("retry-after") * 1000, spent ? figure("ratelimit-reset") * 1000 - clock.now() : 0];
    this.#pausedUntil = clock.now() + Math.min(stated.find((ms) => ms > 0) ?? PAUSE_MS.unstated, PAUSE_MS.longest);
    return rateLimited;
  }

  #remember(path: string, page: Page): Page {
    if (page.headers.has("etag")) this.#cache.set(path, page);
    else this.#cache.delete(path);
    return page;
  }

  #limited(): Failure {
    return this.#failure(`its rate limit is reached until ${formatInstant(this.#pausedUntil)}`);
  }

  #failure(text: string): Failure {
    const { api, redactor } = this.#options;
    return new Failure("ForgeUnavailable", redactor.redact(`the forge at ${api} cannot be asked: ${text}`));
  }
}
