import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CERTIFICATE_FILES } from "../../../controller/api/ports/control-plane.ts";
import { resolveValues } from "../../../controller/cli/bootstrap/chart.ts";
import { wantedObjects } from "../../../controller/cli/bootstrap/objects.ts";
import { commitFiles, isolatedGit } from "../../../controller/sandbox/repositories.ts";
import { installedAccount } from "../../install/account.ts";
import { createFleet, eventually, manifest } from "../../support/fleet.ts";
import { OFFERS, type Running, startRepool } from "../../support/repool.ts";
import { FIRST_MACHINE, startKubeadmCluster } from "./cluster.ts";

export type Scene = Awaited<ReturnType<typeof startScene>>;

export const POOL = "control";

type Change = { count?: number; image?: string; rollout?: object; healing?: object };

/**
 * repool on a kubeadm cluster, with the chart's roles and no others. Its records, its Lease and the engine's states are
 * in the etcd that it changes, and it reaches them through the load balancer.
 */
export async function startScene(kubernetesVersion?: string) {
  const cluster = await startKubeadmCluster(kubernetesVersion);
  const { api, directory, toolbox, endpoint } = cluster;
  const first = cluster.machines.get(FIRST_MACHINE);
  await api.create("/api/v1/namespaces", { metadata: { name: "repool-system" } });
  const stringData = Object.fromEntries(
    CERTIFICATE_FILES.map((file) => [file, first.pki(file.replace("etcd-", "etcd/"))]),
  );
  await api.create("/api/v1/namespaces/repool-system/secrets", { metadata: { name: "cluster-pki" }, stringData });

  const chart = resolveValues([{ repo: "https://git.example.com/config", joinTokens: true, controlPlane: true }]);
  if ("problems" in chart) throw new Error(chart.problems.join());
  for (const object of wantedObjects(chart.values).filter(({ kind }) => /Role|Account/.test(kind))) {
    const { apiVersion, kind, metadata } = object;
    const place = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${metadata.namespace ? `/namespaces/${metadata.namespace}` : ""}`;
    await api.create(`${place}/${kind.toLowerCase()}s`, object);
  }
  const { kubeconfig } = await installedAccount(api, cluster.kubeconfig);

  const git = await isolatedGit(process.env);
  const templates = join(directory, "templates");
  await git(directory, "init", "--initial-branch=main", templates);
  const read = (file: string) => [file, readFileSync(new URL(file, import.meta.url), "utf8")];
  const files = ["template", "workers"].flatMap((path) => [`${path}/main.tf`, `${path}/repool.yaml`]);
  await commitFiles(git, templates, "Add the templates", Object.fromEntries(files.map(read)));
  await git(templates, "tag", "v1");

  const processes: Running[] = [];
  const env = { ...toolbox.env, ...OFFERS, KUBECONFIG: kubeconfig, HOME: directory };
  function command(args: string[]) {
    processes.push(startRepool(args, env));
    return processes.at(-1);
  }
  const fleet = await createFleet({ sandbox: { git }, scratch: directory, api, command } as never, "prod");
  const kubeadm = { endpoint, certificatesSecret: "cluster-pki" };
  await fleet.push({ "cluster.yaml": manifest("Cluster", "prod", { kubernetesVersion, join: { kubeadm } }) });

  function push({ count = 3, image = "first", rollout, healing }: Change) {
    return fleet.push({
      "control.yaml": manifest("NodePool", POOL, {
        cluster: "prod",
        role: "ControlPlane",
        count,
        template: { repository: templates, path: "template", tag: "v1" },
        inputs: { directory, image },
        replaces: { matchLabels: { origin: FIRST_MACHINE } },
        rollout: { minReady: "0s", soak: "0s", loadBalancerDelay: "1s", ...rollout },
        healing,
      }),
    });
  }

  /** Fails at once if the cluster has met a problem. */
  async function until(...what: Parameters<typeof fleet.until> extends [unknown, ...infer Rest] ? Rest : never) {
    let isOver = false;
    const trouble = eventually(() => isOver || cluster.problems.length > 0).then(() => {
      if (!isOver) throw new Error(cluster.problems.join("\n"));
    });
    return Promise.race([fleet.until(POOL, ...what), trouble]).finally(() => {
      isOver = true;
    });
  }

  const ready = (configCommit: string) => until({ phase: "Ready", reason: "AsDesired", configCommit });

  return {
    cluster,
    fleet,
    command,
    templates,
    push,
    until,
    ready,
    /** All that repool has printed. */
    output: () => processes.map(({ output }) => output.stdout + output.stderr).join(""),
    voters: async () => (await cluster.members()).flatMap(({ name, isLearner }) => (isLearner ? [] : name)).sort(),
    /** Has the pool take over from the machine that kubeadm made, doing what the status asks of a person. */
    async adopt(change: Change) {
      const commit = await push(change);
      await until({ reason: "ApiServerRunning" });
      cluster.setBackend(FIRST_MACHINE, false);
      first.stopApiServer();
      await ready(commit);
      await first.powerOff();
      await api.delete(`/api/v1/nodes/${FIRST_MACHINE}`);
    },
    async stop() {
      await Promise.all(processes.map((process) => process.stop("SIGKILL")));
      await cluster.stop();
    },
  };
}
