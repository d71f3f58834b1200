import { createHmac } from "node:crypto";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { createGzip, gunzip, gzip } from "node:zlib";
import type { Encrypter } from "age-encryption";
import { Failure } from "../../base/failure.ts";

const SECRET_KEY = /^AGE-SECRET-KEY-(PQ-)?1[0-9A-Z]{58}$/;
/** The library encrypts on the main thread, so it is given a little at a time. */
const PIECE_BYTES = 2 ** 20;

/** A settled controller never needs it. */
const library = (): Promise<typeof import("age-encryption")> => import("age-encryption");

/** The keys in a file as `age-keygen` writes it. */
export function keysIn(text: string, where: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  const wrong = lines.findIndex((line) => line !== "" && !line.startsWith("#") && !SECRET_KEY.test(line));
  if (wrong < 0) return lines.filter((line) => SECRET_KEY.test(line));
  const expected = "a secret key of age, which begins with AGE-SECRET-KEY-. age-keygen makes one";
  throw new Failure("BackupUnreadable", `line ${wrong + 1} of ${where} is not ${expected}`);
}

export async function generateKey(): Promise<string> {
  return (await library()).generateX25519Identity();
}

/** Anyone may know the public key, so only this shows who wrote something. */
export function authenticate(key: string, ...parts: string[]): string {
  return createHmac("sha256", key)
    .update(JSON.stringify(["repool backup", ...parts]))
    .digest("hex");
}

async function* piecesOf(bytes: Uint8Array): AsyncIterable<Uint8Array> {
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    if (at > 0) await new Promise(setImmediate);
    yield bytes.subarray(at, at + PIECE_BYTES);
  }
}

async function bytesOf(stream: ReadableStream<Uint8Array>): Promise<Buffer> {
  return Buffer.from(await new Response(stream).arrayBuffer());
}

async function encrypterOf(key: string): Promise<Encrypter> {
  const age = await library();
  const encrypter = new age.Encrypter();
  // The library's own error quotes the key.
  const recipient = await age.identityToRecipient(key).catch(() => {
    throw new Failure("BackupUnreadable", "the backup key fails its checksum. Copy it again");
  });
  encrypter.addRecipient(recipient);
  return encrypter;
}

/** Compresses and encrypts, holding only a little at a time. */
export async function encryptStream(key: string, plain: AsyncIterable<Uint8Array>): Promise<AsyncIterable<Uint8Array>> {
  // An error on either side ends the last stream with it.
  const packed = pipeline(plain, createGzip(), () => undefined);
  return (await encrypterOf(key)).encrypt(ReadableStream.from(packed));
}

/** Gives the function that compresses and encrypts. */
export async function encrypterFor(key: string): Promise<(plain: Uint8Array) => Promise<Buffer>> {
  const encrypter = await encrypterOf(key);
  return async (plain) => bytesOf(await encrypter.encrypt(ReadableStream.from(piecesOf(await promisify(gzip)(plain)))));
}

export async function decrypt(key: string, sealed: Uint8Array): Promise<Buffer> {
  const decrypter = new (await library()).Decrypter();
  decrypter.addIdentity(key);
  return promisify(gunzip)(await bytesOf(await decrypter.decrypt(ReadableStream.from(piecesOf(sealed)))));
}
