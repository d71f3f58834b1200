/** A place where a manifest could be, and that repool does not read. It is no problem: most are other tools'. */
export type Unread = {
  path: string;
  /** A clause about it: "it is a submodule". */
  why: string;
  /** Short hashes by which a record remembers it: one of its path, and one that changes with its content too. */
  marks: { path: string; content: string };
};
