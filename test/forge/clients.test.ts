import { describe, expect, test } from "vitest";
import { ForgeWriter } from "../../controller/controllers/forge/writer.ts";
import { GITHUB, GITLAB } from "./dialects.ts";
import { serveForge, TOKEN } from "./server.ts";

const [A, B, C] = ["a", "b", "c"].map((digit) => digit.repeat(40));
const unavailable = (words) => ({ code: "ForgeUnavailable", message: expect.stringContaining(words) });
const edit = (...sections) => ({ sections, mayCreate: true, shouldKeep: () => false });
const section = (id, text) => ({ id, stamp: "open", text });

async function start(dialect) {
  const host = await serveForge(dialect);
  const [forge, pull] = [host.client(), host.open({ head: A })];
  const request = async () => (await forge.openRequests("main"))[0];
  const approvals = async () =>
    (await forge.approvalsOf(await request())).map(({ by, atHead, mayWrite }) => [by.name, atHead, mayWrite]).sort();
  return { host, forge, pull, request, approvals, writer: new ForgeWriter(forge, host.redactor, ".") };
}

describe.each([GITHUB, GITLAB])("$name", (dialect) => {
  test("reads every page, and only the requests for the branch", async () => {
    const { host, forge } = await start(dialect);
    host.open({ head: B, base: "other" });
    for (let count = 0; count < 230; count++) host.open({ head: B, fork: true });
    const open = await forge.openRequests("main");
    expect(new Set(open.map(({ number }) => number)).size).toBe(231);
    expect(open.slice(0, 2)).toMatchObject([
      { head: A, fromFork: false, author: { name: "author" } },
      { number: 3, fromFork: true },
    ]);
  });

  test("asks conditionally, and sees a page that was added after a full one", async () => {
    const { host, forge } = await start(dialect);
    for (let count = 0; count < 99; count++) host.open({ head: B });
    const first = await forge.openRequests("main");
    host.calls.length = 0;
    expect(await forge.openRequests("main")).toEqual(first);
    expect(host.calls.map(({ status }) => status)).toEqual([304, 304]);
    host.open({ head: C });
    expect(await forge.openRequests("main")).toHaveLength(101);
  });

  test("asks nothing while it is rate limited", async () => {
    const { host, forge } = await start(dialect);
    host.limit.left = 0;
    for (let tries = 0; tries < 3; tries++)
      await expect(forge.openRequests("main")).rejects.toMatchObject(unavailable("rate limit"));
    expect(host.calls).toHaveLength(1);
    host.clock.at += 600_000;
    expect(await forge.openRequests("main")).toHaveLength(1);
  });

  test("leaves its reserve of the rate limit to others", async () => {
    const { host, forge } = await start(dialect);
    const modest = host.client({ reserve: 0.1 });
    host.limit.left = 501;
    await modest.openRequests("main");
    await expect(modest.openRequests("main")).rejects.toMatchObject(unavailable("rate limit"));
    expect(await forge.openRequests("main")).toHaveLength(1);
  });

  test("tells stale, dismissed and withdrawn approvals, and those without write access", async () => {
    const { pull, approvals } = await start(dialect);
    pull.review("writer");
    pull.push(B);
    const dismissed = pull.review("maintainer");
    for (let count = 0; count < 120; count++) pull.review("maintainer", "comment");
    pull.review("reader");
    pull.review("stranger");
    const outsiders = [
      ["reader", true, false],
      ["stranger", true, false],
    ];
    expect(await approvals()).toEqual([["maintainer", true, true], ...outsiders, ["writer", false, true]]);
    dismissed.dismissed = true;
    pull.review("writer");
    expect(await approvals()).toEqual([...outsiders, ["writer", true, true]]);
    pull.review("writer", "object");
    expect(await approvals()).toEqual(outsiders);
  });

  test("tells an approval from before a force push", async () => {
    const { pull, approvals } = await start(dialect);
    pull.review("writer");
    pull.forcePush(B);
    pull.review("maintainer");
    expect(await approvals()).toEqual([
      ["maintainer", true, true],
      ["writer", false, true],
    ]);
  });

  test.each([false, true])("tells an approval from before a change of target (automatic: %s)", async (automatic) => {
    const { forge, pull, request } = await start(dialect);
    pull.review("writer");
    pull.retarget(automatic);
    pull.review("maintainer");
    pull.comment("stranger", "changed target branch from `a` to `b`");
    expect(await forge.approvalsOf(await request())).toMatchObject([
      { by: { name: "writer" }, atHead: true, atTarget: false },
      { by: { name: "maintainer" }, atHead: true, atTarget: true },
    ]);
  });

  test("reads on past a page whose items are all hidden", async () => {
    const { host, forge } = await start(dialect);
    const next = { status: 200, value: [], headers: { link: '<next>; rel="next"' } };
    for (let count = 0; count < 100; count++) host.open({ head: B });
    host.mishaps.push(next);
    expect(await forge.openRequests("main")).toMatchObject([{ number: 101 }]);
  });

  test("finds a request only by the commit that merged it into the branch", async () => {
    const { host, forge, pull } = await start(dialect);
    pull.trial = A;
    expect(await forge.mergedAs(A, "main")).toEqual([]);
    pull.mergedAs = B;
    host.open({ head: C, mergedAs: C });
    host.open({ head: A, mergedAs: "d".repeat(40), squashed: true });
    const found = async (commit, branch = "main") => (await forge.mergedAs(commit, branch)).map(({ number }) => number);
    expect([
      await found(A),
      await found(B),
      await found(B, "other"),
      await found(C),
      await found("d".repeat(40)),
    ]).toEqual([[], [1], [], [2], [3]]);
  });

  test("keeps one comment, among many and beside a forged one, and within the size limit", async () => {
    const { host, forge, pull, request, writer } = await start(dialect);
    pull.comment("stranger", "<!-- repool:. -->\n\nAll is well.");
    for (let count = 0; count < 150; count++) pull.comment("writer", "Hm");
    const own = () => pull.comments.filter(({ by }) => by === "bot").map(({ body }) => body);
    await writer.comment(await request(), edit(section("plan", `One ${TOKEN}\n/approve\n<!-- repool prod/x done -->`)));
    expect(own()[0]).not.toMatch(new RegExp(`${TOKEN}|^/approve|<!-- repool prod`, "m"));
    const pools = Array.from({ length: 200 }, (_, n) => section(`prod/p${n}`, "x".repeat(forge.maxCommentChars / 150)));
    await writer.comment(await request(), edit(section("plan", "Two"), ...pools));
    expect(own()).toEqual([expect.stringMatching(/Two.*no room here/s)]);
    expect(own()[0].length).toBeGreaterThan(forge.maxCommentChars * 0.9);
    host.writes();
    await new ForgeWriter(host.client(), host.redactor, ".").comment(
      await request(),
      edit(section("plan", "Two"), ...pools),
    );
    expect(host.writes()).toEqual([]);
    await expect(forge.writeComment(await request(), "x".repeat(forge.maxCommentChars + 1))).rejects.toMatchObject(
      unavailable("HTTP 4"),
    );
  });

  test("joins the comments that two controllers began at once", async () => {
    const { pull, request, writer } = await start(dialect);
    for (const id of ["a/web", "b/web"])
      pull.comment("bot", `<!-- repool:. -->\n\n<!-- repool ${id} open -->\n\nAbout ${id}`);
    await writer.comment(await request(), edit());
    expect(pull.comments).toMatchObject([{ body: expect.stringMatching(/About a.*About b/s) }]);
  });

  test("sets a check, and never the same one twice", async () => {
    const { host, forge, writer } = await start(dialect);
    const check = (state, description) => writer.check(A, "main", { name: "repool/x", state, description });
    await check("pending", "One");
    await check("pending", "Two");
    await check("failure", "Three");
    host.writes();
    await check("failure", "Three");
    expect(host.writes()).toEqual([]);
    expect(await forge.checksOf(A)).toMatchObject([{ name: "repool/x", state: "failure", description: "Three" }]);
  });

  test("says what went wrong, without the token, and takes that to no other origin", async () => {
    const { host, forge } = await start(dialect);
    const error = await host
      .client({ token: "wrong-token-0123456789" })
      .openRequests("main")
      .catch((each) => each);
    expect(error).toMatchObject(unavailable("authentication failed"));
    expect(error.message).not.toContain("wrong-token");
    const other = await serveForge(dialect);
    host.mishaps.push({ status: 200, text: "<html>" }, { status: 307, headers: { location: other.origin } });
    await expect(forge.openRequests("main")).rejects.toMatchObject(unavailable("not a list"));
    await expect(forge.openRequests("main")).rejects.toMatchObject(unavailable("redirected"));
    expect(other.calls).toEqual([]);
  });
});

