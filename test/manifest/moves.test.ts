import { expect, test } from "vitest";
import { CLUSTER, pool, read } from "./samples.ts";

const moved = (name: string, from: string) => pool({ name, more: `movedFrom: ${from}` });
const stack = (name: string, more = "") =>
  `apiVersion: repool.dev/v1alpha1\nkind: SharedStack\nmetadata: { name: ${name} }\nspec: { cluster: prod, template: {}, ${more} }\n`;

test("a source defaults to the manifest's own name and Cluster, and is of its own kind", async () => {
  const { pools, problems } = await read({
    "a.yaml": moved("a", "{ name: web }"),
    "b.yaml": moved("b", "{ cluster: old }"),
    "c.yaml": stack("c", "movedFrom: { name: a }"),
  });
  expect(problems).toEqual([]);
  expect(pools.map(({ movedFrom }) => movedFrom)).toEqual([
    { cluster: "prod", name: "web" },
    { cluster: "old", name: "b" },
    { cluster: "prod", name: "stack.a" },
  ]);
});

test.each([
  [
    "itself",
    { "a.yaml": moved("a", "{ name: a }") },
    ["a.yaml:9:3: spec.movedFrom must give a name or a cluster other"],
  ],
  ["nothing", { "a.yaml": moved("a", "{}") }, ["spec.movedFrom must give a name or a cluster other"]],
  [
    "a name that is still used",
    { "a.yaml": moved("a", "{ name: web }"), "web.yaml": pool() },
    ['names "prod/web", which is still defined at web.yaml:1', '"prod/web" has moved, as a.yaml:9 says'],
  ],
  [
    "each other",
    { "a.yaml": moved("a", "{ name: b }"), "b.yaml": moved("b", "{ name: a }") },
    ["swap names through a third one", "swap names through a third one"],
  ],
  [
    "one source twice",
    { "a.yaml": moved("a", "{ name: web }"), "b.yaml": moved("b", "{ name: web }") },
    ["and so does b.yaml:9; only one can have its machines", "and so does a.yaml:9"],
  ],
  [
    "another Kubernetes cluster",
    {
      "cluster.yaml": `${CLUSTER}spec: { uid: 11111111-1111-1111-1111-111111111111 }`,
      "old.yaml": `${CLUSTER.replace("prod", "old")}spec: { uid: 22222222-2222-2222-2222-222222222222 }`,
      "a.yaml": moved("a", "{ cluster: old }"),
    },
    ["Machines cannot move to another Kubernetes cluster"],
  ],
])("naming %s is refused, and every pool in it is invalid", async (_, files, expected) => {
  const { problems, pools } = await read(files);
  expect(problems).toEqual(expected.map((words) => expect.stringContaining(words)));
  expect(pools.map(({ kind }) => kind)).toEqual(expected.map(() => "invalid"));
});

test.each([
  ["a misspelt field", pool({ name: "a", more: "movedFrom: { name: web }\ncuont: 1" })],
  ["a bare name", moved("a", "web")],
])("a manifest with %s still says which pool it was", async (_, text) => {
  expect((await read(text)).pools).toMatchObject([{ kind: "invalid", movedFrom: { cluster: "prod", name: "web" } }]);
});
