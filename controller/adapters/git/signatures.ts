import type { Key } from "openpgp";
import type { SignatureResult, Signatures } from "../../api/ports/git.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { type Completed, type Environment, runProcess } from "../os/process.ts";
import type { OpenPgpSigner } from "./openpgp.ts";
import { type PrivateFiles, readKey, readSetting, withPrivateFiles } from "./transport/private-files.ts";
import { quoteOutput } from "./transport/transport.ts";

/** Makes the signature of a commit's payload. */
export type Sign = (payload: string) => Promise<string>;

const TIMEOUT_MS = 30_000;
const SSH_SIGNATURE = "-----BEGIN SSH SIGNATURE-----";
const OPENPGP_SIGNATURE = "-----BEGIN PGP SIGNATURE-----";
const COMMENT = /(?<=^|\n)[ \t]*#[^\n]*/g;
/** One with no end takes the rest of the file, and is then refused as unreadable. */
const OPENPGP_BLOCK = /-----BEGIN PGP .*?(?:-----END PGP [A-Z ]+-----|$)/gs;
/** Keeps a signature that was made for anything else from passing for a commit's. */
const NAMESPACE = ["-n", "git"];

/** The arguments may name the files. */
async function keygen(
  env: Environment,
  files: PrivateFiles,
  args: string[],
  input?: Uint8Array | string,
): Promise<Completed<string>> {
  // With no way to ask for a passphrase, a locked key fails at once.
  const quiet = {
    PATH: env.PATH,
    SSH_AUTH_SOCK: env.SSH_AUTH_SOCK,
    SSH_ASKPASS_REQUIRE: "force",
    SSH_ASKPASS: "false",
  };
  return withPrivateFiles(files, (cwd) =>
    runProcess({ program: "ssh-keygen", args: ["-Y", ...args], env: quiet, cwd, input, timeoutMs: TIMEOUT_MS }),
  ).catch((error: unknown) => {
    throw new Failure("GitUnavailable", `cannot make or check a signature: ${messageOf(error)}`);
  });
}

/** The file holds lines for ssh-keygen, and blocks as `gpg --armor --export` prints them, in any order. */
async function readAllowed(file: string): Promise<{ ssh: string; openPgp: string[] }> {
  const text = (await readSetting("allowed signers", file)).replace(COMMENT, "");
  return { ssh: text.replace(OPENPGP_BLOCK, ""), openPgp: text.match(OPENPGP_BLOCK) ?? [] };
}

async function readOpenPgpKeys(file: string, blocks: readonly string[]): Promise<Key[]> {
  const { readPublicKeys } = await import("./openpgp.ts");
  return readPublicKeys(blocks).catch((error: unknown) => {
    const remedy = 'Give each key as "gpg --armor --export" prints it';
    const message = `an OpenPGP block of the allowed signers file ${file} cannot be used: ${messageOf(error)}. ${remedy}`;
    throw new Failure("GitUnavailable", message);
  });
}

/** How many SSH keys the file lists, and its OpenPGP keys. Throws if one of those cannot be read. */
export async function listSigners(file: string): Promise<{ sshKeys: number; openPgp: OpenPgpSigner[] }> {
  const { ssh, openPgp } = await readAllowed(file);
  const sshKeys = ssh.split("\n").filter((line) => /\S\s+AAAA/.test(line)).length;
  if (openPgp.length === 0) return { sshKeys, openPgp: [] };
  const { describeKeys } = await import("./openpgp.ts");
  return { sshKeys, openPgp: await describeKeys(await readOpenPgpKeys(file, openPgp)) };
}

async function verifySsh(env: Environment, files: PrivateFiles, payload: Uint8Array): Promise<SignatureResult> {
  const against = ["-s", "signature", "-f", "allowed"];
  const found = await keygen(env, files, ["find-principals", ...against]);
  for (const signer of found.code === 0 ? found.stdout.split("\n").filter(Boolean) : []) {
    const { code } = await keygen(env, files, ["verify", ...NAMESPACE, ...against, "-I", signer], payload);
    if (code === 0) return { kind: "signed", signer };
  }
  const { code, stdout } = await keygen(env, files, ["check-novalidate", ...NAMESPACE, "-s", "signature"], payload);
  if (code !== 0) return { kind: "refused", why: "its signature does not match its content" };
  const key = /SHA256:\S+/.exec(stdout)?.[0];
  return { kind: "refused", why: `it is signed by the key ${key}, which is not among the allowed signers` };
}

/** The file is read for each commit, and keys are judged as of now: a commit's date is the signer's to choose. */
export function createSignatures(allowedSignersFile: string, env: Environment): Signatures {
  return {
    async verify(payload: Uint8Array, signature: string): Promise<SignatureResult> {
      const { ssh, openPgp } = await readAllowed(allowedSignersFile);
      if (signature.startsWith(SSH_SIGNATURE)) return verifySsh(env, { signature, allowed: ssh }, payload);
      if (!signature.startsWith(OPENPGP_SIGNATURE)) {
        return { kind: "refused", why: "its signature is neither SSH nor OpenPGP, the only kinds that are checked" };
      }
      const { verifyOpenPgp } = await import("./openpgp.ts");
      return verifyOpenPgp(await readOpenPgpKeys(allowedSignersFile, openPgp), payload, signature);
    },
  };
}

export function createSigner(keyFile: string, env: Environment): Sign {
  const refuse = (why: string): never => {
    throw new Failure("GitUnavailable", `cannot sign with ${keyFile}: ${why}`);
  };
  return async (payload: string): Promise<string> => {
    const key = await readKey(keyFile);
    if (key.startsWith("-----BEGIN PGP ")) {
      const { signOpenPgp } = await import("./openpgp.ts");
      return signOpenPgp(key, payload).catch((error: unknown) => refuse(messageOf(error)));
    }
    const { code, stdout, stderr } = await keygen(env, { key }, ["sign", ...NAMESPACE, "-f", "key"], payload);
    return code === 0 ? stdout : refuse(quoteOutput(stderr));
  };
}
