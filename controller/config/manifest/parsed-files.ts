import { LARGE_FILE_MIB, type TreeFile } from "../../api/config/files.ts";
import { problemAt, startOf } from "./problem.ts";
import { type Resource, resourcesIn, type Validators } from "./resource.ts";
import { decode } from "./yaml/decode.ts";
import { type Document, parseFile } from "./yaml/parse.ts";

export type FileSource = { text: string; documents: Document[] };

/** `resources` are the file's manifests as it stands. Sources are many times larger, so few are kept. */
export type ParsedFile = { id: string | undefined; resources: Resource[]; source?: FileSource };

/** Whose sources are needed. */
export type Keep = "none" | "ours" | "all";

/** Reads that start together can share one request to a git host. */
const FILES_AT_ONCE = 200;

/** The files of one tree, each parsed at most once, and not at all if an earlier tree had the same. */
export class ParsedFiles {
  readonly validators: Validators;
  /** How problems spell a path of the tree. */
  readonly nameOf: (path: string) => string;
  readonly #parsed: Map<string, ParsedFile>;
  readonly #seen = new Set<string>();

  constructor(parsed: Map<string, ParsedFile>, validators: Validators, nameOf: (path: string) => string) {
    this.#parsed = parsed;
    this.validators = validators;
    this.nameOf = nameOf;
  }

  async load(files: readonly TreeFile[], keep: Keep): Promise<void> {
    const distinct = new Map(files.map((file) => [file.path, file]));
    const stale = [...distinct.values()].filter((file) => !this.#has(file, keep));
    for (let start = 0; start < stale.length; start += FILES_AT_ONCE)
      await Promise.all(stale.slice(start, start + FILES_AT_ONCE).map((file) => this.#parse(file, keep)));
    for (const path of distinct.keys()) this.#seen.add(path);
  }

  resourcesOf({ path }: TreeFile): Resource[] {
    return this.#parsed.get(path)?.resources ?? [];
  }

  sourceOf({ path }: TreeFile): FileSource {
    const source = this.#parsed.get(path)?.source;
    if (!source) throw new Error(`the source of ${path} was not kept`);
    return source;
  }

  /** Drops the files that this tree did not ask for. */
  prune(): void {
    for (const path of this.#parsed.keys()) if (!this.#seen.has(path)) this.#parsed.delete(path);
  }

  #has({ path, id }: TreeFile, keep: Keep): boolean {
    const known = this.#parsed.get(path);
    if (!known || !(this.#seen.has(path) || (id !== undefined && id === known.id))) return false;
    return known.source !== undefined || !isKept(known.resources, keep);
  }

  async #parse(file: TreeFile, keep: Keep): Promise<void> {
    const source = await this.#read(file);
    const resources = source.documents.flatMap((document) => resourcesIn(document, this.validators));
    this.#parsed.set(file.path, { id: file.id, resources, ...(isKept(resources, keep) && { source }) });
  }

  async #read(file: TreeFile): Promise<FileSource> {
    const name = this.nameOf(file.path);
    if (await file.isLarge?.()) {
      const problem = problemAt(startOf(name), `the file has over ${LARGE_FILE_MIB} MiB, and is not read`);
      return { text: "", documents: [{ kind: "broken", text: "", problems: [problem] }] };
    }
    const bytes = await file.read();
    const text = decode(bytes);
    return { text, documents: parseFile(name, text, bytes.length) };
  }
}

function isKept(resources: readonly Resource[], keep: Keep): boolean {
  return keep === "all" || (keep === "ours" && resources.length > 0);
}
