import { choose } from "../../../controller/adapters/engine/binary.ts";
import { CONTROL_PLANE_LABELS, POOL_LABEL } from "../../../controller/api/names.ts";
import type {
  Engine,
  PlannedChange,
  SavedPlan,
  Stray,
  WorkspaceRequest,
} from "../../../controller/api/ports/engine.ts";
import type { Variables } from "../../../controller/api/record/outputs.ts";
import { Failure } from "../../../controller/base/failure.ts";
import type { Instant } from "../../../controller/base/time.ts";
import type { Host } from "../host.ts";
import { firstNameOf } from "../names.ts";
import type { World } from "../world.ts";
import { Apply, type Operation, type Order } from "./apply.ts";
import type { Blueprint, Machine } from "./cloud.ts";
import type { State } from "./etcd.ts";
import { outputsOf, resourcesOf, STACK, STACK_NAME } from "./stack.ts";

type Plan = { changes: PlannedChange[]; operations: Operation[] };

const GROUP = "terraform_data.group";

const mainOf = ({ module }: WorkspaceRequest) =>
  `${Buffer.from(module.files.find(({ path }) => path.endsWith("main.tf")).content)}`;
const isGroup = (request: WorkspaceRequest) => mainOf(request).includes('"group"');
const isStack = (request: WorkspaceRequest) => mainOf(request).includes('"range"');

/** Reads what `templates.ts` writes. */
function blueprintsOf(world: World, request: WorkspaceRequest, variables: Variables): Blueprint[] {
  const [text, { generation }] = [mainOf(request), request];
  if (isStack(request)) return resourcesOf(generation, variables);
  const {
    machines,
    pool: present,
    labels: own,
    taints,
    shared,
    min_size: min,
    max_size: max,
  } = variables.repool as Pick<Blueprint, "pool" | "labels" | "taints"> & {
    machines: string[];
    shared?: Record<string, { network: number }>;
    min_size: number;
    max_size: number;
  };
  const pool = firstNameOf(present ?? "");
  const labels = own?.[POOL_LABEL] ? { ...own, [POOL_LABEL]: pool } : own;
  const [, stack] = Object.entries(shared ?? {}).find(([name]) => firstNameOf(name) === STACK_NAME) ?? [];
  const build = `${/^# (v\d+)/.exec(text)[1]}/${variables.image}`;
  const release = variables.latest ? world.cloud.latestRelease : 0;
  const flaw = (variables.flaw ?? "none") as Blueprint["flaw"];
  const grouped = isGroup(request);
  const bounds = min < max ? { min, max } : undefined;
  const join = variables.repool_join as { token: string; certificate_key?: string };
  const role = join?.certificate_key && {
    certificateKey: join.certificate_key,
    labels: { ...labels, [CONTROL_PLANE_LABELS[0]]: "" },
  };
  const given = { network: stack?.network, token: join?.token, ...role };
  const kubelet = variables.kubernetes_version as string | undefined;
  const common = { pool, generation, grouped, bounds, labels, taints, build, release, flaw, kubelet, ...given };
  return machines.map((name) => ({ ...common, name }));
}

function makePlan(
  world: World,
  state: State,
  wanted: Blueprint[],
  grouped: boolean,
  targets?: readonly string[],
): Plan {
  // A refresh forgets the machines that have vanished.
  const existing = [...state.values()].flatMap((id) => world.cloud.machines.get(id) ?? []);
  // A group knows only its size, and with bounds it leaves even that alone.
  const [sample] = wanted;
  const size = sample?.bounds && existing.length > 0 ? Math.max(existing.length, sample.bounds.min) : wanted.length;
  const names = [...new Set([...existing, ...wanted].map(({ name }) => name))].slice(0, size);
  const blueprints = grouped ? names.map((name) => ({ ...sample, name })) : wanted;
  const operations: Operation[] = [];
  for (const machine of existing) {
    const blueprint = blueprints.find(({ name }) => name === machine.name);
    if (blueprint?.release !== machine.release) operations.push({ name: machine.name, destroy: machine, blueprint });
  }
  for (const blueprint of blueprints) {
    if (!existing.some(({ name }) => name === blueprint.name)) operations.push({ name: blueprint.name, blueprint });
  }
  const actionOf = ({ destroy, blueprint }: Operation) => (!destroy ? "create" : blueprint ? "replace" : "delete");
  if (!grouped) {
    const addressOf = ({ name }: Operation) => `terraform_data.machine["${name}"]`;
    const chosen = operations.filter((operation) => !targets || targets.includes(addressOf(operation)));
    const changes = chosen.map((operation): PlannedChange => {
      return { address: addressOf(operation), action: actionOf(operation), keys: [operation.name], attributes: [] };
    });
    return { changes, operations: chosen };
  }
  if (operations.length === 0) return { changes: [], operations };
  const replaces = operations.some((operation) => actionOf(operation) === "replace");
  const [before, after] = [existing.length, blueprints.length];
  const action = replaces ? "replace" : before === 0 ? "create" : after === 0 ? "delete" : "update";
  const attributes = action === "update" ? [{ path: "input", before, after }] : [];
  return { changes: [{ address: GROUP, action, keys: [], attributes }], operations };
}

function strayOf({ id, name, generation, grouped, pool }: Machine): Stray {
  const address = grouped ? GROUP : "terraform_data.machine";
  return { address, id: `${id}`, generation, machine: grouped || pool === STACK ? undefined : name };
}

