import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { sha256 } from "../../controller/base/hash.ts";
import { cacheDirectory, withInstallLock } from "../../controller/sandbox/programs/cache.ts";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { condaPrefix } from "../real/programs.ts";
import { testPrograms } from "../support/programs.ts";

const SERVERS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;
const SOURCES = fileURLToPath(new URL("image", import.meta.url));
const recipe = readdirSync(SOURCES)
  .sort()
  .map((name) => readFileSync(join(SOURCES, name), "utf8"));

/** Holds two disks, container `images`, the apt repositories `debian` and `kubernetes`, and a certificate for them. */
export const GUEST_FILES = join(
  cacheDirectory(process.env),
  "environments",
  `guest-${KUBERNETES_VERSION}-${sha256(recipe.join("\0")).slice(0, 12)}`,
);

export async function buildGuest(): Promise<void> {
  if (existsSync(GUEST_FILES)) return;
  const toolbox = await testPrograms();
  const build = async (scratch: string): Promise<void> => {
    if (existsSync(GUEST_FILES)) return;
    console.error("Building the guest's image with mmdebstrap");
    // In its own namespace, so that a build which is killed leaves nothing mounted in the cache.
    const args = [scratch, condaPrefix("node"), KUBERNETES_VERSION, ...SERVERS.map((name) => toolbox.path(name))];
    await execa`unshare --mount bash ${SOURCES}/build.sh ${args}`;
    await rename(join(scratch, "out"), GUEST_FILES);
  };
  await withInstallLock(cacheDirectory(process.env), build, { onWait: () => undefined, signal: undefined });
}
