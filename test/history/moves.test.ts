import { expect, test, vi } from "vitest";
import { history } from "../../controller/cli/on-call/history.ts";
import { testRepositories } from "../git/server.ts";
import { HOUR, Story } from "../policy/story.ts";
import { askOfCluster } from "../simulator/cluster-pause.ts";
import { createRepo } from "../support/git.ts";

const WEB = { inputs: { image: "one" } };
const RENAME = { web: null, api: { ...WEB, movedFrom: { name: "web" } } };

/** The real controller, whose status commits `ask` pushes to a real repo before it runs `repool history` on that. */
async function start() {
  const [story, repo, commits] = [new Story(), createRepo(undefined, "--bare"), []];
  story.world.events.on("statusCommit", (commit) => commits.push(commit));
  await story.push({ web: WEB });
  const branch = testRepositories().statusBranch(repo.path);
  async function ask(pool: string, at?: number) {
    if (commits.length > 0) await branch.append((await branch.read()).commit, commits.splice(0));
    const write = vi.spyOn(process.stdout, "write").mockImplementation(() => true);
    try {
      await history({ cluster: "prod", pool }, { repo: repo.path, at, json: true });
      return JSON.parse(String(write.mock.lastCall[0]));
    } finally {
      write.mockRestore();
    }
  }
  return { story, commits, ask, now: () => story.world.timeline.now };
}

test("it follows a rename and its revert, and puts the machines down to the change that built them", async () => {
  const { story, ask, now } = await start();
  const times = [now() - 1000];
  for (const change of [RENAME, { api: null, web: WEB }]) {
    await story.push(change);
    times.push(now() - 1000);
  }
  const { entries } = await ask("web");
  expect(entries.flatMap(({ name, change }) => (change ? `${name} ${change.fields}` : []))).toEqual([
    "prod/web ",
    "prod/api movedFrom",
    "prod/web movedFrom",
  ]);
  expect(new Set(entries.map(({ commit }) => commit)).size).toBe(entries.length);

  const answers = [
    await ask("api", times[0]),
    await ask("api", times[1]),
    await ask("web", times[1]),
    await ask("web", times[2]),
  ];
  expect(answers.map(({ status }) => status.name)).toEqual(["prod/web", "prod/api", "prod/api", "prod/web"]);
  const built = { began: { time: entries[0].time }, changes: [entries[0].change] };
  for (const { generations } of answers) expect(generations).toMatchObject([built]);
});

test("a new pool under the old name has none of the moved pool's changes", async () => {
  const { story, ask, now } = await start();
  await story.push(RENAME);
  await story.push({ api: { movedFrom: undefined }, web: { inputs: { image: "two" } } });
  const { generations } = await ask("web", now() + HOUR);
  expect(generations).toMatchObject([{ changes: [{ commit: story.status("web").configCommit }] }]);
});

test("a rename in a paused cluster stays paused, and tells of no request a second time", async () => {
  const { story, commits } = await start();
  for (const kind of ["pause", "resume", "pause"] as const) {
    askOfCluster(story.world, kind);
    await story.rest();
  }
  expect(await story.push({ ...RENAME, api: { ...RENAME.api, tag: "v2" } })).toEqual(["api begins"]);
  expect([story.status("api").reason, story.runs("web"), story.runs("api")]).toEqual([
    "Paused",
    ["v1/one", "v1/one"],
    [],
  ]);
  askOfCluster(story.world, "resume");
  await story.rest();
  expect(story.runs("api")).toEqual(["v2/one", "v2/one"]);
  expect(commits.flatMap(({ message }) => /^.* requested/.exec(message) ?? [])).toEqual([
    "prod/web: cluster pause requested",
    "prod/web: cluster resume requested",
    "prod/web: cluster pause requested",
    "prod/api: cluster resume requested",
  ]);
});
