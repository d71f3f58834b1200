import { isIPv6 } from "node:net";
import { json } from "node:stream/consumers";
import { parseKubernetesVersion } from "../../api/config/kubernetes-version.ts";
import type {
  ConnectControlPlane,
  ControlPlaneClient,
  ControlPlaneView,
  Member,
} from "../../api/ports/control-plane.ts";
import { obtain } from "../../base/collections.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import type { Clock, Instant } from "../../base/time.ts";
import type { Environment } from "../os/process.ts";
import type { KeyPair } from "./certificate.ts";
import { EtcdGateway, type EtcdMember, type EtcdStatus, type MemberAccess, send } from "./etcd-gateway.ts";

// Members are reached at their own addresses. A way through the API server would fail just when a member does.

const CLIENT_PORT = 2379;
const PROBE_MS = 5000;
const HOUR_MS = 3_600_000;
/** Members are not asked at the same instant, so even one that keeps up may seem this far behind. */
const MOST_ENTRIES_BEHIND = 1000;

/** Only a voter that is in touch with a quorum gives `members`. */
type Answer = { gateway: EtcdGateway; status?: EtcdStatus; members?: EtcdMember[]; error?: unknown };

type Access = Parameters<ConnectControlPlane>[0];

async function ask(gateway: EtcdGateway): Promise<Answer> {
  let status: EtcdStatus | undefined;
  try {
    status = await gateway.status();
    return { gateway, status, members: status.isLearner ? undefined : await gateway.members() };
  } catch (error) {
    return { gateway, status, error };
  }
}

function probeApiServer(url: string, trust: MemberAccess): Promise<Member["apiServer"]> {
  return send(`${url}/readyz`, trust, PROBE_MS).then(
    (response) => (response.on("error", () => undefined).resume().statusCode === 200 ? "ready" : "unready"),
    () => "down",
  );
}

async function probeMember(url: string, trust: MemberAccess): Promise<Pick<Member, "apiServer" | "version">> {
  const apiServer = await probeApiServer(url, trust);
  if (apiServer !== "ready") return { apiServer };
  const version = await send(`${url}/version`, trust, PROBE_MS)
    .then(json)
    .then((answer) => parseKubernetesVersion((answer as { gitVersion?: unknown }).gitVersion)?.text)
    .catch(() => undefined);
  return { apiServer, version };
}

function hostOf(address: string): string {
  return isIPv6(address) ? `[${address}]` : address;
}

function clientUrlOf({ clientURLs = [] }: EtcdMember): URL | undefined {
  const url = clientURLs.find((each) => each.startsWith("https://") && URL.canParse(each));
  return url === undefined ? undefined : new URL(url);
}

/** The voter to take the list from. Two clusters may share a CA, as after a restore that left old members running. */
function witnessAmong(answers: readonly Answer[]): Answer & { members: EtcdMember[] } {
  const voters = answers.filter((answer): answer is Answer & { members: EtcdMember[] } => answer.members !== undefined);
  if (new Set(voters.map(({ status }) => status?.header.cluster_id)).size > 1) {
    const urls = voters.map(({ gateway }) => gateway.url).sort();
    throw new Failure("EtcdUnavailable", `these are members of different etcd clusters: ${urls.join(", ")}`);
  }
  if (voters[0]) return voters[0];
  const why = answers[0]?.error ? messageOf(answers[0].error) : "the Service default/kubernetes lists no voter";
  throw new Failure("EtcdUnavailable", `no member of etcd answers on port ${CLIENT_PORT} (${why})`);
}

