import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from "undici";
import type { Environment } from "../os/process.ts";
import { connectThrough, isForwarded, proxyHeaders } from "./connect.ts";
import { hostAndPort, proxyFor } from "./settings.ts";

/** For undici's requests. It chooses the way for each origin, so a redirect is judged anew. `ca` replaces the usual ones. */
export function createDispatcher(env: Environment, ca?: string): Dispatcher {
  const direct = buildConnector(ca === undefined ? {} : { ca });

  function factory(origin: string | URL): Dispatcher {
    const url = new URL(origin);
    const proxy = proxyFor(url, env);
    if (!proxy) return new Pool(origin, { connect: direct });
    const connect: buildConnector.connector = (options, done): void => {
      connectThrough(proxy, url, { ca })
        .then((socket) =>
          url.protocol === "https:" ? direct({ ...options, httpSocket: socket }, done) : done(null, socket),
        )
        .catch((error: Error) => done(error, null));
    };
    if (!isForwarded(url, proxy)) return new Pool(origin, { connect });
    // It forwards only to an http:// proxy. For an https:// one, `connect` brings the TLS.
    return new ProxyAgent({
      uri: `http://${hostAndPort(proxy)}`,
      headers: proxyHeaders(proxy),
      proxyTunnel: false,
      factory: (to: string | URL): Dispatcher => new Pool(to, { connect }),
    });
  }

  return new Agent({ factory });
}
