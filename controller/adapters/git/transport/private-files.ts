import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../../../base/failure.ts";
import { decodeText } from "../../../base/text.ts";

/** Texts by file name. */
export type PrivateFiles = Readonly<Record<string, string>>;

/** For a file that a flag names. It is read at each use, so that a rotation takes effect. */
export function readSetting(what: string, file: string): Promise<string> {
  return readFile(file).then(decodeText, ({ code }: NodeJS.ErrnoException) => {
    throw new Failure("GitUnavailable", `the ${what} file ${file} cannot be read (${code})`);
  });
}

/** OpenSSH refuses a key whose last line break was lost, as happens on the way into a Secret. */
export async function readKey(file: string): Promise<string> {
  return `${(await readSetting("key", file)).trim()}\n`;
}

export async function writePrivately(directory: string, files: PrivateFiles): Promise<void> {
  for (const [name, text] of Object.entries(files)) await writeFile(join(directory, name), text, { mode: 0o600 });
}

/** OpenSSH gets copies: it refuses a key with a mounted Secret's usual mode, and expands `%` and `$` in a path. */
export async function withPrivateFiles<T>(files: PrivateFiles, work: (directory: string) => Promise<T>): Promise<T> {
  const directory = await mkdtemp(join(tmpdir(), "repool-ssh-"));
  try {
    await writePrivately(directory, files);
    return await work(directory);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
