// biome-ignore-all lint/suspicious/noExplicitAny: the clouds' JSON has no types here
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type Resource = Record<string, any>;
export type Answer = [status: number, body?: object];
export type Api = (method: string, url: URL, body: Resource) => Answer;

/** A cloud's API on loopback. It keeps what it is sent, and enforces no permission, quota or limit. */
export type StandIn = {
  /** By their paths. */
  resources: Map<string, Resource>;
  /** All that the provider needs in order to reach it, and nothing else. */
  env: Record<string, string>;
  /** An override file's content, for a setting that no variable gives. */
  override?: object;
};

/** Serves until the test ends, and gives the host and port. */
export async function serve(server: Server, api: Api): Promise<string> {
  server.on("request", async (request: IncomingMessage, response: ServerResponse) => {
    const sent = await text(request);
    const url = new URL(request.url ?? "", "http://stand-in.invalid");
    const [status, body] = api(request.method ?? "", url, sent.startsWith("{") ? JSON.parse(sent) : {});
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Neither cloud deletes what another resource refers to. */
export function userOf(resources: Map<string, Resource>, path: string): string | undefined {
  const refers = ([other, resource]: [string, Resource]): boolean =>
    other !== path && JSON.stringify(resource).includes(`${path}"`);
  return [...resources].find(refers)?.[0];
}
