import { mkdir, open, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { KeyRing } from "../../api/ports/backup.ts";
import type { Log, Redactor } from "../../api/ports/log.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { decodeText } from "../../base/text.ts";
import { generateKey, keysIn } from "./age.ts";

export type KeyPlaces = {
  /** From `--backup-key-file`. Its first key encrypts, and is stored nowhere else. */
  given?: KeyRing;
  /** Otherwise the first key of this Secret encrypts. */
  secret: KeyRing;
  /** Outside the cluster. */
  copy?: KeyRing;
  /** Only tried on a backup. */
  others?: readonly KeyRing[];
  log: Log;
  redactor: Redactor;
};

/** Unless it is `required`, a file that does not exist holds no key. */
export function keyFile(file: string, required = false): KeyRing {
  return {
    where: file,
    async read(): Promise<string[]> {
      const text = await readFile(file).then(decodeText, ({ code }: NodeJS.ErrnoException) => {
        if (!required && (code === "ENOENT" || code === "ENOTDIR")) return "";
        throw new Failure("BackupUnreadable", `the backup key file ${file} cannot be read (${code})`);
      });
      const keys = keysIn(text, file);
      if (required && keys.length === 0) throw new Failure("BackupUnreadable", `${file} holds no key`);
      return keys;
    },
    async add(key: string): Promise<void> {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      const handle = await open(file, "a", 0o600);
      try {
        await handle.appendFile(`${(await handle.stat()).size > 0 ? "\n" : ""}${key}\n`);
        await handle.sync();
      } finally {
        await handle.close();
      }
    },
  };
}

/** Finds, makes and copies the key of one cluster's backup. */
export class BackupKeys {
  readonly #places: KeyPlaces;
  #copied: string | undefined;

  constructor(places: KeyPlaces) {
    this.#places = places;
  }

  get searched(): string[] {
    return [...new Set(this.#rings().map(({ where }) => where))];
  }

  /** The first that passes. A place that cannot be read matters only if no other has it. */
  async find(passes: (key: string) => boolean): Promise<string | undefined> {
    const errors: unknown[] = [];
    for (const ring of this.#rings()) {
      const keys = await this.#read(ring).catch((error: unknown) => void errors.push(error));
      const key = keys?.find(passes);
      if (key) return key;
    }
    if (errors.length > 0) throw errors[0];
    return undefined;
  }

  /** The one that encrypts, if there is one yet. */
  async current(): Promise<string | undefined> {
    const { given, secret } = this.#places;
    const [key] = await this.#read(given ?? secret);
    if (key && !given && key !== this.#copied) await this.#copy(key);
    return key;
  }

  /** `earlier` is the key of the backup that exists. */
  async ensure(earlier?: string): Promise<string> {
    const present = await this.current();
    if (present) return present;
    const { secret, copy, log } = this.#places;
    const saved = earlier ?? (await copy?.read().catch(() => []))?.at(-1);
    await secret.add(saved ?? (await generateKey()));
    if (!saved && !copy) log.warn(`made a backup key in ${secret.where}. Save it once, outside the cluster`);
    // Another controller may have added one first.
    return this.ensure(earlier);
  }

  #rings(): KeyRing[] {
    const { given, secret, copy, others = [] } = this.#places;
    return [given, secret, copy, ...others].filter((ring) => ring !== undefined);
  }

  async #read(ring: KeyRing): Promise<string[]> {
    const keys = await ring.read();
    for (const key of keys) this.#places.redactor.add(key);
    return keys;
  }

  async #copy(key: string): Promise<void> {
    const { copy, secret, log } = this.#places;
    this.#copied = key;
    try {
      if (!copy || (await copy.read()).includes(key)) return;
      await copy.add(key);
      log.info(`kept a copy of the backup key in ${copy.where}`);
    } catch (error) {
      log.warn(`the backup key cannot be copied. Save ${secret.where} yourself`, { error: messageOf(error) });
    }
  }
}
