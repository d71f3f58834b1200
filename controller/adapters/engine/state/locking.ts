import type { Variables } from "../../../api/record/outputs.ts";
import { type Binary, supports } from "../binary.ts";
import type { CommandOutput, EngineCli } from "../commands.ts";
import { errorsIn } from "../diagnostics.ts";
import type { StateLocation } from "./state-location.ts";

// Every backend locks by default, except three. `s3` can with a file beside the state. `http` can only at an address that the
// server defines, which is known for GitLab. `oss` needs a Tablestore table, which only its owner can provide.

const GITLAB_STATE = /^https?:\/\/[^?]+\/api\/v4\/projects\/[^/?]+\/terraform\/state\/[^/?]+$/;
/** How a store without conditional writes, such as Backblaze B2, answers the request for a lock file. */
const NOT_IMPLEMENTED = /lock[\s\S]*PutObject[\s\S]*StatusCode:\s+501\b/;

/** The settings that make the backend lock. None if it does already, cannot, or the user has said otherwise. */
export function lockSettings({ type, settings }: StateLocation, binary: Binary): Variables {
  const isSet = (name: string): boolean => (settings[name] ?? "") !== "";
  if (type === "s3" && supports(binary, "s3LockFile") && !isSet("use_lockfile") && !isSet("dynamodb_table")) {
    return { use_lockfile: true };
  }
  if (type === "http" && GITLAB_STATE.test(`${settings.address}`) && !isSet("lock_address")) {
    const address = `${settings.address}/lock`;
    return { lock_address: address, unlock_address: address, lock_method: "POST", unlock_method: "DELETE" };
  }
  return {};
}

function cannotLock({ code, stdout, stderr }: CommandOutput): boolean {
  // An error of a resource has an address or a place, and comes after the apply has begun.
  const errors = errorsIn(stdout).filter(({ address, range }) => !address && !range);
  const texts = [stderr, ...errors.map(({ summary, detail }) => `${summary} ${detail}`)];
  return code !== 0 && texts.some((text) => NOT_IMPLEMENTED.test(text));
}

/**
 * Falls back to no locking if the store cannot hold the lock file that repool turned on by default. A generation's
 * backend cannot be changed, so its machines could otherwise never be destroyed. `dropLock` removes the setting.
 */
export function toleratingNoLock(cli: EngineCli, dropLock: () => Promise<void>): EngineCli {
  return {
    ...cli,
    async runOrThrow(command, flags, env): Promise<void> {
      const run = await cli.run(command, flags, env);
      if (run.code === 0 && !run.timedOut) return;
      if (!cannotLock(run)) throw cli.failure(run);
      await dropLock();
      await cli.runOrThrow(command, flags, env);
    },
    async apply(flags, creating, planned): Promise<CommandOutput> {
      const run = await cli.apply(flags, creating, planned);
      if (!cannotLock(run)) return run;
      await dropLock();
      // A saved plan holds the backend's settings as they were.
      return cli.apply(["-lock=false", ...flags], creating, planned);
    },
  };
}
