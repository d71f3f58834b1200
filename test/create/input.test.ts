import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { readSecretsFile } from "../../controller/cli/create/secrets-file.ts";
import { desiredForCreation } from "../../controller/controllers/create/subjects.ts";

const directory = mkdtempSync(join(tmpdir(), "repool-create-"));
afterAll(() => rmSync(directory, { recursive: true }));

function read(text: string) {
  writeFileSync(join(directory, "secrets.yaml"), text);
  return readSecretsFile(join(directory, "secrets.yaml"));
}

const SECRET = "kind: Secret\nmetadata:\n  name: cloud\n  creationTimestamp: null\nstringData:\n  token: 0123e4\n";

test.each([
  ["as kubectl writes it", SECRET],
  ["from Windows", `\uFEFF${SECRET.replaceAll("\n", "\r\n")}`],
  ["between empty documents", `---\n# none\n---\n${SECRET}---\n`],
])("a file of Secrets %s keeps its values as they were typed", async (_, text) => {
  expect(await read(text)).toEqual([{ name: "cloud", stringData: { token: "0123e4" } }]);
});

test.each([
  ["", "holds no Secret"],
  [`${SECRET}  other: "hunter2`, "is not valid YAML (line 7"],
  [`${SECRET}  other: *hunter2`, "Quote text that starts with *"],
  [`${SECRET}  other: { hunter2: b }`, "not text"],
  ["kind: ConfigMap\nmetadata: { name: hunter2 }", "must hold only Secrets"],
  ["hunter2", "must hold only Secrets"],
  ["kind: Secret\nmetadata:\nstringData: { a: hunter2 }", "must hold only Secrets"],
  ["kind: Secret\nmetadata: { name: a, namespace: default }", "a namespace other than repool-system"],
])("a bad file of Secrets is refused, and not quoted: %j", async (text, cause) => {
  const { message } = await read(text).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("hunter2");
});

const valid = (name: string, spec: object, cluster = "prod") => ({ kind: "valid", name, cluster, spec });
const CONTROL = valid("control", { role: "ControlPlane", uses: ["network"] });
const POOLS = [
  CONTROL,
  valid("web", { role: "Worker", uses: ["dns"] }),
  valid("stack.network", {}),
  valid("stack.dns", {}),
  valid("stack.network", {}, "staging"),
];

function subjects({ spec = {}, pools = POOLS as object[], name = "prod" }) {
  const desired = { source: { commit: "abc" }, clusters: [valid("prod", spec)], pools, unattributed: [] };
  return desiredForCreation(desired as never, name, "create").pools;
}

test("only the control-plane pool and its own stacks are built", () => {
  expect(subjects({})).toEqual([POOLS[0], POOLS[2]]);
});

test.each([
  [{ name: "prd" }, 'has no Cluster "prd"'],
  [{ spec: { uid: "1" } }, "has existed"],
  [{ pools: POOLS.slice(1) }, "no NodePool with role: ControlPlane"],
  [{ pools: [{ ...CONTROL, spec: { ...CONTROL.spec, replaces: {} } }] }, "take over a control plane that exists"],
  [
    { pools: [{ kind: "invalid", cluster: "prod", problems: [{ file: "a", line: 1, column: 2, message: "bad" }] }] },
    "a:1:2: bad",
  ],
])("nothing is created for %j", (config, cause) => {
  expect(() => subjects(config)).toThrow(cause);
});
