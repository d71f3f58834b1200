import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { resolveValues } from "../../controller/cli/bootstrap/chart.ts";
import { GoTemplates } from "../../controller/cli/bootstrap/go-template.ts";
import { TEMPLATES, unwantedObjects, wantedObjects } from "../../controller/cli/bootstrap/objects.ts";
import { EVERYTHING } from "./values.ts";

const valuesOf = (layer) => resolveValues([{ repo: "r" }, layer]).values;

test("bootstrap renders every template of the chart", () => {
  const files = readdirSync(new URL("../../examples/helm/repool/templates", import.meta.url));
  expect(files.sort()).toEqual([...TEMPLATES, "NOTES.txt"].sort());
});

test.each(Object.keys(valuesOf({})))("the value %s changes the objects", (name) => {
  expect(wantedObjects(valuesOf({ [name]: name === "jobs" ? false : EVERYTHING[name] }))).not.toEqual(
    wantedObjects(valuesOf({})),
  );
});

test("text that looks like YAML or a template reaches the pod as it is", () => {
  const env = { A: "{{ .Values.repo }}", B: 'a, "b": {c}\n---\n', C: "no", D: "010" };
  const volume = { name: "on", hostPath: { path: "a\n  b\n\n" } };
  const { spec } = wantedObjects(valuesOf({ env, volumes: [volume] })).at(-1).spec.template;
  expect(spec.containers[0].env.slice(2, 6)).toEqual(Object.entries(env).map(([name, value]) => ({ name, value })));
  expect(spec.volumes.at(-1)).toEqual(volume);
});

test("the roles that the values turn off are removed, with their bindings", () => {
  expect(unwantedObjects(valuesOf(EVERYTHING))).toEqual([]);
  expect(
    unwantedObjects(valuesOf({ joinTokens: true, controlPlane: true })).map(({ kind, metadata }) => [
      kind,
      metadata.name,
    ]),
  ).toEqual([
    ["ClusterRole", "repool-metrics-auth"],
    ["ClusterRoleBinding", "repool-metrics-auth"],
  ]);
  expect(unwantedObjects(valuesOf({ ...EVERYTHING, jobs: false })).map(({ metadata }) => metadata.name)).toEqual([
    "repool-jobs",
    "repool-jobs",
  ]);
});

test.each([
  ["{{ upper . }}", "uses upper"],
  ["{{ if 0 }}a{{ else }}b{{ end }}", "uses else"],
  ["{{ if 0 }}{{ upper . }}{{ end }}", "uses upper"],
  ["{{ if . }}", "do not match"],
])("%s is refused, and not rendered wrongly", (text, message) => {
  expect(() => new GoTemplates({}).render(text, "a")).toThrow(message);
});
