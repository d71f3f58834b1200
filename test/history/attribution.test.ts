import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { resolveRecord } from "../../controller/controllers/source/resolutions.ts";
import { createReview } from "../../controller/controllers/source/review.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { takeIn } from "../../controller/policy/lifecycle/intake.ts";
import { acceptedChange } from "../../controller/render/history/changes.ts";
import { createScene, memoryOf, poolFile, TEMPLATES } from "../forge/scene.ts";
import { testRepositories } from "../git/server.ts";

/** A controller under the review rules, whose pools have accepted the first commit. */
async function start() {
  const scene = await createScene();
  const { host, repo, first } = scene;
  const approvals = { least: 1, forge: host.client() };
  const review = createReview({ approvals, clock: host.clock, memory: memoryOf(), trustCommit: first });
  const sync = createSync({
    ...TEMPLATES,
    repositories: testRepositories(),
    repo: repo.path,
    path: ".",
    review,
    reviewed: true,
  });
  const records = new Map();
  /** What the pool's status would say of the change that it accepts now. */
  async function accept(name) {
    const [desired, before] = [await sync.poll(), records.get(name) ?? emptyRecord("prod", name)];
    records.set(name, takeIn(resolveRecord(before, desired), 0));
    return acceptedChange(records.get(name), before.accepted, { reviews: desired.reviews, now: 0, redact: String });
  }
  return { ...scene, sync, accept, built: await accept("web") };
}

const requestsIn = (change) => change.reviews.map(({ request }) => request);

test("a change is put down to the request that made it, though others were merged after it", async () => {
  const { approved, merge, sync, accept, built } = await start();
  expect(built.reviews).toBeUndefined();
  const ours = approved(poolFile("web", "two"));
  ours.review("reader");
  const commit = merge(ours);
  merge(approved(poolFile("db", "two")));
  // The cluster is out of reach for this poll.
  await sync.poll();
  const tip = merge(approved({ "notes.txt": "" }));
  expect(await accept("web")).toEqual({
    time: "1970-01-01T00:00:00Z",
    commit: tip,
    fields: ["inputs.image"],
    fingerprint: expect.any(String),
    reviews: [{ commit, request: `#${ours.number}`, approvers: ["writer"] }],
  });

  const [typo, fix] = [
    { "web.yaml": `${poolFile("web", "three")["web.yaml"]}cuont: 1\n` },
    poolFile("web", "three"),
  ].map((files) => {
    const request = approved(files);
    merge(request, "squash");
    return `#${request.number}`;
  });
  expect(requestsIn(await accept("web"))).toEqual([typo, fix]);
});

test("a change to a template in the config repo is put down to its request", async () => {
  const { approved, merge, accept } = await start();
  const module = { "modules/pool/main.tf": 'variable "image" {}', "modules/pool/more.tf": "" };
  merge(approved({ ...module, ...poolFile("web", "one", { repository: ".", path: "modules/pool", branch: "main" }) }));
  await accept("web");
  for (const content of ["# edited", null]) {
    const ours = approved({ "modules/pool/more.tf": content });
    merge(ours);
    merge(approved({ "notes.txt": `${content}` }));
    const change = await accept("web");
    expect([change.fields, requestsIn(change)]).toEqual([["the template's files"], [`#${ours.number}`]]);
  }
});

test("a signed commit is put down to its signer", async () => {
  const { repo, first } = await createScene();
  const signatures = { verify: async () => ({ kind: "signed", signer: "carol@example.com" }) };
  const review = createReview({ signatures, clock: { now: () => 0 }, memory: memoryOf(), trustCommit: first });
  const sync = createSync({ ...TEMPLATES, repositories: testRepositories(), repo: repo.path, path: ".", review });
  // The verifier is a stand-in, so any signature will do. test/real/git-signatures.real.ts has real ones.
  const unsigned = repo.git("cat-file", "commit", repo.commit(poolFile("web", "two")));
  const input = `${unsigned.replace("\n\n", "\ngpgsig a stand-in\n\n")}\n`;
  const hashObject = ["hash-object", "-w", "-t", "commit", "--stdin"];
  const commit = execFileSync("git", hashObject, { cwd: repo.path, input, encoding: "utf8" }).trim();
  repo.git("update-ref", "HEAD", commit);
  expect((await sync.poll()).reviews).toEqual([
    { review: { commit, signer: "carol@example.com" }, pools: new Map([["prod/web", "changed"]]) },
  ]);
});
