import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** For any file that a person saved: UTF-8, or UTF-16 if a byte order mark says so. It is the Encoding Standard's "decode". */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Why a text with a NUL in it is refused. It follows the name of a file. */
export const HAS_NUL = "has NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8";

/** Whatever could move a cursor or reverse the text's direction. */
export const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Keeps line breaks and tabs, and no other control. */
export function printable(text: string): string {
  const lines = text.replaceAll("\r\n", "\n");
  return lines.replace(CONTROLS, (control) => (control === "\n" || control === "\t" ? control : "\ufffd"));
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

export function shortened(text: string, most: number): string {
  return text.length > most ? `${[...text.slice(0, most)].slice(0, -1).join("")}…` : text;
}

/** With a capital and a full stop, for a message that is to stand among others. */
export function sentence(text: string): string {
  const capital = /^[a-z]+ /.test(text) && !/^(repool|tofu|terraform) /.test(text);
  const start = capital ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  return /[.!?]$|\n/.test(start) ? start : `${start}.`;
}

/** Every string and number inside a value, as text. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [`${value}`];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
