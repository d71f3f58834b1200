import { rm, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Module } from "../../../api/config/template.ts";
import type { Variables } from "../../../api/record/outputs.ts";

// OpenTofu from 1.8, and Terraform from 1.15, evaluate variables as they load a configuration: in a module's source and
// version, and in `encryption`. Nearly every command loads it. Which of them take `-var-file` differs from release to
// release, but all read a file of this kind, and an older engine ignores it.

/** The last of these files wins, and `~` is the last printable ASCII character. */
const VARIABLES_FILE = "~repool_inputs.auto.tfvars.json";
const CONFIGURATION_FILE = /\.(tf|tofu)(\.json)?$/;

/** The file lasts only as long as the work. No plan may see it, since `fileset` or an archive would take it in. */
export async function withEarlyVariables<T>(rootDir: string, variables: Variables, work: () => Promise<T>): Promise<T> {
  if (Object.keys(variables).length === 0) return work();
  const file = join(rootDir, VARIABLES_FILE);
  await writeFile(file, JSON.stringify(variables), { mode: 0o600 });
  try {
    return await work();
  } finally {
    await rm(file, { force: true });
  }
}

/** Whether the engine may need a variable to decrypt a saved plan. */
export function mayEncrypt({ root, files }: Module): boolean {
  return files.some(
    ({ path, content }) =>
      posix.dirname(path) === root && CONFIGURATION_FILE.test(path) && Buffer.from(content).includes("key_provider"),
  );
}
