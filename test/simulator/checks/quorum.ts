import type { AnyRecord } from "../../../controller/api/record/record.ts";
import type { Apply } from "../fakes/apply.ts";
import type { Machine } from "../fakes/cloud.ts";
import type { FakeMember } from "../fakes/members.ts";
import type { Scenario } from "../scenario.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** Promise 12, at each change to etcd's members and each destroy, and the order of a member's steps. */
export function checkQuorum(world: World, ledger: Ledger, { pools: [pool] }: Scenario): void {
  if (!pool.controlPlane) return;
  const { events, members, etcd, timeline, cloud } = world;
  const fail = (message: string) => world.fail("promise 12", message);
  const holds = (what: string) => members.hasQuorum() || fail(`etcd has no quorum once ${what}`);
  const downSince = ({ machine, crashedAt }: FakeMember) =>
    Math.min(crashedAt ?? timeline.now, machine?.silentSince ?? timeline.now);
  const deadSince = (at: number) => members.voters().find((member) => !members.runs(member) && downSince(member) < at);
  /** The machines that an accident has struck. */
  const ailing = new Set<string>();
  events.on("casualty", ({ node }: Machine) => ailing.add(node));
  events.on("membership", holds);
  events.on("destroyed", ({ node }: Machine) => holds(`${node} is destroyed`));
  events.on("destroy", ({ node }: Machine) => members.named(node) && fail(`${node} is destroyed while it is a member`));

  events.on("destroy", ({ id, node }: Machine) => {
    if (timeline.now < members.mayJoinUntil.get(id)) fail(`${node} is destroyed while it may be joining etcd`);
  });

  let hasSnapshot = false;
  events.on("saveEtcd", () => {
    hasSnapshot = true;
  });
  events.on("writeRecord", ({ name, status, kstatus, operation }: AnyRecord) => {
    const before = etcd.owner(name)?.record.status?.phase;
    if (name !== pool.name) return;
    if (status?.phase === "Ready" && kstatus === "Ready" && before !== "Ready" && !operation) hasSnapshot = false;
  });

  events.on("apply", ({ order, isLate }: Apply) => {
    const made = order.operations.filter(({ blueprint }) => blueprint?.certificateKey).map(({ name }) => name);
    if (made.length === 0 || isLate) return;
    if (!hasSnapshot && ledger.lostMachines + ledger.engineFaults === 0)
      fail(`${made} is made with no snapshot of etcd`);
    const dead = deadSince(order.plannedAt);
    if (dead) fail(`${made} is made while ${dead.name} is a dead member`);
    const isJoining = ({ node, generation }: Machine) =>
      !ailing.has(node) && !ledger.lostBuilds.has(generation) && members.named(node)?.isLearner;
    if (made.length > 1 || cloud.all().some(isJoining)) fail(`${made} is made while another machine joins`);
  });

  /** When the latest removal was recorded. Its task reads etcd afterwards, and so sees any member that was dead by then. */
  let recordedAt = 0;
  events.on("writeRecord", ({ name, operation }: AnyRecord) => {
    const isNew = etcd.owner(name)?.record.operation?.startedAt !== operation?.startedAt;
    if (isNew && operation?.task.kind === "removeMember") recordedAt = timeline.now + 1;
  });

  events.on("removeMember", (member: FakeMember) => {
    const { name, isLearner, machine, heeds } = member;
    const { memberNames, departures } = etcd.owner(pool.name).record.controlPlane;
    const unit = Object.keys(memberNames).find((each) => memberNames[each] === name) ?? name;
    if (!departures[unit]) world.fail("promise 5", `no record said that ${name} leaves etcd`);
    if (isLearner || !members.runs(member) || world.isLate) return;
    const dead = deadSince(recordedAt);
    if (dead) fail(`${name} works and is removed, while ${dead.name} is a dead member`);
    // One that was down when its removal was decided, and has come back since, may go as it is.
    if (ailing.has(name) || !departures[unit]) return;
    if (member === members.leader() && !ledger.nodesWereKilled) fail(`${name} is removed while it leads`);
    if (members.endpoint.has(name)) fail(`${name} is removed while it is in the endpoint`);
    const hasNode = etcd.nodes.has(name) && departures[unit].stage !== "Decided";
    if (hasNode && (heeds || !machine) && !member.isApiServerStopped)
      fail(`${name} is removed while its API server runs`);
  });
}

/** How etcd and the endpoint differ from the machines of a pool that is at rest; undefined if they do not. */
export function membersShortcomingOf({ members }: World, machines: readonly Machine[]): string | undefined {
  const wanted = machines
    .map(({ node }) => node)
    .sort()
    .join();
  const voters = members.voters().flatMap((member) => (members.view(member).apiServer === "ready" ? member.name : []));
  if (voters.sort().join() !== wanted || members.all.size !== machines.length)
    return `etcd's members are ${[...members.all.values()].map(({ name }) => name)}`;
  return [...members.endpoint].sort().join() === wanted ? undefined : `the endpoint has ${[...members.endpoint]}`;
}
