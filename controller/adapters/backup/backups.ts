import pLimit from "p-limit";
import type { CommitId } from "../../api/config/template.ts";
import {
  type Backup,
  type BackupContent,
  type BackupDraft,
  type BackupEntry,
  type BackupHeader,
  type Backups,
  UnreadableBackup,
} from "../../api/ports/backup.ts";
import { groupBy } from "../../base/collections.ts";
import { Failure } from "../../base/failure.ts";
import type { LooseCommits } from "../git/loose-commits.ts";
import { type GitObject, gitObject, treeObject } from "../git/packs.ts";
import { authenticate, decrypt, encrypterFor } from "./age.ts";
import { createContentDecoder, encodeContent } from "./content.ts";
import { saveEtcdSnapshot } from "./etcd-snapshot.ts";
import { BACKUP_FORMAT, headerIn, messageFor } from "./header.ts";
import type { BackupKeys } from "./keys.ts";

/** `tag` stands for its version. That and its size are in its name, so that nothing is decrypted to see what has changed. */
type StoredFile = { tag: string; size: number; oid: string };
type StoredFiles = ReadonlyMap<string, StoredFile>;

const MIB = 2 ** 20;
/** A fetch may bring 512 MiB. */
const MAX_BYTES = 400 * MIB;
const READS_AT_ONCE = 4;
const FILE_NAME = /^(.*)\.([\da-f]{16})-(\d+)\.json\.gz\.age$/;

/** The root comes last. */
function treesOf(files: StoredFiles): GitObject[] {
  const directories = [...groupBy(files, ([path]) => path.split("/")[0])].map(([directory, inside]) => {
    const entries = inside.map(
      ([path, { tag, size, oid }]) => [`${path.slice(directory.length + 1)}.${tag}-${size}.json.gz.age`, oid] as const,
    );
    return { directory, tree: treeObject("blob", entries) };
  });
  const root = treeObject(
    "tree",
    directories.map(({ directory, tree }) => [directory, tree.oid]),
  );
  return [...directories.map(({ tree }) => tree), root];
}

function refuseIfTooLarge(files: StoredFiles): void {
  const bytes = [...files.values()].reduce((total, { size }) => total + size, 0);
  if (bytes <= MAX_BYTES) return;
  const size = `${Math.ceil(bytes / MIB)} MiB, over the limit of ${MAX_BYTES / MIB} MiB`;
  throw new Failure("StoreUnreadable", `the backup would be ${size}. Keep large states in a backend of spec.state`);
}

/** Each backup is one commit with no parent, and each of its files is compressed and then encrypted with age. */
export function createBackups(commits: LooseCommits, keys: BackupKeys): Backups {
  const insides = new WeakMap<Backup, { key: string; files: StoredFiles }>();
  const decode = createContentDecoder();

  function backupOf(commit: CommitId, header: BackupHeader, key: string, files: StoredFiles): Backup {
    const readBlob = commits.blobReader(commit);
    async function read(path: string): Promise<BackupContent> {
      const file = files.get(path);
      return file ? decode(path, await decrypt(key, await readBlob(file.oid))) : {};
    }
    const backup = { ...header, commit, paths: [...files.keys()], read };
    insides.set(backup, { key, files });
    return backup;
  }

  async function open(ref: string, commit: CommitId): Promise<Backup> {
    const { tree, message } = await commits.read(commit);
    const { format, sequence, takenAt = 0, restoredFrom, isBy } = headerIn(message, ref, tree);
    const refuse = (why: string): never => {
      throw new UnreadableBackup(`the backup ${ref} in ${commits.url} ${why}`, sequence);
    };
    const key = await keys.find(isBy).catch((error: unknown) => {
      if (error instanceof Failure && error.code === "BackupUnreadable") refuse(`cannot be opened: ${error.message}`);
      throw error;
    });
    if (!key || sequence === undefined) {
      return refuse(
        `was not made with a key in ${keys.searched.join(" or ")}, so it is neither restored nor overwritten. ` +
          "Give its key with --backup-key-file, or put it in that Secret. If the key is lost or someone else wrote " +
          `the ref, remove it with: git push ${commits.url} :${ref}`,
      );
    }
    if (format !== BACKUP_FORMAT)
      refuse(`has format ${format}, and this release reads format ${BACKUP_FORMAT}; run a newer repool`);
    const files = (await commits.list(commit)).map(({ path: name, oid }): [string, StoredFile] => {
      const [, path = name, tag = "", size] = FILE_NAME.exec(name) ?? [];
      return [path, { tag, size: Number(size), oid }];
    });
    return backupOf(commit, { sequence, takenAt, restoredFrom }, key, new Map(files));
  }

  async function draft(
    ref: string,
    base: Backup | undefined,
    header: BackupHeader,
    entries: readonly BackupEntry[],
  ): Promise<BackupDraft> {
    const before = base && insides.get(base);
    const key = await keys.ensure(before?.key);
    const encrypt = await encrypterFor(key);
    const files = new Map<string, StoredFile>();
    const blobs: GitObject[] = [];

    async function add({ path, version, read }: BackupEntry): Promise<void> {
      const tag = authenticate(key, path, version).slice(0, 16);
      const kept = before?.files.get(path);
      let content = kept?.tag === tag ? undefined : await read();
      // A file that stays is encrypted again if the key has changed.
      if (!content && kept && before?.key !== key) content = await base?.read(path);
      const blob = content && gitObject("blob", await encrypt(encodeContent(content)));
      if (blob) blobs.push(blob);
      const file = blob ? { tag, size: blob.content.length, oid: blob.oid } : kept;
      if (file) files.set(path, file);
    }
    const inTurn = pLimit(READS_AT_ONCE);
    await Promise.all(entries.map((entry) => inTurn(() => add(entry)))).finally(inTurn.clearQueue);
    refuseIfTooLarge(files);

    const trees = treesOf(files);
    const tree = (trees.at(-1) as GitObject).oid;
    const known = new Set(before ? treesOf(before.files).map(({ oid }) => oid) : []);
    const commit = await commits.make(tree, messageFor(key, ref, tree, header), header.takenAt);
    return {
      commit: commit.oid,
      async push(): Promise<Backup> {
        const objects = [commit, ...trees.filter(({ oid }) => !known.has(oid)), ...blobs];
        await commits.swap(ref, base?.commit, commit.oid, objects);
        return backupOf(commit.oid, header, key, files);
      },
    };
  }

  async function keyId(): Promise<string | undefined> {
    const key = await keys.current();
    return key && authenticate(key, "id");
  }

  const saveEtcd: Backups["saveEtcd"] = async (...what) => saveEtcdSnapshot(commits, await keys.ensure(), ...what);

  return { tip: commits.tip, open, draft, keyId, saveEtcd };
}
