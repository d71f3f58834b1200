import { createSignatures, listSigners } from "../../adapters/git/signatures.ts";
import type { CommitId } from "../../api/config/template.ts";
import type { Repository } from "../../api/ports/git.ts";
import { counted } from "../../base/words.ts";
import type { Host } from "../wiring/host.ts";
import type { CheckOutput } from "./diagnosis.ts";

export async function checkSigners(file: string): Promise<CheckOutput> {
  const { sshKeys, openPgp } = await listSigners(file);
  const unusable = openPgp.flatMap(({ name, problem }) => (problem ? `${name} ${problem}` : []));
  const message = [`${counted(sshKeys, "SSH key")} and ${counted(openPgp.length, "OpenPGP key")}`, ...unusable].join(
    "\n",
  );
  if (sshKeys + openPgp.length === unusable.length)
    return { result: "failed", message: `${message}\nNo commit can pass` };
  return unusable.length > 0 ? { result: "warning", message } : message;
}

/** Only a warning, since the tip may be trusted already, or be a forge's merge of a signed head. */
export async function checkSignature(
  config: Repository,
  tip: CommitId,
  file: string,
  host: Host,
): Promise<CheckOutput> {
  const { signed } = await config.readCommit(tip);
  const result = signed && (await createSignatures(file, host.environment).verify(signed.payload, signed.signature));
  if (result?.kind === "signed") return `${tip.slice(0, 7)} is signed by ${result.signer}`;
  return {
    result: "warning",
    message: `${tip.slice(0, 7)} has no allowed signature: ${result?.why ?? "it is not signed"}`,
  };
}
