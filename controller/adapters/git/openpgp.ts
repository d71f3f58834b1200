import { createMessage, enums, type Key, readKeys, readPrivateKey, readSignature, sign, verify } from "openpgp";
import type { SignatureResult } from "../../api/ports/git.ts";
import { messageOf } from "../../base/failure.ts";
import { oneLine, printable, shortened } from "../../base/text.ts";

// Loaded only where there is an OpenPGP key or signature. It asks no key server and uses no keyring.

/** `problem` says why it can sign nothing now: "has expired". */
export type OpenPgpSigner = { name: string; problem: string | undefined };

type KeyId = ReturnType<Key["getKeyID"]>;

/** Extending a key's life replaces its self-signature, which is then newer than the commits that the key has signed. */
const CONFIG = { allowInsecureVerificationWithReformattedKeys: true };
const MISMATCH = "its signature does not match its content";
const CARRIAGE_RETURN = 0x0d;

const refused = (why: string): SignatureResult => ({ kind: "refused", why });
const fingerprintOf = (key: Key): string => key.getFingerprint().toUpperCase();

/** Copies of one key are joined, as an import joins them, so that an older copy cannot hide a revocation. */
export async function readPublicKeys(blocks: readonly string[]): Promise<Key[]> {
  const keys = new Map<string, Key>();
  for (const armoredKeys of blocks) {
    for (const key of await readKeys({ armoredKeys })) {
      if (key.isPrivate()) throw new Error("it holds a private key");
      keys.set(fingerprintOf(key), (await keys.get(fingerprintOf(key))?.update(key)) ?? key);
    }
  }
  return [...keys.values()];
}

/** Why the key cannot sign now. With an ID, only that subkey or primary key is judged. */
async function problemOf(key: Key, id?: KeyId): Promise<string | undefined> {
  try {
    await key.getSigningKey(id);
    return undefined;
  } catch (error) {
    // The library's errors have no codes. These only choose the words.
    const cause = messageOf(error);
    if (/revoked/.test(cause)) return "is revoked";
    return /expired/.test(cause) ? "has expired" : `cannot sign (${cause})`;
  }
}

export function describeKeys(keys: readonly Key[]): Promise<OpenPgpSigner[]> {
  return Promise.all(
    keys.map(async (key) => {
      const [user = ""] = key.getUserIDs();
      return {
        name: `${fingerprintOf(key)} ${shortened(printable(oneLine(user)), 100)}`,
        problem: await problemOf(key),
      };
    }),
  );
}

/** The key is judged as of now, since the date of a signature is its maker's to choose. */
export async function verifyOpenPgp(
  keys: readonly Key[],
  payload: Uint8Array,
  armored: string,
): Promise<SignatureResult> {
  const signature = await readSignature({ armoredSignature: armored }).catch(() => undefined);
  const [packet, another] = signature?.packets ?? [];
  if (!signature || !packet) return refused("its OpenPGP signature cannot be read");
  if (another) return refused("it has several signatures, which git refuses too");
  // A signature of text would also fit the same commit with other line endings, which git reads differently.
  const isText = packet.signatureType === enums.signature.text && !payload.includes(CARRIAGE_RETURN);
  if (!isText && packet.signatureType !== enums.signature.binary) return refused(MISMATCH);

  const id = packet.issuerKeyID;
  const key = keys.find((each) => each.getKeys(id).length > 0);
  const signedBy = `it is signed by the OpenPGP key ${key ? fingerprintOf(key) : id.toHex().toUpperCase()}`;
  if (!key) return refused(`${signedBy}, which is not among the allowed signers`);
  const problem = await problemOf(key, id);
  const through = key.getKeyID().equals(id) ? "" : ` with its subkey ${id.toHex().toUpperCase()}`;
  if (problem) return refused(`${signedBy}${through}, which ${problem}`);
  try {
    // The signer's clock may be ahead of ours.
    const date = new Date(Math.max(Date.now(), packet.created?.getTime() ?? 0));
    const message = await createMessage({ binary: payload });
    await verify({
      message,
      signature,
      verificationKeys: key,
      expectSigned: true,
      format: "binary",
      date,
      config: CONFIG,
    });
    return { kind: "signed", signer: key.getUserIDs()[0] ?? fingerprintOf(key) };
  } catch (error) {
    const cause = messageOf(error);
    return refused(
      /did not match|verification failed/.test(cause) ? MISMATCH : `its signature is not valid (${cause})`,
    );
  }
}

export async function signOpenPgp(armoredKey: string, payload: string): Promise<string> {
  const signingKeys = await readPrivateKey({ armoredKey });
  return sign({ message: await createMessage({ binary: Buffer.from(payload) }), signingKeys, detached: true });
}
