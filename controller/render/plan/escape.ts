import { oneLine, printable, shortened } from "../../base/text.ts";
import { escapeMarkdown } from "../status/table.ts";

const MAX_CHARS = 600;
/** Where a forge finds a mention, a reference or an emoji, as it does even after decoding entities. */
const SIGILS = /[@#!%~&$](?=[\w"])|:(?=[\w+-]+:|\/\/)|(?<=www)(?=\.)/gi;
const WORD_JOINER = "\u2060";
const LINE_CHARS = 300;
/** Parsers built on cmark count a fence's length only up to 255, so a longer one would not outdo every run. */
const LONG_RUN = /`{16}(?=`)/g;

/** Escapes untrusted text for a comment on a forge: one line that makes no markup, link or mention. */
export function escapeForForge(text: string, maxChars = MAX_CHARS): string {
  const escaped = escapeMarkdown(shortened(oneLine(text), maxChars).replace(SIGILS, `$&${WORD_JOINER}`));
  // At the start of an item, these would begin a list or a rule.
  return escaped.replace(/(?<=^\d*)[-+.)]/, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** A line of someone's file, with its indentation, and with nothing that could break it or move a cursor. */
export function quotedLine(line: string): string {
  return shortened(printable(line.replace(/\r$/, "")).replaceAll("\n", " "), LINE_CHARS);
}

/** A block of code that none of its lines can end, since its fence is longer than any run of backticks in them. */
export function fenced(lines: readonly string[]): string {
  const text = lines.map(quotedLine).join("\n").replace(LONG_RUN, `$&${WORD_JOINER}`);
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}diff\n${text}\n${fence}`;
}
