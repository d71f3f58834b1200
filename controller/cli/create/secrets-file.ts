import { readFile } from "node:fs/promises";
import { parseAllDocuments } from "yaml";
import type { SecretContent } from "../../adapters/kubernetes/actions/new-cluster.ts";
import { NAMESPACE } from "../../api/names.ts";
import { Failure } from "../../base/failure.ts";
import { decodeText, HAS_NUL } from "../../base/text.ts";

type Manifest = Omit<SecretContent, "name"> & { kind?: unknown; metadata?: { name?: unknown; namespace?: unknown } };

/** No message quotes the file, as the parser's and the API server's would. */
export async function readSecretsFile(file: string): Promise<SecretContent[]> {
  const refusal = (what: string): Failure => new Failure("CredentialUnavailable", `${file} ${what}`);
  const text = await readFile(file).then(decodeText, ({ code }: NodeJS.ErrnoException) => {
    throw refusal(`cannot be read (${code})`);
  });
  if (text.includes("\0")) throw refusal(HAS_NUL);
  // Every value stays text, so that a key such as 0123 or 1e10 reaches the cloud as it was typed.
  const secrets = parseAllDocuments(text, { schema: "failsafe", logLevel: "error" }).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw refusal(`is not valid YAML (line ${error.linePos?.[0].line ?? 1}: ${error.code})`);
    let manifest: Manifest | null;
    try {
      manifest = document.toJS();
    } catch {
      throw refusal("has an alias that cannot be resolved. Quote text that starts with *");
    }
    if (!manifest) return [];
    const { kind, metadata: { name, namespace = NAMESPACE } = {}, type, data, stringData } = manifest;
    if (kind !== "Secret" || typeof name !== "string" || !/^[a-z\d][a-z\d.-]*$/.test(name))
      throw refusal("must hold only Secrets, each with a name of lower-case letters, digits, dots and dashes");
    if (namespace !== NAMESPACE) throw refusal(`has the Secret ${name} in a namespace other than ${NAMESPACE}`);
    if (![data, stringData].every((map = {}) => Object.values(map).every((value) => typeof value === "string")))
      throw refusal(`has a value in the Secret ${name} that is not text. Quote it`);
    return { name, type, data, stringData };
  });
  if (secrets.length === 0) throw refusal("holds no Secret");
  return secrets;
}