/** The Engine port of one process. Its errors quote its secrets, as a careless provisioner's do. */
export function fakeEngine(world: World, host: Host): Engine {
  const { etcd, timeline, random } = world;

  async function open(request: WorkspaceRequest) {
    const { generation, module, signal } = request;
    const run = async <T>(name: string, kind: "read" | "effect", perform: () => T): Promise<T> => {
      if (signal.aborted) throw new Failure("EngineFailed", "The engine's run was cancelled.");
      return host.call({ service: "engine", kind, name, subject: generation }, perform).catch((error) => {
        // The state is in the cluster. repool's own code says when that is out of reach, and the engine cannot tell.
        if (error.code !== "ClusterUnavailable" || ["open", "awaitEngine", "apply"].includes(name)) throw error;
        throw new Failure("NetworkError", error.message);
      });
    };

    const installed = world.engines.map((version) => ({ version }));
    const { version } = choose(installed, request.version ?? {}) ?? {};
    if (!version) throw new Failure("EngineMissing", "The controller's PATH has no fitting tofu.");

    let trace = await run("open", "read", () => etcd.traces.get(generation));
    while (trace?.stage === "running") {
      await host.clock.sleep(3000, signal);
      trace = await run("awaitEngine", "read", () => etcd.traces.get(generation));
    }
    await run("init", "read", () => {
      if (etcd.states.has(generation)) return;
      world.events.emit("firstInit", generation, host);
      etcd.states.put(generation, new Map());
    });

    async function plan(
      variables: Variables,
      mode: "apply" | "destroy",
      targets?: readonly string[],
    ): Promise<SavedPlan> {
      await host.clock.sleep(random.pick([500, 500, 4000]), signal);
      world.events.emit("plan", generation, variables);
      const blueprints = blueprintsOf(world, request, variables);
      const grouped = isGroup(request);
      const plannedAt: Instant = timeline.now;
      const { state, changes, operations } = await run("plan", "read", () => {
        const state = etcd.states.get(generation) ?? new Map();
        return { state, ...makePlan(world, state, mode === "destroy" ? [] : blueprints, grouped, targets) };
      });
      const version = isStack(request) && mode === "apply" ? (variables.kubernetes_version as string) : undefined;
      for (const update of world.apiServers.operationsFor(version)) {
        operations.push(update);
        changes.push({ address: `terraform_data.${update.name}`, action: "update", keys: [], attributes: [] });
      }
      const secrets = [variables.token, blueprints[0]?.token, blueprints[0]?.certificateKey];
      const listed = (variables.repool as { endpoint_machines?: Record<string, string> })?.endpoint_machines;
      const endpoint = listed && world.members.planEndpoint(generation, mode === "destroy" ? {} : listed, targets);
      const order = { operations, plannedAt, isDestroy: mode === "destroy" };
      return saved([...changes, ...(endpoint?.changes ?? [])], state, secrets, order, endpoint?.apply);
    }

    function saved(
      changes: PlannedChange[],
      state: State | undefined,
      secrets: unknown[],
      order: Pick<Order, "operations" | "plannedAt" | "isDestroy" | "isRemoval">,
      changeEndpoint?: () => void,
    ): SavedPlan {
      async function apply(creating: readonly string[]): Promise<void> {
        if (changes.length === 0) return;
        const started = await run("apply", "effect", () => {
          if (etcd.traces.get(generation)?.id !== trace?.id) throw new Failure("Conflict", "Another apply began.");
          if (state && !etcd.states.has(generation)) throw new Failure("Conflict", "The state has been removed.");
          if (state && etcd.states.get(generation) !== state) throw new Failure("EngineFailed", "Saved plan is stale");
          changeEndpoint?.();
          return new Apply(world, { ...order, host, generation, version, creating });
        });
        const succeeded = await new Promise((resolve) => started.ended.then((ok) => host.deliver(() => resolve(ok))));
        trace = etcd.traces.get(generation);
        if (succeeded) return;
        const printed = [...Object.values(request.env), ...secrets].join(" ");
        throw new Failure(started.refusal ?? "EngineFailed", `apply failed: the provisioner printed ${printed}`);
      }
      return { changes, apply };
    }

    async function findStrays({ repool }: Variables): Promise<Stray[]> {
      await host.clock.sleep(500, signal);
      if (mainOf(request).includes("# unlistable")) throw new Failure("EngineFailed", "access denied");
      return run("plan", "read", () => {
        const held = new Set(etcd.states.get(generation)?.values());
        const tagged = world.cloud.of(isStack(request) ? STACK : firstNameOf((repool as { pool: string }).pool));
        return tagged.filter(({ id }) => !held.has(id)).map(strayOf);
      });
    }

    async function planStrayRemoval(_: Variables, strays: readonly Stray[]): Promise<SavedPlan> {
      await host.clock.sleep(random.pick([500, 500, 4000]), signal);
      const plannedAt = timeline.now;
      const machines = await run("plan", "read", () =>
        strays.flatMap(({ id }) => world.cloud.machines.get(Number(id)) ?? []),
      );
      const operations = machines.map((machine) => ({ name: machine.name, destroy: machine }));
      const changes = machines.map(
        (machine): PlannedChange => ({ address: strayOf(machine).address, action: "delete", keys: [], attributes: [] }),
      );
      return saved(changes, undefined, [], { operations, plannedAt, isDestroy: false, isRemoval: true });
    }

    return {
      engineVersion: version,
      get lost() {
        return trace?.stage === "lost" ? { id: trace.id, creating: trace.creating } : undefined;
      },
      freeze: async () => module,
      plan,
      findStrays,
      planStrayRemoval,
      outputs: async () => (isStack(request) ? outputsOf(world, generation) : { plain: {}, sensitive: {} }),
      discard: async () => {},
      close: async () => {},
    };
  }
  return { open };
}
