import { sha256 } from "../../base/hash.ts";

/** What git holds in place of a file that is kept in Git LFS. `oid` is the SHA-256 of the file. */
export type LfsPointer = { oid: string; size: number };

/** The files that were found, by `oid`. */
export type LfsObjects = ReadonlyMap<string, Uint8Array>;

export const LFS_CONFIG_FILE = ".lfsconfig";

/** From git-lfs's docs/spec.md. It reads the two older versions, blank lines and CRLF too. */
const POINTER_BYTES = 1024;
const VERSION = /^\s*version (https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1|http:\/\/git-media\.io\/v\/2)[\r\n]+/;
const FIELDS = /^oid sha256:([\da-f]{64})[\r\n]+size (\d{1,15})\s*$/;

/** Also true of one that is damaged, or that needs an extension. `.gitattributes` is not asked: it is often wrong. */
export function isLfsPointer(content: Uint8Array): boolean {
  return content.length < POINTER_BYTES && VERSION.test(Buffer.from(content).toString("latin1"));
}

/** Undefined unless it is a pointer that can be followed. */
export function parseLfsPointer(content: Uint8Array): LfsPointer | undefined {
  if (!isLfsPointer(content)) return undefined;
  const [, oid, size] = FIELDS.exec(Buffer.from(content).toString("latin1").replace(VERSION, "")) ?? [];
  return oid === undefined ? undefined : { oid, size: Number(size) };
}

export function matchesPointer(content: Uint8Array, { oid, size }: LfsPointer): boolean {
  return content.length === size && sha256(content) === oid;
}
