/** A larger file is neither fetched nor read in the search for manifests. */
export const LARGE_FILE_MIB = 4;

export type TreeFile = {
  kind: "file";
  path: string;
  executable: boolean;
  /** Git's hash of the content, if that is known without reading it. */
  id?: string;
  /** Whether it has more than `LARGE_FILE_MIB`, told without reading it. A file that is in memory need not say. */
  isLarge?(): Promise<boolean>;
  /** In bytes. Only if that can be told without fetching or reading it; any other `read` has a limit of its own. */
  size?(): Promise<number>;
  read(): Promise<Uint8Array>;
};

/** One entry of a commit or a directory. The path is relative to the repository's root, with `/` between parts. */
export type TreeEntry =
  | TreeFile
  | { kind: "symlink"; path: string; target: string }
  /** A directory on disk does not say which commit. */
  | { kind: "submodule"; path: string; commit?: string };

/** Every entry of a repository at one commit, by path. Directories are implied. */
export type Tree = ReadonlyMap<string, TreeEntry>;

export type FileContent = { path: string; executable: boolean; content: Uint8Array };