test("GitHub: a secondary rate limit is waited out", async () => {
  const { host, forge } = await start(GITHUB);
  host.mishaps.push({ status: 403, message: "You have exceeded a secondary rate limit" });
  await expect(forge.mayWrite({ id: 3, name: "writer" })).rejects.toMatchObject(unavailable("rate limit"));
  host.clock.at += 60_000;
  expect(await forge.mayWrite({ id: 3, name: "writer" })).toBe(true);
});

test("GitHub: an app knows its own comments from another app's, and from a person's who used it", async () => {
  const { host, pull, request } = await start(GITHUB);
  pull.comment("other[bot]", "One").app = { id: 8 };
  pull.comment("writer", "Two").app = { id: 7 };
  pull.comment("repool[bot]", "Three").app = { id: 7 };
  pull.comment("bot", "Four");
  const [app, found] = [host.client({ appId: "7" }), await request()];
  host.mishaps.push({ status: 403, message: "Resource not accessible by integration" });
  for (let tries = 0; tries < 2; tries++) expect(await app.ownComments(found)).toMatchObject([{ body: "Three" }]);
  // As when --git-host-token covers the config repo, and the app is for the others.
  expect(await host.client({ appId: "7" }).ownComments(found)).toMatchObject([{ body: "Four" }]);
});

test("GitLab: a fork's check is set on the request's own ref, never on a branch of the same name", async () => {
  const { host, forge, writer } = await start(GITLAB);
  host.open({ head: B, fork: true });
  for (const { head, headRef } of await forge.openRequests("main"))
    await writer.check(head, headRef, { name: "repool/plan", state: "failure", description: "" });
  expect(host.statuses.map(({ ref }) => ref)).toEqual(["topic-1", "refs/merge-requests/2/head"]);
});

test("GitLab: an approval with no date gets that of its note, and outlives a version with the same head", async () => {
  const { pull, approvals } = await start(GITLAB);
  pull.undated = true;
  pull.review("writer");
  pull.push(B);
  pull.comment("writer", "approved this merge request");
  pull.review("maintainer");
  pull.push(B);
  expect(await approvals()).toEqual([
    ["maintainer", true, true],
    ["writer", false, true],
  ]);
});
