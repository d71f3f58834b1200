import { LARGE_FILE_MIB, type Tree, type TreeFile } from "../../api/config/files.ts";
import { sha256 } from "../../base/hash.ts";
import { namesOurVersion } from "./recognize.ts";
import { resourcesIn, type Validators } from "./resource.ts";
import type { Skipped } from "./unread.ts";
import { decode } from "./yaml/decode.ts";
import { type Document, parseFile } from "./yaml/parse.ts";

export type FileDocuments = {
  documents: Document[];
  /** Why the file, or a part of it, is left out. */
  skipped?: Skipped;
  /** The file's own, unless the answer also depends on other files, and so may not be cached. */
  id: string | undefined;
};

const LFS_POINTER = /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1\n/;
/** Of Helm and other Go templates, of Jinja, and of ERB. */
const DIRECTIVE = /\{\{|\{%|<%/;
const DIRECTIVE_LINE = /^(\{\{|\{%|<%)/m;
/** One that prints something, unlike a condition, a loop, a comment or an assignment. */
const OUTPUT_LINE =
  /^(\{\{(?!-? {0,9}((if|else|end|range|with|define)\b|\/\*|\$\w{1,99} :?=))|\{%-? {0,9}include|<%=)/m;
/** Those, and the variables of envsubst, Kustomize and ytt, which leave the YAML valid. */
const TEMPLATED_VERSION = /\bapiVersion["']? {0,9}:[^\n#,]{0,99}(\{\{|\{%|<%|\$[{(\w]|#@)/;
const LITERAL_KIND = /(^kind|"kind") {0,9}: {0,9}["']?\w/m;

/** The documents of one file, without what is too large, kept elsewhere, or a template. Problems call it `name`. */
export async function readDocuments(
  tree: Tree,
  file: TreeFile,
  name: string,
  validators: Validators,
): Promise<FileDocuments & { text: string }> {
  const { id, path } = file;
  const bytes = (await file.isLarge?.()) ? undefined : await file.read();
  if (!bytes || bytes.length > LARGE_FILE_MIB * 2 ** 20)
    return { id, text: "", documents: [], skipped: { path, why: `it is larger than ${LARGE_FILE_MIB} MiB` } };
  const text = decode(bytes);
  return { text, ...documentsIn(tree, file, { name, text, sizeBytes: bytes.length }, validators) };
}

function documentsIn(
  tree: Tree,
  { id, path }: TreeFile,
  { name, text, sizeBytes }: { name: string; text: string; sizeBytes: number },
  validators: Validators,
): FileDocuments {
  const skipped = (why: string): Skipped => ({ path, why, version: sha256(text) });
  if (LFS_POINTER.test(text)) return { id, documents: [], skipped: skipped("it is kept in Git LFS") };

  const documents = parseFile(name, text, sizeBytes);
  if (!DIRECTIVE.test(text) && !TEMPLATED_VERSION.test(text)) return { id, documents };
  const sound = documents.filter((each) =>
    resourcesIn(each, validators).every(({ problems }) => problems.length === 0),
  );
  const asTemplate = { id, documents: sound, skipped: skipped("it is a template") };
  if (sound.length === documents.length)
    return text.split(/^---/m).some(mayRenderAnyKind) ? asTemplate : { id, documents };
  // A manifest's inputs may hold braces too, so with our apiVersion it is a broken manifest, unless it is in a chart.
  if (namesOurVersion(text)) return { ...(isInChart(tree, path) ? asTemplate : { documents }), id: undefined };
  // Only a kind speaks for it being ours, and Karpenter, Cluster API and CloudNativePG have the same kinds.
  const isTemplate =
    TEMPLATED_VERSION.test(text) || DIRECTIVE_LINE.test(text) || documents.some(({ kind }) => kind === "broken");
  return isTemplate ? asTemplate : { id, documents };
}

function mayRenderAnyKind(document: string): boolean {
  return (TEMPLATED_VERSION.test(document) || OUTPUT_LINE.test(document)) && !LITERAL_KIND.test(document);
}

/** Helm renders all that is under the `templates` beside a `Chart.yaml`. */
function isInChart(tree: Tree, path: string): boolean {
  const directories = path.split("/").slice(0, -1);
  return directories.some(
    (name, depth) => name === "templates" && tree.has([...directories.slice(0, depth), "Chart.yaml"].join("/")),
  );
}
