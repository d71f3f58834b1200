import { Composer, type CST, Lexer, LineCounter, Parser, type YAMLError } from "yaml";
import type { Position, Problem } from "../../../api/config/manifest.ts";
import { HAS_NUL } from "../../../base/text.ts";
import { problemAt, startOf } from "../problem.ts";
import { LimitExceeded, MAX_DEPTH, MAX_FILE_KIB, MAX_TOKENS, TOO_DEEP } from "./limits.ts";
import { resolveDocument, type YamlFile } from "./resolve.ts";
import type { Value } from "./value.ts";

export type Document =
  /** Its problems, such as a duplicate key, leave the rest of it worth checking. */
  | { kind: "parsed"; value: Value; problems: Problem[] }
  /** `guess` is what the parser could make of it. */
  | { kind: "broken"; text: string; guess?: Value; problems: Problem[] };

const JSON_STRING_OR_BLANK = /"(?:[^"\\\n]|\\.)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\t/g;
const MAX_SYNTAX_ERRORS = 1000;

/** The documents of a YAML or JSON file. What spoils the whole file gives one broken document. */
export function parseFile(file: string, text: string, sizeBytes: number): Document[] {
  if (sizeBytes > MAX_FILE_KIB * 1024) {
    const size = `the file has ${Math.ceil(sizeBytes / 1024)} KiB, over the limit of ${MAX_FILE_KIB} KiB; split it`;
    return [{ kind: "broken", text, problems: [problemAt(startOf(file), size)] }];
  }
  const source: YamlFile = { positionOf: locator(file, text), aliasedBytes: 0 };
  const problems = findDamage(text, source);
  if (problems.length > 0) return [{ kind: "broken", text, problems }];
  try {
    return /\.json$/i.test(file) ? parse(plainJson(text), "json", source) : parse(text, "core", source);
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return [{ kind: "broken", text, problems: [problemAt(source.positionOf(error.offset), error.message)] }];
  }
}

function locator(file: string, text: string): YamlFile["positionOf"] {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines.addNewLine(at + 1);
  return (offset): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
}

function findDamage(text: string, { positionOf }: YamlFile): Problem[] {
  const nul = text.indexOf("\0");
  if (nul >= 0) return [problemAt(positionOf(nul), `the file ${HAS_NUL}`)];
  const markers = [...text.matchAll(/^(?:<{7}|>{7}|\|{7})(?= |$)|^={7}$/gm)];
  return markers
    .filter(([marker], index) => index === 0 || marker.startsWith("<"))
    .map(({ index }) => problemAt(positionOf(index), "git conflict marker; finish the merge and remove the markers"));
}

/** JSON is YAML, once comments and tabs are blanked. Every position stays where it was. */
function plainJson(text: string): string {
  return text.replace(JSON_STRING_OR_BLANK, (match) => (match.startsWith('"') ? match : match.replace(/[^\n]/g, " ")));
}

function parse(text: string, schema: "core" | "json", source: YamlFile): Document[] {
  const composer = new Composer({ schema, uniqueKeys: false, merge: false, resolveKnownTags: false });
  // Forcing a document keeps the errors of a file that has none.
  const documents = [...composer.compose(tokensOf(text), true, text.length)];
  return documents.flatMap(({ contents, errors, range }, index): Document[] => {
    const resolved = contents ? resolveDocument(contents, source) : undefined;
    if (errors.length === 0) return resolved ? [{ kind: "parsed", ...resolved }] : [];
    const own = text.slice(index === 0 ? 0 : range[0], documents[index + 1]?.range[0]);
    return [{ kind: "broken", text: own, guess: resolved?.value, problems: explain(errors, text, source) }];
  });
}

/** Feeds the parser by hand, to stop at a limit instead of after the whole file. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let [tokens, errors] = [0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error" && ++errors > MAX_SYNTAX_ERRORS) {
        throw new LimitExceeded(token.offset, `the file has over ${MAX_SYNTAX_ERRORS} syntax errors by this point`);
      }
    }
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_DEPTH + 2) throw new LimitExceeded(parser.offset, TOO_DEEP);
    // The lexer marks the start of each scalar with a lexeme of its own.
    if (lexeme !== "\x1f" && lexeme.trim() !== "" && ++tokens > MAX_TOKENS) {
      throw new LimitExceeded(parser.offset, `the file has over ${MAX_TOKENS} values and punctuation marks; split it`);
    }
  }
  yield* parser.end();
}

/** One mistake sets off many errors, so this gives the tabs if there are any, and else the first error. */
function explain(errors: YAMLError[], text: string, { positionOf }: YamlFile): Problem[] {
  const tabs = errors.filter(({ code }) => code === "TAB_AS_INDENT").map(({ pos }) => pos[0]);
  if (tabs.length > 0) return tabs.map((at) => problemAt(positionOf(at), "a tab is used to indent; YAML needs spaces"));
  const first = errors.reduce((a, b) => (b.pos[0] < a.pos[0] ? b : a));
  const at = positionOf(Math.min(first.pos[0], text.length));
  const line = text
    .slice(Math.min(first.pos[0], text.length) - at.column + 1)
    .split("\n", 1)
    .join();
  return [problemAt(at, `syntax error: ${pasteMistake(line) ?? missingQuotes(line) ?? reword(first)}`)];
}

/** What copying from a web page or a chat leaves behind. */
function pasteMistake(line: string): string | undefined {
  if (line.startsWith("```")) return "this line is a Markdown fence; remove it";
  return /:\u00A0/.test(line) ? "a no-break space follows the colon; use a plain one" : undefined;
}

/** Version ranges and cron expressions begin with characters that mean something else to YAML. */
function missingQuotes(line: string): string | undefined {
  const mark = /^[\w\s:-]*[:-] +([@%`]|\*(?!\w)|[>|](?![-+\d]{0,2}(?:\s|$)))/.exec(line)?.[1];
  return mark && `put text that starts with "${mark}" in quotes`;
}

function reword({ code, message }: YAMLError): string {
  switch (code) {
    case "BLOCK_AS_IMPLICIT_KEY":
      return 'a value runs into another key; check the indentation of the next line, and quote text that holds ": "';
    case "MULTILINE_IMPLICIT_KEY":
      return 'expected "key: value"; check the indentation, the colon and the space after it';
    default:
      // The library ends some messages with the source, which may be long or secret.
      return message.replace(/^Unresolved plain scalar.*/s, "JSON needs text in double quotes").replace(/: ".*/s, "");
  }
}
