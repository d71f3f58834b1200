import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createInflate } from "node:zlib";

// Git streams a large file that a pack holds whole, but needs both versions in memory to apply a delta. A server that
// cannot filter sends such deltas, and git has no way to pass over them. So they are taken out of the pack first.

/** Offsets in the pack. `base` is set for a delta against the entry that starts there, which `[link, data)` names. */
type PackEntry = { start: number; link: number; data: number; end: number; base?: number };

const PACK_HEADER_BYTES = 12;
const COUNT_AT = 8;
const [OFS_DELTA, REF_DELTA] = [6, 7];
const OID_BYTES = 20;
/** A type and size, and then an offset or an id. A delta's two sizes fit in as much. */
const LONGEST_HEADER = 40;
const MORE = 0x80;

export async function countObjects(file: string): Promise<number> {
  const pack = await open(file);
  const header = await bytesAt(pack, 0, PACK_HEADER_BYTES).finally(() => pack.close());
  if (header.length < PACK_HEADER_BYTES) throw new Error("the pack was cut short");
  return header.readUInt32BE(COUNT_AT);
}

/**
 * Copies a pack without the deltas from or to an object of more than `maxBytes`, and those that build on them. Returns
 * the size of the smallest object that is lost, which is infinite if none is.
 */
export async function copyWithoutLargeDeltas(from: string, to: string, maxBytes: number): Promise<number> {
  const pack = await open(from);
  try {
    const header = await bytesAt(pack, 0, PACK_HEADER_BYTES);
    const kept = new Map<number, PackEntry>();
    let smallest = Number.POSITIVE_INFINITY;
    for (let left = header.readUInt32BE(COUNT_AT), start = PACK_HEADER_BYTES; left > 0; left--) {
      const { sizes, ...entry } = await entryAt(pack, from, start);
      const lacksBase = entry.base !== undefined && !kept.has(entry.base);
      if (sizes && (lacksBase || Math.max(...sizes) > maxBytes)) smallest = Math.min(smallest, sizes[1]);
      else kept.set(start, entry);
      start = entry.end;
    }
    header.writeUInt32BE(kept.size, COUNT_AT);
    await pipeline(withChecksum(packOfEntries(pack, header, kept.values())), createWriteStream(to, { mode: 0o600 }));
    return smallest;
  } finally {
    await pack.close();
  }
}

/** `sizes` are those of a delta's base and result. */
async function entryAt(
  pack: FileHandle,
  file: string,
  start: number,
): Promise<PackEntry & { sizes?: [number, number] }> {
  const header = await bytesAt(pack, start, LONGEST_HEADER);
  const type = (header.readUInt8(0) >> 4) & 7;
  const link = numberAt(header, 0).end;
  let [data, distance] = [link + (type === REF_DELTA ? OID_BYTES : 0), -1];
  for (let more = type === OFS_DELTA; more; data++) {
    distance = (distance + 1) * 128 + (header.readUInt8(data) & ~MORE);
    more = header.readUInt8(data) >= MORE;
  }
  // Nothing says where an entry ends, other than the end of its compressed data.
  const inflate = createInflate();
  const source = createReadStream(file, { start: start + data }).on("error", (error) => inflate.destroy(error));
  let head = Buffer.alloc(0);
  try {
    for await (const chunk of source.pipe(inflate))
      if (head.length < LONGEST_HEADER) head = Buffer.concat([head, chunk]);
  } finally {
    source.destroy();
  }
  const entry = { start, link: start + link, data: start + data, end: start + data + inflate.bytesWritten };
  if (type !== OFS_DELTA && type !== REF_DELTA) return entry;
  const base = numberAt(head, 0);
  const sizes: [number, number] = [base.value, numberAt(head, base.end).value];
  return { ...entry, sizes, ...(type === OFS_DELTA && { base: start - distance }) };
}

/** Seven bits a byte, lowest first. */
function numberAt(bytes: Buffer, start: number): { value: number; end: number } {
  for (let [value, at] = [0, start]; ; at++) {
    value += (bytes.readUInt8(at) & ~MORE) * 128 ** (at - start);
    if (bytes.readUInt8(at) < MORE) return { value, end: at + 1 };
  }
}

async function* packOfEntries(pack: FileHandle, header: Buffer, entries: Iterable<PackEntry>): AsyncGenerator<Buffer> {
  yield header;
  const moved = new Map<number, number>();
  let at = header.length;
  for (const { start, link, data, end, base } of entries) {
    moved.set(start, at);
    const own = await bytesAt(pack, start, (base === undefined ? data : link) - start);
    const head = base === undefined ? own : Buffer.concat([own, distanceBytes(at - (moved.get(base) as number))]);
    yield head;
    for (let next = data; next < end; next += 2 ** 16) yield await bytesAt(pack, next, Math.min(2 ** 16, end - next));
    at += head.length + end - data;
  }
}

/** Seven bits a byte, highest first, where each byte but the last counts one more than it says. */
function distanceBytes(distance: number): Buffer {
  const bytes = [distance % 128];
  for (let rest = Math.floor(distance / 128); rest > 0; rest = Math.floor(rest / 128))
    bytes.unshift(MORE | (--rest % 128));
  return Buffer.from(bytes);
}

async function* withChecksum(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const hash = createHash("sha1");
  for await (const chunk of chunks) {
    hash.update(chunk);
    yield chunk;
  }
  yield hash.digest();
}

async function bytesAt(pack: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await pack.read(Buffer.alloc(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}
