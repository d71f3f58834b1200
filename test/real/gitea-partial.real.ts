import { beforeAll, expect, onTestFinished, test } from "vitest";
import { bytesIn, followMonorepo, LIMIT, readOldCommit, SERVERS } from "../git/monorepo.ts";
import { testRepositories } from "../git/server.ts";
import { createRepo } from "../support/git.ts";
import { serveSsh, sshKey } from "./git/hosts.ts";
import { startGitea } from "./gitea-server.ts";
import { requireIsolation } from "./isolation/isolate.ts";

beforeAll(requireIsolation);

test("Gitea, as it comes, sends only what is needed of a monorepo", async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  await gitea.call("owner", "POST", "/user/repos", { name: "mono", default_branch: "main", private: true });
  const [repo, url, { open, cacheDir }] = [createRepo(), gitea.url("owner/mono", "owner"), testRepositories()];
  await readOldCommit(open(url), await followMonorepo(open(url), repo, () => repo.git("push", url, "main")));
  expect(bytesIn(cacheDir)).toBeLessThan(80_000);
});

test.each([
  ["filters and takes any id", 60_000],
  ["only filters", 1_100_000],
  ["allows neither", 2 * LIMIT + 2_100_000],
])("over ssh, a server that %s fills at most %i bytes", async (kind, most) => {
  const [key, repo] = [sshKey(), createRepo()];
  for (const setting of SERVERS[kind]) repo.git("config", setting, "true");
  const sshd = await serveSsh([key.public]);
  const ssh = { keys: [{ scope: "127.0.0.1/", file: key.file }], knownHostsFile: sshd.knownHosts };
  const { open, cacheDir } = testRepositories({ ssh });
  const repository = open(sshd.origin + repo.path);
  const tip = await followMonorepo(repository, repo);
  expect(bytesIn(cacheDir)).toBeLessThan(most);
  await readOldCommit(repository, tip);
});
