import { expect, test } from "vitest";
import { fleet, Stage } from "./stage.ts";

test("a rename that is held at the upgrade is a problem, and creates nothing", async () => {
  const stage = new Stage();
  await stage.merge(fleet({ web: {} }));
  async function observe() {
    const seen = await stage.observe();
    const released = (record) => ({ ...record, accepted: { ...record.accepted, beforeKustomize: true } });
    return { ...seen, records: seen.records.map((each) => ({ ...each, record: released(each.record) })) };
  }
  const rename = "patches: [{ target: { name: web }, patch: '- { op: replace, path: /metadata/name, value: www }' }]";
  const files = fleet({ web: {} }).set("kustomization.yaml", `resources: [cluster.yaml, web.yaml]\n${rename}`);
  const { changes, problems } = await stage.plan(files, { observe });
  expect(changes).toEqual([]);
  expect(problems).toEqual([{ message: expect.stringMatching(/^prod\/web: .*would now rename or remove it/) }]);
});
