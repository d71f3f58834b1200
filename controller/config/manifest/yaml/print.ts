import { Document, type Node, Pair, parse, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { fieldsOf, type Value } from "./value.ts";

/** YAML that reads back as the same value, with each number spelt as it was typed. */
export function printValue(value: Value): string {
  // This schema knows only text, so it neither respells a number nor puts quotes around one.
  const document = new Document(null, { schema: "failsafe" });
  document.contents = nodeOf(value);
  return document.toString({ lineWidth: 0 });
}

function nodeOf(value: Value): Node {
  if (value.kind === "scalar")
    return typeof value.value === "string"
      ? textNode(value.text)
      : new Scalar(value.value === null ? "null" : value.text);
  if (value.kind === "list") return Object.assign(new YAMLSeq(), { items: value.items.map(nodeOf) });
  const items = fieldsOf(value).map((field) => new Pair(textNode(field.key), nodeOf(field.value)));
  return Object.assign(new YAMLMap(), { items });
}

function textNode(text: string): Scalar {
  const node = new Scalar(text);
  if (couldBeMisread(text)) node.type = Scalar.QUOTE_DOUBLE;
  return node;
}

/** By a reader of either version of YAML. Text with other characters is text in both, or gets quotes anyway. */
function couldBeMisread(text: string): boolean {
  if (/^(<<|~|y|n|yes|no|on|off|true|false|null|)$/i.test(text) || /^\d{4}-\d/.test(text)) return true;
  return (
    /^[-+]?[.\d][\w.:+-]*$/.test(text) &&
    (["1.1", "1.2"] as const).some((version) => typeof parse(text, { version }) !== "string")
  );
}
