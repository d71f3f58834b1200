import type { Desired, DesiredPool } from "../../api/config/desired.ts";
import type { Hash, Module } from "../../api/config/template.ts";

export function listedPool({ pools }: Desired, cluster: string, name: string): DesiredPool | undefined {
  return pools.find((pool) => pool.cluster === cluster && pool.name === name);
}

export function listedModules({ pools }: Desired): Module[] {
  const modules = pools.flatMap((pool) =>
    pool.kind === "valid" && pool.template.kind === "found" ? pool.template.module : [],
  );
  return [...new Set(modules)];
}

/** Any pool's will do: the same content means the same files. */
export function listedModule(views: readonly Desired[], content: Hash): Module | undefined {
  for (const pool of views.flatMap(({ pools }) => pools)) {
    const lookup = pool.kind === "valid" ? pool.template : undefined;
    if (lookup?.kind === "found" && lookup.pin.content === content) return lookup.module;
  }
  return undefined;
}
