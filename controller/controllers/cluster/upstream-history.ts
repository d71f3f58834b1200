import type { Desired } from "../../api/config/desired.ts";
import type { UpstreamHistory } from "../../api/record/promotion.ts";
import type { AnyRecord, PoolRecord } from "../../api/record/record.ts";
import { resolveSpec } from "../../config/template/accept.ts";
import { withClusterVersion } from "../../config/template/cluster-version.ts";
import { listedPool } from "../../config/template/listed.ts";
import { historyOf } from "../../policy/promotion/history.ts";

/**
 * What a pool has proven, beside what this view of git asks of it. The latter is never taken from its record: its own
 * controller may not have seen the commit yet, and it would then look as if it had nothing left to prove.
 */
export function upstreamHistory(record: PoolRecord, stacks: readonly AnyRecord[], desired: Desired): UpstreamHistory {
  function get(key: string): AnyRecord | undefined {
    const stack = stacks.find(({ name }) => name === key);
    const resolution = stack && resolveSpec(key, stack.cluster, desired, stack.accepted);
    return stack && resolution?.kind === "accepted" ? { ...stack, accepted: resolution.accepted } : undefined;
  }
  const manifest = listedPool(desired, record.cluster, record.name);
  const resolution = resolveSpec(record.name, record.cluster, desired, record.accepted);
  // This controller may have no access to the pool's template. Only its content is then unknown.
  const { content = "", contract } =
    (resolution.kind === "accepted" ? resolution.accepted : record.accepted)?.template ?? {};
  const asked = manifest?.kind === "valid" && withClusterVersion(manifest.spec, contract, desired, record.accepted);
  return historyOf(record, asked ? { spec: asked.spec, content } : undefined, { get });
}
