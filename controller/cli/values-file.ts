import { readFile } from "node:fs/promises";
import { parseDocument } from "yaml";
import { decodeText, HAS_NUL } from "../base/text.ts";

/** What a `--values` file holds. A problem never quotes the file, which may hold secrets. */
export async function readValuesFile(
  file: string,
  version: "1.1" | "1.2",
): Promise<{ values: unknown } | { problem: string }> {
  const text = await readFile(file).then(decodeText, (error: NodeJS.ErrnoException) => error);
  if (typeof text !== "string") return { problem: `cannot read ${file} (${text.code})` };
  if (text.includes("\0")) return { problem: `${file} ${HAS_NUL}` };
  const document = parseDocument(text, { version, logLevel: "error" });
  const [error] = document.errors;
  if (error) return { problem: `${file} is not valid YAML (line ${error.linePos?.[0].line ?? 1}: ${error.code})` };
  try {
    return { values: document.toJS() ?? {} };
  } catch {
    return { problem: `${file} has an alias or a merge that cannot be resolved. Quote text that starts with *` };
  }
}
