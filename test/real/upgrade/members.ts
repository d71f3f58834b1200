import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createConnection, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { parse, stringify } from "yaml";
import { connect } from "../../../controller/adapters/kubernetes/client/api.ts";
import { startChild } from "../../../controller/sandbox/child.ts";
import { apiServerFlags } from "../../../controller/sandbox/control-plane-flags.ts";
import { eventually, type World } from "../../support/world.ts";
import { requireIsolation } from "../isolation/isolate.ts";
import { condaPrefix } from "../programs.ts";

export type Members = Awaited<ReturnType<typeof startMembers>>;

type Version = "1.33" | "1.34";

/** Any port is free, since the tests have a network of their own. */
const OLD_PORT = 16_443;
/** 1.33 can serve its ValidatingAdmissionPolicies, and 1.34 cannot. */
export const OLD_API = "admissionregistration.k8s.io/v1beta1";

/**
 * A real kube-apiserver 1.33 on the etcd of the sandbox, whose own is 1.34, and a load balancer that gives each
 * connection to the next of its members. Whoever has `kubeconfig` reaches only those, at first the old one.
 */
export async function startMembers({ sandbox, scratch }: World) {
  requireIsolation();
  const config = parse(await readFile(sandbox.kubeconfig, "utf8"));
  const ports = { "1.33": OLD_PORT, "1.34": Number(new URL(config.clusters[0].cluster.server).port) };
  const old = startChild(
    join(condaPrefix("olderServer"), "bin", "kube-apiserver"),
    [...apiServerFlags("127.0.0.1", OLD_PORT), `--runtime-config=${OLD_API}=true`],
    { cwd: dirname(sandbox.kubeconfig), env: {}, logFile: join(scratch, "older-server.log") },
  );

  const open = new Map<Socket, Version>();
  let [members, turn]: [Version[], number] = [["1.33"], 0];
  const balancer = createServer((client) => {
    const member = members[turn++ % members.length];
    const server = createConnection(ports[member], "127.0.0.1");
    open.set(client, member);
    const end = () => open.delete(client) && [client.destroy(), server.destroy()];
    for (const socket of [client, server]) socket.on("error", end).on("close", end);
    client.pipe(server).pipe(client);
  });
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  config.clusters[0].cluster.server = `https://127.0.0.1:${(balancer.address() as AddressInfo).port}`;
  const kubeconfig = join(scratch, "balanced.yaml");
  await writeFile(kubeconfig, stringify(config));
  const api = await connect({ kind: "file", path: kubeconfig });
  await eventually(() => api.getText("/readyz").catch(() => false), old.logTail);

  /** A member that is taken out loses its connections. */
  function serveFrom(...versions: Version[]) {
    members = versions;
    for (const [client, member] of open) if (!versions.includes(member)) client.destroy();
  }
  return {
    api,
    kubeconfig,
    serveFrom,
    /** How many connections there have been. */
    connections: () => turn,
    async stop() {
      balancer.close();
      for (const client of open.keys()) client.destroy();
      await old.stop();
    },
  };
}
