import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startClients } from "./control-plane/clients.ts";
import { FIRST_MACHINE } from "./control-plane/cluster.ts";
import { POOL, startScene } from "./control-plane/scene.ts";
import { condaPrefix } from "./programs.ts";

test("a pool takes over a kubeadm control plane from inside, with no write lost and no key shown", async () => {
  const scene = await startScene();
  onTestFinished(scene.stop);
  const { cluster, fleet } = scene;
  const clients = startClients(cluster);
  fleet.start();
  await scene.adopt({ count: 1 });

  const { lost, writes } = await clients.stop();
  const { target, generations } = await fleet.record(POOL);
  expect(await scene.voters()).toEqual([`${target}-0`]);
  expect(writes).toBeGreaterThan(0);
  expect(lost).toEqual([]);
  expect(cluster.problems).toEqual([]);

  // Real kubeadm has decrypted what repool uploaded, and that is gone again.
  const keys = (name: string) =>
    ["ca.key", "etcd/ca.key", "sa.key"].map((file) => cluster.machines.get(name).pki(file));
  expect(keys(`${target}-0`)).toEqual(keys(FIRST_MACHINE));
  await expect(cluster.api.get("/api/v1/namespaces/kube-system/secrets/kubeadm-certs")).rejects.toThrow(/not found/);

  const doctor = await scene.command(["doctor", "--repo", fleet.repo]).ended;
  expect(doctor.stdout).toContain(`1 healthy member: ${target}-0`);
  expect(doctor.stdout).toMatch(/has all \d+ that it needs/);
  const logs = await scene.command(["logs", `prod/${POOL}`]).ended;
  expect(logs.stdout).toContain("local_sensitive_file.machine");
  const history = await execa({ cwd: fleet.repo })`git log --patch --branches`;
  for (const secret of [generations[0].join.certificateKey, ...keys(FIRST_MACHINE).map((key) => key.split("\n")[1])])
    expect(scene.output() + history.stdout).not.toContain(secret);

  // As the guide has it.
  const { metadata } = await cluster.api.get<{ metadata: { uid: string } }>("/api/v1/namespaces/kube-system");
  const backupKey = await cluster.api.get<{ data: object }>(
    "/api/v1/namespaces/repool-system/secrets/repool-key.backup",
  );
  const PATH = [join(condaPrefix("age"), "bin"), join(condaPrefix("etcdctl"), "bin"), process.env.PATH].join(":");
  const script = `cat > age.agekey
    git fetch origin refs/repool/etcd/prod/${metadata.uid}
    git archive FETCH_HEAD | tar -xO | age --decrypt --identity age.agekey | gunzip > etcd.db
    etcdctl snapshot restore etcd.db --data-dir restored
    grep -c /registry/minions/${FIRST_MACHINE} restored/member/snap/db`;
  const input = atob(backupKey.data["age.agekey"]);
  const restore = await execa({ cwd: fleet.checkout, env: { PATH }, input })`bash -e -o pipefail -c ${script}`;
  expect(Number(restore.stdout.split("\n").at(-1))).toBeGreaterThan(0);
});
