import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { cacheDirectory, withInstallLock } from "../../controller/sandbox/programs/cache.ts";
import { condaPrefix, installEnvironment } from "./programs.ts";

/** The later one takes every new AMI for a downgrade, as docs/guides/updates.md says. */
export const RENOVATES = [
  { version: "43.101.2", updatesAmis: true },
  { version: "44.121.2", updatesAmis: false },
];

const homeOf = (version: string): string => join(cacheDirectory(process.env), "environments", `renovate-${version}`);

/** Renovate needs a later Node.js than repool does. */
export function pathWithRenovate(version: string): string {
  const own = [join(homeOf(version), "node_modules", ".bin"), join(condaPrefix("renovateNode"), "bin")];
  return [...own, process.env.PATH].join(delimiter);
}

/** It is large, so it is no dependency of the package, and is installed only when its test is named. */
export async function installRenovate(): Promise<void> {
  await installEnvironment("renovateNode");
  const install = async (scratch: string): Promise<void> => {
    for (const { version } of RENOVATES.filter(({ version }) => !existsSync(homeOf(version)))) {
      console.error(`Installing renovate ${version} with npm`);
      const prefix = join(scratch, version);
      const flags = ["--prefix", prefix, "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"];
      await execa({ env: { PATH: pathWithRenovate(version) } })`npm install ${flags} renovate@${version}`;
      await rename(prefix, homeOf(version));
    }
  };
  await withInstallLock(cacheDirectory(process.env), install, { onWait: () => undefined, signal: undefined });
}
