import git, { type TreeEntry as GitTreeEntry } from "isomorphic-git";
import type { CommitId } from "../../api/config/template.ts";
import { STATUS_BRANCH } from "../../api/names.ts";
import type { StatusBranch, StatusCommit, StatusTip } from "../../api/ports/git.ts";
import { Failure } from "../../base/failure.ts";
import type { FetchObjects, ObjectCache } from "./cache.ts";
import {
  listCommit,
  type Objects,
  packsOnly,
  readBlob,
  readDirectory,
  rootTreeOf,
  SYMLINK_MODE,
  typeOf,
} from "./objects.ts";
import type { Remote } from "./remote.ts";
import type { Sign } from "./signatures.ts";

export type Committer = { email?: string; sign?: Sign };

type Changes = StatusCommit["changes"];

const NOTHING: StatusTip = { commit: undefined, files: new Map() };

export function createStatusBranch(remote: Remote, cache: ObjectCache, committer: Committer): StatusBranch {
  /** What was last read or pushed, so that an unchanged branch costs only a listing. */
  let known = NOTHING;

  async function tip(): Promise<CommitId | undefined> {
    return (await remote.listRefs()).branches.get(STATUS_BRANCH);
  }

  function fetchObjects(commit: CommitId | undefined): FetchObjects {
    return async (objects: Objects): Promise<boolean> => {
      if (commit !== undefined && (await typeOf(objects, commit)) === undefined) await remote.fetch(objects, commit);
      return true;
    };
  }

  async function read(): Promise<StatusTip> {
    const commit = await tip();
    if (commit === undefined) return NOTHING;
    if (commit === known.commit) return known;
    const files = await cache.use(fetchObjects(commit), (objects) => readFiles(objects, commit));
    known = { commit, files: files ?? new Map() };
    return known;
  }

  async function append(parent: CommitId | undefined, commits: readonly StatusCommit[]): Promise<CommitId> {
    await cache.trim();
    let head: CommitId | undefined;
    try {
      await cache.use(fetchObjects(parent), async (objects) => {
        head = await writeCommits(objects, parent, commits, committer);
        if (head !== undefined) await remote.push(objects, STATUS_BRANCH, parent, head);
      });
    } catch (error) {
      // A lost race, a refusal and a lost reply all look alike. Where the branch is now tells them apart.
      const now = await tip().catch(() => parent);
      if (now === parent) throw error;
      if (now === undefined || now !== head)
        throw new Failure("Conflict", `${STATUS_BRANCH} of ${remote.url} has moved`);
    }
    if (head === undefined) throw new Error("a new branch needs at least one commit");
    const before = parent === undefined ? NOTHING : known;
    if (before.commit === parent) known = { commit: head, files: applied(before.files, commits) };
    return head;
  }

  return { read, append };
}

async function readFiles(objects: Objects, commit: CommitId): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const packs = packsOnly(objects);
  for (const { type, mode, path, oid } of await listCommit(objects, commit)) {
    if (type !== "blob" || mode === SYMLINK_MODE) continue;
    // What this process wrote itself is in no pack.
    const content = await readBlob(packs, oid).catch(() => readBlob(objects, oid));
    files.set(path, Buffer.from(content).toString());
  }
  return files;
}

function applied(before: StatusTip["files"], commits: readonly StatusCommit[]): Map<string, string> {
  const files = new Map(before);
  for (const [path, text] of commits.flatMap(({ changes }) => [...changes])) {
    if (text === null) files.delete(path);
    else files.set(path, text);
  }
  return files;
}

async function writeCommits(
  objects: Objects,
  parent: CommitId | undefined,
  commits: readonly StatusCommit[],
  committer: Committer,
): Promise<CommitId | undefined> {
  let head = parent;
  let tree = parent === undefined ? undefined : await rootTreeOf(objects, parent);
  for (const { message, at, changes } of commits) {
    tree = (await writeDirectory(objects, tree, changes)) ?? (await git.writeTree({ ...objects, tree: [] }));
    const object = await commitText(tree, head, { message, at }, committer);
    head = await git.writeObject({ ...objects, type: "commit", format: "content", object });
  }
  return head;
}

export async function commitText(
  tree: string,
  parent: CommitId | undefined,
  { message, at }: Pick<StatusCommit, "message" | "at">,
  { email = "repool@localhost", sign }: Committer,
): Promise<Buffer> {
  const who = `repool <${email}> ${Math.floor(at / 1000)} +0000`;
  const headers = `tree ${tree}\n${parent ? `parent ${parent}\n` : ""}author ${who}\ncommitter ${who}\n`;
  // Servers that check what they receive refuse a null byte.
  const body = `\n${message.replace(/[\0\r]/g, "").trim()}\n`;
  const signature = sign ? `gpgsig ${(await sign(headers + body)).trim().replaceAll("\n", "\n ")}\n` : "";
  return Buffer.from(headers + signature + body);
}

/** Rewrites only the directories on the way to a change. Undefined if nothing is left in this one. */
async function writeDirectory(
  objects: Objects,
  base: string | undefined,
  changes: Changes,
): Promise<string | undefined> {
  const existing = base === undefined ? [] : await readDirectory(objects, base);
  const entries = new Map<string, GitTreeEntry>(existing.map((entry) => [entry.path, entry]));
  const below = new Map<string, Map<string, string | null>>();
  for (const [path, text] of changes) {
    const [name = "", ...rest] = path.split("/");
    if (rest.length > 0) below.set(name, (below.get(name) ?? new Map()).set(rest.join("/"), text));
    else if (text === null) entries.delete(name);
    else {
      const oid = await git.writeBlob({ ...objects, blob: Buffer.from(text) });
      entries.set(name, { type: "blob", mode: "100644", path: name, oid });
    }
  }
  for (const [name, inner] of below) {
    const entry = entries.get(name);
    const oid = await writeDirectory(objects, entry?.type === "tree" ? entry.oid : undefined, inner);
    if (oid !== undefined) entries.set(name, { type: "tree", mode: "040000", path: name, oid });
    else if (entry?.type === "tree") entries.delete(name);
  }
  return entries.size === 0 ? undefined : git.writeTree({ ...objects, tree: [...entries.values()] });
}
