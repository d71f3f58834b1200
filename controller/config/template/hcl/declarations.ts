import type { FileContent } from "../../../api/config/files.ts";
import type { EngineName } from "../../../api/config/spec.generated.ts";
import type { Contract } from "../../../api/config/template.ts";
import { INVENTORY_VARIABLE } from "../../../api/names.ts";
import { Failure } from "../../../base/failure.ts";
import { isObject } from "../../../base/json.ts";
import { decodeText } from "../../../base/text.ts";
import { outlineHcl } from "./parse.ts";

type Declaration = { name: string; hasDefault: boolean };

export const CONFIGURATION_FILE = /^[^.].*\.(tf|tofu)(\.json)?$/;
export const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)(\.json)?$/;
export const VALUES_FILE = /^(terraform|.*\.auto)\.tfvars(\.json)?$/;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;

/**
 * The variables of a root module, given the files directly in it, by name. It scans them instead of asking the engine,
 * because a template must be judged before any of it is run.
 */
export function declaredVariables(files: readonly FileContent[], engine: EngineName): Contract["variables"] {
  const configuration = loadedBy(engine, files);
  if (configuration.length === 0) {
    throw new Failure("TemplateInvalid", "the module has only .tofu files, which Terraform does not read");
  }
  const wide = configuration.find(({ content }) => content.includes(0));
  if (wide) throw new Failure("TemplateInvalid", `${wide.path} has NUL bytes, as UTF-16 does; the engine needs UTF-8`);
  const valued = new Set(files.filter(({ path }) => VALUES_FILE.test(path)).flatMap(assignedNames));
  const declared = new Set<string>();
  for (const file of configuration) {
    for (const { name, hasDefault } of declarationsIn(file, "variable")) {
      // An override can give a variable a default, but cannot declare one.
      if (!OVERRIDE_FILE.test(file.path)) declared.add(name);
      if (hasDefault) valued.add(name);
    }
  }
  if (declared.has(INVENTORY_VARIABLE)) requireInventoryOutput(configuration);
  return [...declared].sort().map((name) => ({ name, required: !valued.has(name) }));
}

/** Only a root module may have such a block. */
export function hasImportBlock(files: readonly FileContent[], engine: EngineName): boolean {
  return loadedBy(engine, files).some((file) =>
    file.path.endsWith(".json")
      ? membersOf(parseJson(file)).some(([type]) => type === "import")
      : outlineHcl(file.path, textOf(file)).blocks.some(({ header: [type] }) => type === "import"),
  );
}

function requireInventoryOutput(configuration: readonly FileContent[]): void {
  const outputs = configuration.flatMap((file) => declarationsIn(file, "output"));
  if (outputs.some(({ name }) => name === INVENTORY_VARIABLE)) return;
  const message = `the module declares the variable "${INVENTORY_VARIABLE}", but no output of that name to list what it made`;
  throw new Failure("TemplateInvalid", message);
}

/** Terraform reads no `x.tofu`; OpenTofu reads it instead of `x.tf`. */
export function loadedBy(engine: EngineName, files: readonly FileContent[]): FileContent[] {
  const configuration = files.filter(({ path }) => CONFIGURATION_FILE.test(path));
  const tofu = new Set(configuration.map(({ path }) => path).filter((path) => /\.tofu(\.json)?$/.test(path)));
  return configuration.filter(({ path }) => {
    if (tofu.has(path)) return engine === "opentofu";
    return engine === "terraform" || !tofu.has(path.replace(/\.tf(?=(\.json)?$)/, ".tofu"));
  });
}

function declarationsIn(file: FileContent, block: "variable" | "output"): Declaration[] {
  if (file.path.endsWith(".json")) {
    return membersOf(parseJson(file))
      .filter(([type]) => type === block)
      .flatMap(([, variables]) => membersOf(variables))
      .map(([name, body]) => ({ name, hasDefault: membersOf(body).some(([key]) => key === "default") }));
  }
  return outlineHcl(file.path, textOf(file)).blocks.flatMap(({ header: [type, name], attributes }) =>
    type === block && name !== undefined ? [{ name, hasDefault: attributes.includes("default") }] : [],
  );
}

function assignedNames(file: FileContent): string[] {
  if (file.path.endsWith(".json")) return membersOf(parseJson(file)).map(([name]) => name);
  return outlineHcl(file.path, textOf(file)).attributes;
}

/** HCL's JSON may repeat a key, and JSON.parse would keep only the last: so each key is prefixed with its offset. */
export function parseJson(file: FileContent): unknown {
  const unique = (found: string, colon: string | undefined, at: number): string =>
    colon === undefined ? found : `"${at}:${found.slice(1)}`;
  try {
    return JSON.parse(textOf(file).replace(JSON_STRING, unique));
  } catch {
    throw new Failure("TemplateInvalid", `${file.path} is not valid JSON`);
  }
}

/** In HCL's JSON a list of objects means the same as one object with all their members. */
export function membersOf(value: unknown): [string, unknown][] {
  return [value]
    .flat()
    .filter(isObject)
    .flatMap((object) => Object.entries(object))
    .map(([key, member]) => [key.slice(key.indexOf(":") + 1), member]);
}

export function textOf({ content }: FileContent): string {
  return decodeText(content);
}
