import type { Position, Problem } from "../../../api/config/manifest.ts";
import { type Document, parseFile } from "./parse.ts";
import type { Field, Value } from "./value.ts";

/** Parses YAML that is part of something larger. `place` says where a position in the excerpt is in the whole. */
export function parseExcerpt(text: string, place: (at: Position) => Position): Document[] {
  const moveField = (field: Field): Field => ({ ...field, at: place(field.at), value: move(field.value) });
  function move(value: Value): Value {
    const at = place(value.at);
    if (value.kind === "scalar") return { ...value, at };
    if (value.kind === "list") return { ...value, at, items: value.items.map(move) };
    const fields = new Map([...value.fields].map(([key, field]) => [key, moveField(field)]));
    return { ...value, at, fields, repeats: value.repeats.map(moveField) };
  }
  return parseFile("", text, text.length).map((document) => {
    const problems = document.problems.map(({ message, ...at }): Problem => ({ ...place(at), message }));
    if (document.kind === "parsed") return { ...document, problems, value: move(document.value) };
    return { ...document, problems, guess: document.guess && move(document.guess) };
  });
}

/** A stream may hold a whole fleet, so the limits of a file apply to each of its documents. */
export function parseStream(file: string, text: string): Document[] {
  let linesBefore = 0;
  return text.split(/(?<=\n)(?=---(?:\s|$))/).flatMap((part) => {
    const documents = parseExcerpt(part, ({ line, column }) => ({ file, line: line + linesBefore, column }));
    linesBefore += part.split("\n").length - 1;
    return documents;
  });
}
