import { InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../base/time.ts";

export function duration(leastMs: number): (text: string) => number {
  return (text: string): number => {
    const ms = parseDuration(text);
    if (ms === undefined) throw new InvalidArgumentError("Give a duration with its unit, such as 500ms, 30s or 5m.");
    if (ms < leastMs)
      throw new InvalidArgumentError(`Give at least ${leastMs < 1000 ? `${leastMs}ms` : `${leastMs / 1000}s`}.`);
    return ms;
  };
}

export function positive(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

/** For a flag that may be repeated, or hold several values between commas. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((item) => item.trim() || [])];
}

export function clusterName(text: string): string {
  if (/^[a-z\d][a-z\d.-]*$/.test(text)) return text;
  throw new InvalidArgumentError("Give a Cluster's name, as in prod.");
}

export type PoolName = { cluster: string; pool: string };

export const POOL_NAME = /^([a-z0-9-]+)\/((?:stack\.)?[a-z0-9-]+)$/;

export function poolName(text: string): PoolName {
  const [, cluster, pool] = POOL_NAME.exec(text) ?? [];
  if (!cluster || !pool) throw new InvalidArgumentError("Give CLUSTER/POOL, as in prod/web, or CLUSTER/stack.NAME.");
  return { cluster, pool };
}

const TRUTH: Record<string, boolean> = { 1: true, true: true, yes: true, 0: false, false: false, no: false };

/** An option that `REPOOL_…` can set too. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`REPOOL_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

/**
 * Commander takes any variable that exists for a value, so `REPOOL_ONCE=false` would mean true, and the empty variables
 * that charts and CI systems leave would override defaults. This removes those. It returns a complaint, if it has one.
 */
export function tidyVariables(options: readonly Option[]): string | undefined {
  for (const option of options) {
    const value = option.envVar && process.env[option.envVar]?.toLowerCase();
    if (!option.envVar || value === undefined) continue;
    if (value === "" || (option.isBoolean() && TRUTH[value] === false)) delete process.env[option.envVar];
    else if (option.isBoolean() && TRUTH[value] !== true) return `${option.envVar} must be true or false`;
  }
  return undefined;
}
