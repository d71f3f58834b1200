import { writeFileSync } from "node:fs";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { createSignatures } from "../../controller/adapters/git/signatures.ts";
import { fileWith, gitWith } from "../git/server.ts";
import { createRepo, GIT_ENV } from "../support/git.ts";
import { sshKey } from "./git/hosts.ts";

async function signedByGit() {
  const [key, repo] = [sshKey(), createRepo()];
  repo.git("-c", "gpg.format=ssh", "commit", "--allow-empty", `--gpg-sign=${key.file}`, "-m", "Größer\n\nWhy");
  const { signed } = await gitWith(repo.path).open(repo.path).readCommit(repo.git("rev-parse", "HEAD"));
  return { key, ...signed };
}

test("names the signer of a commit that git signed, for as long as the file allows the key", async () => {
  const { key, payload, signature } = await signedByGit();
  const file = fileWith(`other@example.com ${sshKey().public}\ndev@example.com namespaces="git" ${key.public}\n`);
  const { verify } = createSignatures(file, GIT_ENV);
  expect(await verify(payload, signature)).toEqual({ kind: "signed", signer: "dev@example.com" });
  for (const limit of ['valid-before="20200101"', 'namespaces="file"', "cert-authority"]) {
    writeFileSync(file, `dev@example.com ${limit} ${key.public}\n`);
    expect((await verify(payload, signature)).why, limit).toMatch(/key SHA256:\S+, which is not among the allowed/);
  }
  writeFileSync(file, "");
  expect((await verify(payload, signature)).kind).toBe("refused");
});

test("refuses other content, another purpose and other kinds of signature, and throws if it cannot tell", async () => {
  const { key, payload, signature } = await signedByGit();
  const allowed = fileWith(`dev@example.com ${key.public}\n`);
  const { verify } = createSignatures(allowed, GIT_ENV);
  const forFile = execaSync({ input: payload })`ssh-keygen -Y sign -n file -f ${key.file}`.stdout;
  expect((await verify(payload.subarray(1), signature)).why).toMatch(/does not match/);
  expect((await verify(payload, forFile)).why).toMatch(/does not match/);
  expect((await verify(payload, signature.slice(0, 100))).why).toMatch(/does not match/);
  expect((await verify(payload, "-----BEGIN SIGNED MESSAGE-----")).why).toMatch(/neither SSH nor OpenPGP/);
  for (const broken of [createSignatures("/missing", GIT_ENV), createSignatures(allowed, { PATH: "/missing" })]) {
    await expect(broken.verify(payload, signature)).rejects.toMatchObject({ code: "GitUnavailable" });
  }
});

test("git verifies signed status commits, and none is pushed unsigned when the key is unusable", async () => {
  const [key, repo] = [sshKey(), createRepo()];
  const keyFile = fileWith(sshKey("locked").text);
  const branch = gitWith(repo.path, [
    "--status-signing-key",
    keyFile,
    "--status-email",
    "bot@example.com",
  ]).statusBranch(repo.path);
  const commits = ["1", "2"].map((text) => ({
    message: `Größe ${text}\r\n\nTrailer: x`,
    at: 1e12,
    changes: new Map([["a", text]]),
  }));
  await expect(branch.append(undefined, commits)).rejects.toThrow(/cannot sign with/);
  expect(repo.log("repool/status")).toEqual([]);

  writeFileSync(keyFile, key.text);
  await branch.append(undefined, commits);
  const trust = `gpg.ssh.allowedSignersFile=${fileWith(`bot@example.com ${key.public}\n`)}`;
  expect(repo.git("-c", trust, "log", "--format=%G? %GS %ce %s", "repool/status").split("\n")).toEqual([
    "G bot@example.com bot@example.com Größe 2",
    "G bot@example.com bot@example.com Größe 1",
  ]);
  repo.git("fsck", "--strict");
});
