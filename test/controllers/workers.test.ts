import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { createWorkers } from "../../controller/controllers/runtime/workers.ts";

function start(count: number) {
  const withWorker = createWorkers(count);
  const running = new Map<string, () => void>();
  return {
    add: (name, priority?) => void withWorker(() => new Promise((finish) => running.set(name, finish)), priority),
    /** Ends these, and gives what runs then. */
    async runningAfter(...names: string[]) {
      await settle();
      for (const name of names) {
        running.get(name)();
        running.delete(name);
      }
      await settle();
      return [...running.keys()];
    },
  };
}

test("drift checks leave a worker free for an apply", async () => {
  const { add, runningAfter } = start(3);
  for (const name of ["a", "b", "c", "d"]) add(name, "low");
  expect(await runningAfter()).toEqual(["a", "b"]);
  add("heal");
  expect(await runningAfter()).toEqual(["a", "b", "heal"]);
  expect(await runningAfter("a", "heal")).toEqual(["b", "c"]);
});

test("a single worker takes applies first, in their order, and drift checks when none is left", async () => {
  const { add, runningAfter } = start(1);
  add("build");
  add("drift", "low");
  await runningAfter();
  add("heal");
  add("rollback");
  expect(await runningAfter("build")).toEqual(["heal"]);
  expect(await runningAfter("heal")).toEqual(["rollback"]);
  expect(await runningAfter("rollback")).toEqual(["drift"]);
});

test("work that fails frees its worker", async () => {
  const withWorker = createWorkers(1);
  await expect(withWorker(() => Promise.reject(new Error("no")), "low")).rejects.toThrow("no");
  expect(await withWorker(async () => 1, "low")).toBe(1);
});

test("idle work goes last, and gives up its worker to any other", async () => {
  const [withWorker, order] = [createWorkers(1), []];
  const note = (name, priority) => withWorker(async () => void order.push(name), priority);
  await Promise.all([note("first"), note("preview", "idle"), note("drift", "low"), note("apply")]);
  expect(order).toEqual(["first", "apply", "drift", "preview"]);

  await new Promise((done) =>
    withWorker(async (displaced) => {
      setImmediate(() => note("heal").then(done));
      await new Promise((resolve) => displaced.addEventListener("abort", resolve));
      order.push("displaced");
    }, "idle"),
  );
  expect(order.slice(4)).toEqual(["displaced", "heal"]);
});
