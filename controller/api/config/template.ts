import type { FileContent } from "./files.ts";
import type { Json } from "./spec.generated.ts";

export type CommitId = string;

export type Hash = string;

/** What `repool.yaml` and the module's variable blocks say. */
export type Contract = {
  unit: "machine" | "group";
  variables: { name: string; required: boolean }[];
  inputSchema?: Json;
  /** It has an `import` block, so its state may hold what repool did not make. */
  imports?: boolean;
};

/** Exactly which template a pool gets. It is stored in the record. */
export type TemplatePin = {
  /** Without credentials. Absent for built-in templates. */
  repository?: string;
  path: string;
  /** The tag, branch, commit or release, as people know it. */
  ref: string;
  /** Absent for built-in templates. */
  commit?: CommitId;
  /** True when `ref` is a tag that is not expected to move. */
  fixed: boolean;
  /** Covers the files' contents and their places relative to the module. An LFS file's pointer stands for it. */
  content: Hash;
  /** Only if it has LFS files: what `content` would be if git itself held them. */
  plainContent?: Hash;
  contract: Contract;
};

/** A root module and the files around it that it needs. */
export type Module = {
  /** The module's directory among the files; `.` for the top. */
  root: string;
  files: FileContent[];
  /** Only as it is selected from git, and only if it may read a file that was left out. No hash covers it. */
  leftOut?: LeftOut;
  /** Only as it is selected from git: the submodules and LFS servers that its files came from. No hash covers it. */
  addresses?: string[];
};

/** A place where a template looks for files, and would not fail if they were missing. */
export type FileRead = {
  /** As `main.tf:3`. */
  place: string;
  /** From the root module. It has marks for variables and for what cannot be known. */
  path: string;
  /** Whether the path is a pattern, as for `fileset`. */
  glob: boolean;
};

/** What it takes to tell whether the engine would miss a file, once the inputs are known. */
export type LeftOut = {
  /** The root module's directory in the repository. */
  home: string;
  reads: FileRead[];
  /** The texts that each variable holds unless an input sets it. */
  defaults: Record<string, string[]>;
  /** The repository's files that were not selected. */
  paths: string[];
};
