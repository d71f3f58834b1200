import { Failure } from "../../base/failure.ts";

const BLANK = /(?:\s|[#;][^\n]*)*/y;
const SECTION = /\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\[^\n])*)")?\]/y;
const NAME = /([a-z][a-z\d-]*)[ \t]*(=|(?=\n|$))/iy;
/** An escape, a quotation mark, blanks, or other text. */
const PIECE = /\\[\s\S]|"|[ \t]+|[#;]|[^\\" \t\n#;]+/y;
/** Anyone can write an address in a pull request, and some of the patterns that check one are slow on long text. */
const LONGEST_VALUE = 4096;
const ESCAPES: Record<string, string> = { "\n": "", n: "\n", t: "\t", b: "\b", '"': '"', "\\": "\\" };

/**
 * The settings in a file such as `.gitmodules`, named as `git config --list` names them. The last value of each wins,
 * and no include is followed. Throws `TemplateInvalid`.
 */
export function parseGitConfig(file: string, written: string): Map<string, string> {
  const text = written.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const settings = new Map<string, string>();
  let at = 0;

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    at += found?.[0].length ?? 0;
    return found;
  }

  function refuse(fault = "is not in git's format"): never {
    throw new Failure("TemplateInvalid", `${file}:${text.slice(0, at).split("\n").length} ${fault}`);
  }

  function takeValue(): string {
    let [value, blanks, isQuoted] = ["", "", false];
    for (let piece = take(PIECE)?.[0]; piece !== undefined; piece = take(PIECE)?.[0]) {
      if (!isQuoted && /^[#;]/.test(piece)) {
        at--;
        break;
      }
      if (!isQuoted && /^[ \t]/.test(piece)) {
        blanks += value && piece;
        continue;
      }
      if (piece === '"') isQuoted = !isQuoted;
      const meant = piece === '"' ? "" : piece.startsWith("\\") ? (ESCAPES[piece.slice(1)] ?? refuse()) : piece;
      [value, blanks] = [value + blanks + meant, ""];
    }
    if (value.length > LONGEST_VALUE) refuse(`has a value of over ${LONGEST_VALUE} characters`);
    return isQuoted ? refuse() : value;
  }

  let section = "";
  for (take(BLANK); at < text.length; take(BLANK)) {
    const [, header, subsection] = take(SECTION) ?? [];
    if (header !== undefined) {
      section = [header.toLowerCase(), subsection?.replace(/\\(.)/g, "$1") ?? []].flat().join(".");
      continue;
    }
    const [, name = "", assigns] = take(NAME) ?? refuse();
    settings.set(`${section}.${name.toLowerCase()}`, assigns ? takeValue() : "");
  }
  return settings;
}
