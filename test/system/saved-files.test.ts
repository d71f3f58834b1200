import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generateKey } from "../../controller/adapters/backup/age.ts";
import { keyFile } from "../../controller/adapters/backup/keys.ts";
import { readSetting } from "../../controller/adapters/git/transport/private-files.ts";
import { createGrants } from "../../controller/adapters/os/grants.ts";
import { readSecretsFile } from "../../controller/cli/create/secrets-file.ts";
import { readValuesFile } from "../../controller/cli/values-file.ts";
import { declaredVariables } from "../../controller/config/template/hcl/declarations.ts";
import { parseSettings } from "../../controller/config/template/settings.ts";
import { scratchDirectory } from "../support/git.ts";

const SECRET = "kind: Secret\nmetadata: { name: a }\nstringData: { city: Zürich }\n";
const utf16 = (text) => Buffer.from(text, "utf16le");

function saved(bytes: Buffer): string {
  const file = join(scratchDirectory(), "file");
  writeFileSync(file, bytes);
  return file;
}

test.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a mark", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16LE, as PowerShell's > writes it", (text) => utf16(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16BE", (text) => utf16(`\uFEFF${text}`).swap16()],
])("every kind of file may be %s", async (_, encode) => {
  const [key, token] = [await generateKey(), saved(encode("töken\n"))];
  const grants = createGrants({ environment: {}, variables: [], paths: [token], withheld: [] });
  expect(await readValuesFile(saved(encode("city: Zürich\n")), "1.2")).toEqual({ values: { city: "Zürich" } });
  expect(await readSecretsFile(saved(encode(SECRET)))).toMatchObject([{ stringData: { city: "Zürich" } }]);
  expect(await keyFile(saved(encode(`# mine\n${key}\n`))).read()).toEqual([key]);
  expect(await readSetting("token", token)).toMatch(/^töken\r?\n$/);
  expect(await grants.readFile(token)).toBe("töken");
  expect(parseSettings(encode("include: [für]\n")).include).toEqual(["für"]);
});

test("YAML in UTF-16 with no mark is refused, with the cause", async () => {
  const cause = "UTF-16 without a byte order mark";
  expect(await readValuesFile(saved(utf16("a: b\n")), "1.2")).toEqual({ problem: expect.stringContaining(cause) });
  await expect(readSecretsFile(saved(utf16(SECRET)))).rejects.toThrow(cause);
  expect(() => parseSettings(utf16("unit: machine\n"))).toThrow(cause);
});

test("a template's configuration in UTF-16 is refused before the engine would refuse it", () => {
  const files = [{ path: "main.tf", executable: false, content: utf16('\uFEFFvariable "image" {}') }];
  expect(() => declaredVariables(files, "opentofu")).toThrow("main.tf has NUL bytes, as UTF-16 does");
});
