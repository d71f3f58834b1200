import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { readDeprecatedApis, readServerVersions } from "../../controller/adapters/kubernetes/actions/server-info.ts";
import { connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { ApiServerPoll } from "../../controller/controllers/runtime/api-server-poll.ts";
import { fakeServer, fromText } from "../kubernetes/servers.ts";

/** Like a load balancer, it gives each connection to the next member. */
async function balanced(...members: string[]) {
  const turns = new Map<object, number>();
  const { kubeconfig } = await fakeServer(({ socket }, response) => {
    if (!turns.has(socket)) turns.set(socket, turns.size);
    response.end(members[turns.get(socket) % members.length]);
  });
  return connect(fromText(kubeconfig));
}

test("every member behind a load balancer is asked for its version", async () => {
  const versions = ["v1.34.1-eks-3cfe0ce", "v1.34.1-eks-3cfe0ce", "v1.33.5+k3s1"];
  const api = await balanced(...versions.map((gitVersion) => JSON.stringify({ gitVersion })));
  expect(await readServerVersions(api)).toEqual(versions.slice(1));
  await expect(readServerVersions(await balanced('{"gitVersion":"v0.0.0"}'))).rejects.toThrow("no Kubernetes version");
});

test("a removed API is found on whichever member served it, and a proxy's page is no answer", async () => {
  const quiet = 'apiserver_request_total{code="200"} 3\n';
  const labels = 'group="batch",removed_release="1.25",resource="cronjobs",subresource="",version="v1beta1"';
  const api = await balanced(quiet, quiet, `apiserver_requested_deprecated_apis{${labels}} 1\n${quiet}`);
  expect(await readDeprecatedApis(api)).toEqual([
    { apiVersion: "batch/v1beta1", resource: "cronjobs", removedIn: "1.25" },
  ]);
  await expect(readDeprecatedApis(await balanced("<html>"))).rejects.toThrow("does not hold an API server's metrics");
});

test("a version counts until three polls have missed it, and three failures are told", async () => {
  let [now, answer] = [0, undefined];
  const readServerVersions = async () => answer ?? Promise.reject(new Error(`refused at ${now}`));
  const poll = new ApiServerPoll({ cluster: { readServerVersions }, clock: { now: () => now }, onAnswer() {} });
  const known = [];
  for (answer of [["old"], ["new"], undefined, ["new"], ["new"], undefined, undefined, undefined, undefined]) {
    poll.startIfDue(true, now);
    await setImmediate();
    known.push(poll.known.message ?? poll.known.versions.join());
    now = poll.startIfDue(true, now);
  }
  const [both, refused] = ["new,old", "refused at 70000"];
  expect(known).toEqual(["old", both, both, both, "new", "new", "new", refused, refused]);
  expect([poll.startIfDue(false, now), poll.known]).toEqual([Number.POSITIVE_INFINITY, undefined]);
});