async function observe(access: Access, etcd: MemberAccess, at: Instant): Promise<[ControlPlaneView, EtcdGateway]> {
  const { apiServers, certificates, endpoint } = access;
  const trust = { ca: certificates["ca.crt"], environment: etcd.environment };
  const [answers, probes] = [new Map<string, Promise<Answer>>(), new Map<string, ReturnType<typeof probeMember>>()];
  const hosts = apiServers.addresses.map(hostOf);
  const askOnce = (url: string): Promise<Answer> => obtain(answers, url, () => ask(new EtcdGateway(url, etcd)));
  const probeOnce = (host: string): ReturnType<typeof probeMember> =>
    obtain(probes, host, () => probeMember(`https://${host}:${apiServers.port}`, trust));
  const viaEndpoint = probeApiServer(endpoint, trust);
  for (const host of hosts) void probeOnce(host);

  // kubeadm has etcd and the API server advertise the same address.
  const witness = witnessAmong(await Promise.all(hosts.map((host) => askOnce(`https://${host}:${CLIENT_PORT}`))));
  const urls = witness.members.flatMap((member) => clientUrlOf(member) ?? []);
  await Promise.all(urls.flatMap((url) => [askOnce(url.origin), probeOnce(url.hostname)]));
  const isEndpointReady = (await viaEndpoint) === "ready";

  // A member that is down took seconds to wait for. So the list is read again, and whoever is new in it is not healthy.
  const [status, listed] = await Promise.all([witness.gateway.status(), witness.gateway.members()]);
  const committed = Number(witness.status?.raftIndex);
  let leader = witness.gateway;
  const members: Member[] = [];
  for (const member of listed) {
    const { ID: id, name = "", isLearner = false } = member;
    const url = clientUrlOf(member);
    const answer = await answers.get(url?.origin ?? "");
    // Another member may have the address of one that has died.
    const own = answer?.status?.header.member_id === id ? answer : undefined;
    const hasCaughtUp = Number(own?.status?.raftAppliedIndex) >= committed - MOST_ENTRIES_BEHIND;
    if (own && id === status.leader) leader = own.gateway;
    members.push({
      id,
      name,
      isLearner,
      isLeader: id === status.leader,
      isHealthy: isLearner ? hasCaughtUp : own?.members !== undefined,
      ...((await probes.get(url?.hostname ?? "")) ?? { apiServer: "down" }),
      isInService: hosts.includes(url?.hostname ?? ""),
    });
  }
  const alarms = [...new Set(status.errors?.flatMap((text) => /alarm:\s*(\w+)/.exec(text)?.[1] ?? []))];
  return [{ at, members: members.sort((a, b) => (a.id < b.id ? -1 : 1)), alarms, isEndpointReady }, leader];
}

export function createControlPlanes(clock: Clock, environment: Environment = {}): ConnectControlPlane {
  /** By CA. A certificate is used for an hour, and is valid for longer at both ends, in case clocks disagree. */
  const issued = new Map<string, { at: Instant; pair: KeyPair }>();

  async function etcdAccessFor({ certificates }: Access): Promise<MemberAccess> {
    const [ca, now] = [certificates["etcd-ca.crt"], clock.now()];
    for (const [each, { at }] of issued) if (now - at > HOUR_MS) issued.delete(each);
    // Only a controller that has a control plane needs the library.
    const { issueClientCertificate } = await import("./certificate.ts");
    const authority = { cert: ca, key: certificates["etcd-ca.key"] };
    const { pair } = obtain(issued, ca, () => ({
      at: now,
      pair: issueClientCertificate(authority, now - HOUR_MS, now + 3 * HOUR_MS),
    }));
    return { ca, ...pair, environment };
  }

  return (access): ControlPlaneClient => {
    let found: EtcdGateway | undefined;
    const leader = (): EtcdGateway => {
      if (!found) throw new Error("the control plane has not been observed");
      return found;
    };
    return {
      async observe(): Promise<ControlPlaneView> {
        const at = clock.now();
        const [view, gateway] = await observe(access, await etcdAccessFor(access), at);
        found = gateway;
        return view;
      },
      promote: (id) => leader().promote(id),
      moveLeader: (to) => leader().moveLeader(to),
      remove: (id) => leader().remove(id),
      snapshot: () => leader().snapshot(),
    };
  };
}
