import { decodeText } from "../../../base/text.ts";

/**
 * With `\n` for every line ending and no byte order marks. Bytes that are not text become U+FFFD, which does no harm in
 * a comment and is refused in a value.
 */
export function decode(bytes: Uint8Array): string {
  const lines = decodeText(bytes).replace(/\r\n?/g, "\n");
  // Files that were joined with `cat` have a mark at the start of each part.
  return lines.replace(/^\uFEFF+/gm, "");
}
