import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeText } from "../../base/text.ts";

export const RENOVATE_FILE = "renovate.json5";
/** Renovate reads it only if the repo's own settings extend it. */
export const RENOVATE_PRESET = "repool-renovate.json5";

/** Renovate takes the first of these that exists, so a new one could displace the repo's own. */
const SETTINGS_FILES = [
  ".renovaterc",
  ...[
    "renovate",
    ".renovaterc",
    ".github/renovate",
    ".gitlab/renovate",
    ".gitea/renovate",
    ".forgejo/renovate",
  ].flatMap((stem) => [`${stem}.json`, `${stem}.jsonc`, `${stem}.json5`]),
];

/** Whether the directory has Renovate settings, other than the text that an earlier `init` wrote. */
export async function hasOwnRenovateSettings(directory: string, written: string): Promise<boolean> {
  const read = (file: string): Promise<string> => readFile(join(directory, file)).then(decodeText, () => "");
  const isOurs = (await read(RENOVATE_FILE)) === written;
  if (SETTINGS_FILES.some((file) => existsSync(join(directory, file)) && !(isOurs && file === RENOVATE_FILE)))
    return true;
  try {
    return JSON.parse(await read("package.json")).renovate !== undefined;
  } catch {
    return false;
  }
}
