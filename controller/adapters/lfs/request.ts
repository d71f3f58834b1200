import type { Authorizer } from "../git/transport/authorization.ts";
import { explainNetworkError, type Network, UNCOMPRESSED } from "../git/transport/network.ts";
import { readBody } from "../os/body.ts";

/** An address to ask, with the headers that a server gave for it. With `isAuthenticated`, it is to get no token. */
export type LfsLink = { url: URL; headers: Record<string, string>; isAuthenticated: boolean };

export type LfsConnection = {
  network: Network;
  authorizer: Authorizer;
  /** Throws unless repool may ask there. */
  checkUrl(url: URL): void;
};

type Options = { headers?: Record<string, string>; body?: string; maxBytes: number; timeoutMs: number };
type Answer = { status: number; body: Buffer; wasAuthorized: boolean };

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const LONGEST_URL = 8192;
const USER_AGENT = "git-lfs/repool";

/** Its errors never quote the text, whose query may be a signature. */
export function parseWebUrl(text: string, base?: URL): URL {
  if (text.length > LONGEST_URL) throw new Error(`the server named an address of over ${LONGEST_URL} characters`);
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("the server named an address that is no HTTP URL");
  [url.username, url.password] = ["", ""];
  return url;
}

export async function askLfsServer(link: LfsLink, connection: LfsConnection, options: Options): Promise<Answer> {
  const signal = AbortSignal.timeout(options.timeoutMs);
  const explained = (error: unknown): never => {
    const late = `the server did not answer within ${options.timeoutMs / 1000}s`;
    throw new Error(signal.aborted ? late : explainNetworkError(error));
  };
  // Loaded late: local repositories have no use for it.
  const { fetch } = await import("undici");
  let next = link;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const { url, headers, isAuthenticated } = next;
    const authorization = headers.authorization ?? (isAuthenticated ? "" : await connection.authorizer.header(url));
    const response = await fetch(url, {
      method: options.body === undefined ? "GET" : "POST",
      headers: {
        ...headers,
        ...options.headers,
        ...UNCOMPRESSED,
        "user-agent": USER_AGENT,
        ...(authorization && { authorization }),
      },
      redirect: "manual",
      body: options.body,
      signal,
      dispatcher: await connection.network.dispatcher(),
    }).catch(explained);
    const { status } = response;
    if (status === 401 && headers.authorization === undefined) connection.authorizer.refused(url);
    const body = await readBody(response, options.maxBytes).catch(explained);
    const location = REDIRECTS.includes(status) ? response.headers.get("location") : null;
    if (location === null) return { status, body, wasAuthorized: Boolean(authorization) };
    next = redirected(next, parseWebUrl(location, url), connection);
  }
  throw new Error(`the server redirected more than ${MAX_REDIRECTS} times`);
}

/**
 * As for git, a server may redirect to any host that proves its name. The server's own headers stay with it, and it gets
 * no token spent on an address that it could not have named outright.
 */
function redirected(from: LfsLink, url: URL, { checkUrl }: LfsConnection): LfsLink {
  if (url.origin === from.url.origin) return { ...from, url };
  if (url.protocol !== "https:" && from.url.protocol === "https:")
    throw new Error("the server redirected from https to http, which is not followed");
  try {
    checkUrl(url);
  } catch (refusal) {
    if (url.protocol !== "https:") throw refusal;
    return { url, headers: {}, isAuthenticated: true };
  }
  return { url, headers: {}, isAuthenticated: from.isAuthenticated };
}
