import { readFile, realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Grants } from "../../api/ports/grants.ts";
import { Failure } from "../../base/failure.ts";
import { decodeText } from "../../base/text.ts";
import { isInside } from "./directory.ts";
import type { Environment } from "./process.ts";

export type GrantOptions = {
  environment: Environment;
  /** Names, or prefixes that end in `*`. */
  variables: readonly string[];
  /** Files, or directories with all that is in them. */
  paths: readonly string[];
  /** The controller's own credentials. Allowing a parent directory does not allow these. */
  withheld: readonly string[];
};

/** One variable of Linux's environment holds at most 128 KiB. */
const LARGEST_FILE_BYTES = 120_000;

function refuse(message: string): never {
  throw new Failure("CredentialUnavailable", message);
}

/** The controller's own settings hold its git and forge tokens, so no pattern covers them. */
function allows(pattern: string, name: string): boolean {
  return (
    pattern === name || (pattern.endsWith("*") && name.startsWith(pattern.slice(0, -1)) && !name.startsWith("REPOOL_"))
  );
}

/** Whoever can push a manifest can run a template, so a manifest reads nothing that the operator has not offered. */
export function createGrants({ environment, variables, paths, withheld }: GrantOptions): Grants {
  return {
    readVariable(name: string): string {
      if (!variables.some((pattern) => allows(pattern, name))) {
        refuse(`env inherits ${name}, which the controller does not offer. Start it with --allow-env ${name}`);
      }
      return environment[name] ?? refuse(`env inherits ${name}, which is not set in the controller's environment`);
    },

    async readFile(path: string): Promise<string> {
      const notOffered = `env reads the file ${path}, which the controller does not offer. Start it with --allow-file ${path}`;
      // Before the disk is touched, so that the answer does not tell which files exist.
      const offers = paths.map((each) => resolve(each)).filter((each) => isInside(each, resolve(path)));
      if (offers.length === 0) refuse(notOffered);
      const unreadable = ({ code }: NodeJS.ErrnoException): never =>
        refuse(`env reads the file ${path}, which cannot be read (${code})`);
      const real = await realpath(resolve(path)).catch(unreadable);
      const realOffers = await Promise.all(offers.map((each) => realpath(each).catch(unreadable)));
      const own = await Promise.all(withheld.map((each) => realpath(each).catch(() => resolve(each))));
      const guards = own.filter((each) => isInside(each, real));
      const covers = (offer: string): boolean => isInside(offer, real) && guards.every((each) => isInside(each, offer));
      if (!realOffers.some(covers)) refuse(notOffered);
      const file = await stat(real).catch(unreadable);
      if (!file.isFile() || file.size > LARGEST_FILE_BYTES)
        refuse(`env reads ${path}, which is not a file small enough for a variable`);
      // Editors and `echo` end a token's file with a line break that is no part of the token.
      return (await readFile(real).then(decodeText, unreadable)).replace(/\r?\n$/, "");
    },
  };
}
