import type { Response } from "undici";
import { readBody } from "../../os/body.ts";
import type { Sink } from "../../os/process.ts";
import type { Authorizer } from "./authorization.ts";
import { explainNetworkError, type Network, UNCOMPRESSED } from "./network.ts";
import { type GitLimits, quoteOutput, type Service, type Transport } from "./transport.ts";

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Some forges serve git only to an agent whose name starts like this. */
const USER_AGENT = "git/repool";

const AUTHENTICATION_FAILED = "authentication failed";
const CAUSES: Record<number, string> = {
  // Azure DevOps answers a bad token with its sign-in page.
  203: AUTHENTICATION_FAILED,
  401: AUTHENTICATION_FAILED,
  403: "permission denied",
  404: "not found, or hidden",
};

type HttpReply = { response: Response; body: Buffer; authorized: boolean };

export function httpTransport(url: string, authorizer: Authorizer, network: Network, limits: GitLimits): Transport {
  // As in git, only a listing may be redirected, and the requests after it go where it led.
  let base = url;

  async function send(
    target: URL,
    headers: Record<string, string>,
    signal: AbortSignal,
    body?: Buffer,
    sink?: Sink,
  ): Promise<HttpReply> {
    // Loaded late: local repositories have no use for it.
    const { fetch } = await import("undici");
    const authorization = await authorizer.header(target);
    const response = await fetch(target, {
      method: body === undefined ? "GET" : "POST",
      headers: { ...headers, "user-agent": USER_AGENT, ...(authorization && { authorization }) },
      redirect: "manual",
      body,
      signal,
      dispatcher: await network.dispatcher(),
    });
    if (response.status === 401) authorizer.refused(target);
    const authorized = authorization !== undefined;
    if (!sink || response.status !== 200)
      return { response, body: await readBody(response, limits.maxAnswerBytes), authorized };
    for await (const chunk of response.body ?? []) await sink(chunk);
    return { response, body: Buffer.alloc(0), authorized };
  }

  async function advertise(service: Service, signal: AbortSignal): Promise<Buffer> {
    let target = new URL(`${url}/info/refs?service=${service}`);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const answer = await send(target, { "cache-control": "no-cache" }, signal);
      const location = REDIRECTS.includes(answer.response.status) ? answer.response.headers.get("location") : null;
      if (location === null) {
        const body = accepted(answer);
        base = target.origin + target.pathname.replace(/\/info\/refs$/, "");
        return body;
      }
      target = redirected(target, location);
    }
    throw new Error(`the server redirected more than ${MAX_REDIRECTS} times`);
  }

  async function exchange(service: Service, request: Buffer, signal: AbortSignal, sink?: Sink): Promise<Buffer> {
    const headers = { "content-type": `application/x-${service}-request`, accept: `application/x-${service}-result` };
    return accepted(await send(new URL(`${base}/${service}`), { ...headers, ...UNCOMPRESSED }, signal, request, sink));
  }

  return {
    advertise: (service: Service): Promise<Buffer> =>
      within(limits.listTimeoutMs, (signal) => advertise(service, signal)),
    exchange: (service: Service, request: Buffer): Promise<Buffer> =>
      within(limits.transferTimeoutMs, (signal) => exchange(service, request, signal)),
    async stream(request: Buffer, sink: Sink): Promise<void> {
      await within(limits.transferTimeoutMs, (signal) => exchange("git-upload-pack", request, signal, sink));
    },
  };
}

async function within(timeoutMs: number, request: (signal: AbortSignal) => Promise<Buffer>): Promise<Buffer> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    return await request(signal);
  } catch (error) {
    throw new Error(
      signal.aborted ? `the server did not answer within ${timeoutMs / 1000}s` : explainNetworkError(error),
    );
  }
}

function accepted({ response, body, authorized }: HttpReply): Buffer {
  const { status } = response;
  if (status === 200) return body;
  // An HTML page says nothing in its first lines, and differs at each try.
  const reply = response.headers.get("content-type")?.startsWith("text/plain") ? quoteOutput(body.toString()) : "";
  const answer = `HTTP ${status}${reply && `: ${reply}`}`;
  const cause = CAUSES[status];
  if (cause === undefined) throw new Error(answer);
  const hint = cause === AUTHENTICATION_FAILED ? "wrong or expired" : "short of access";
  throw new Error(
    `${cause}: ${answer} (${authorized ? `the token may be ${hint}` : "no token is set for this address"})`,
  );
}

function redirected(from: URL, location: string): URL {
  const to = new URL(location, from);
  if (to.protocol !== "https:" && to.protocol !== from.protocol) {
    throw new Error(`the server redirected from ${from.protocol} to ${to.protocol}, which is not followed`);
  }
  if (!to.pathname.endsWith("/info/refs")) {
    throw new Error(
      `the server redirected to ${to.origin}${to.pathname}, which is no repository: authentication may have failed`,
    );
  }
  return new URL(to.origin + to.pathname + to.search);
}
