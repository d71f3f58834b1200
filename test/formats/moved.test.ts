import { expect, test } from "vitest";
import { isStack } from "../../controller/api/record/keys.ts";
import { createRecordReader } from "../../controller/api/record/read.ts";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { backendOf } from "../../controller/controllers/operation/snapshot.ts";
import { variablesFor } from "../../controller/controllers/operation/workspace.ts";
import { arrivedRecord, departedRecord } from "../../controller/policy/move/records.ts";
import { stored } from "../policy/records.ts";
import { readFixture, recordsIn } from "./fixture.ts";

/** What the engine is given for each generation. */
const engineInputs = (record) =>
  record.generations.map((generation) => [
    variablesFor({ record, generation }, { variables: {} }),
    backendOf({ record, generation }),
  ]);

test.each(["1", "1-busy"])("a record of format %s gives the engine the same under another name", async (name) => {
  const read = createRecordReader();
  const sources = recordsIn(await readFixture(name)).map((json) => read(json).record);
  expect(sources.flatMap(engineInputs)).not.toEqual([]);
  for (const source of sources) {
    const heir = emptyRecord("eu", isStack(source.name) ? "stack.other" : "other");
    expect(engineInputs(stored(arrivedRecord(heir, source)))).toEqual(engineInputs(source));
    expect(stored(departedRecord(source, heir)).handedOver ?? []).toEqual(source.generations.map(({ name }) => name));
  }
});
