import { once } from "node:events";
import { get } from "node:https";
import { connect, createServer, type Socket } from "node:net";
import { API_PORT } from "./machine.ts";

const CHECK_MS = 2000;

export function isReady(host: string, ca: string): Promise<boolean> {
  return new Promise((resolve) => {
    const options = { host, port: API_PORT, path: "/readyz", ca, agent: false, signal: AbortSignal.timeout(5000) };
    get(options, (response) => resolve(response.resume().statusCode === 200)).on("error", () => resolve(false));
  });
}

/**
 * A TCP load balancer, as a cloud has. New connections go in turn to the backends that passed their last check, or to
 * any if none did. Those that are open stay until a side closes them.
 */
export async function startBalancer(address: string, backends: () => string[], ca: () => string) {
  const failing = new Set<string>();
  const sockets = new Set<Socket>();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const all = backends();
    const passing = all.filter((host) => !failing.has(host));
    const choices = passing.length > 0 ? passing : all;
    if (choices.length === 0) return void client.destroy();
    const backend = connect({ host: choices[turn++ % choices.length], port: API_PORT, noDelay: true });
    for (const [from, to] of [
      [client, backend],
      [backend, client],
    ]) {
      sockets.add(from);
      from.pipe(to);
      from.on("error", () => to.destroy()).on("close", () => sockets.delete(from));
    }
  });
  await once(server.listen(API_PORT, address), "listening");
  const checks = setInterval(() => {
    for (const host of backends())
      void isReady(host, ca()).then((ready) => (ready ? failing.delete(host) : failing.add(host)));
  }, CHECK_MS);
  return {
    stop() {
      clearInterval(checks);
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
