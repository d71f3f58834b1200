import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { parseTar } from "nanotar";

// A fresh machine may have neither unzip nor tar. This reads only archives whose checksum has been verified, and writes
// no path that an archive names.

/** The first file of a zip or a gzipped tar whose path matches. */
export function extract(archive: Buffer, member: RegExp): Buffer {
  const filter = ({ name }: { name: string }): boolean => member.test(name);
  const isZip = archive.toString("latin1", 0, 2) === "PK";
  // parseTar reads the whole ArrayBuffer behind a view, so it is given a copy.
  const content = isZip
    ? Object.values(unzipSync(archive, { filter }))[0]
    : parseTar(new Uint8Array(gunzipSync(archive)), { filter }).find(({ type }) => type === "file")?.data;
  if (!content) throw new Error("the archive does not hold the program");
  return Buffer.from(content.buffer, content.byteOffset, content.length);
}
