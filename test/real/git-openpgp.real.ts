import { writeFileSync } from "node:fs";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { createSignatures } from "../../controller/adapters/git/signatures.ts";
import { fileWith, gitWith } from "../git/server.ts";
import { createRepo, GIT_ENV } from "../support/git.ts";
import { startRepool } from "../support/repool.ts";
import { gpgKey } from "./git/gpg.ts";
import { sshKey } from "./git/hosts.ts";

const PAYLOAD = Buffer.from(`tree ${"a".repeat(40)}\n\nGrößer\n`);
const SIGNED = { kind: "signed", signer: "Dev <dev@example.com>" };
const LONG_AGO = "20200101";

const verify = (allowed, signature, payload = PAYLOAD) =>
  createSignatures(fileWith(allowed), GIT_ENV).verify(payload, signature);
const why = async (...args) => (await verify(...args)).why;

async function commitWith(repo, env, ...flags) {
  execaSync({ cwd: repo.path, env })`git ${flags} commit --allow-empty --gpg-sign -m ${"Größer\n\nWhy"}`;
  return (await gitWith(repo.path).open(repo.path).readCommit(repo.git("rev-parse", "HEAD"))).signed;
}

test("one file allows commits that git signed with OpenPGP and SSH keys, and no others", async () => {
  const [keys, ssh, repo] = [
    ["ed25519", "rsa2048", "nistp256"].map((algorithm) => gpgKey({ algorithm })),
    sshKey(),
    createRepo(),
  ];
  const [first, ...rest] = keys.map((key) => key.exported());
  const allowed = `# The team\n${first}ssh@example.com ${ssh.public}\n${rest.join("").replaceAll("\n", "\r\n")}`;
  for (const key of keys) {
    const { payload, signature } = await commitWith(repo, key.env, "-c", `user.signingKey=${key.fingerprint}`);
    expect(await verify(allowed, signature, payload)).toEqual(SIGNED);
    expect(await why(allowed, signature, payload.subarray(1))).toMatch(/does not match/);
  }
  const bySsh = await commitWith(repo, GIT_ENV, "-c", "gpg.format=ssh", "-c", `user.signingKey=${ssh.file}`);
  expect(await verify(allowed, bySsh.signature, bySsh.payload)).toEqual({ kind: "signed", signer: "ssh@example.com" });
  for (const others of [first, ""])
    expect(await why(others, keys[1].sign(PAYLOAD))).toMatch(
      `key ${keys[1].fingerprint.slice(-16)}, which is not among the allowed`,
    );
});

test("a key that is commented out allows nothing, and takes no other key with it", async () => {
  const [gone, kept] = [gpgKey(), gpgKey()];
  for (const lines of [/^(?=.)/gm, /^/gm, /^/, /^(?=-----)/gm]) {
    const allowed = gone.exported().trimEnd().replace(lines, "# ").concat("\n", kept.exported());
    expect(await why(allowed, gone.sign(PAYLOAD)), String(lines)).toMatch(/not among the allowed/);
    expect(await verify(allowed, kept.sign(PAYLOAD))).toEqual(SIGNED);
  }
});

test("a subkey counts until it or its key is revoked, for whatever reason, and an older copy hides nothing", async () => {
  const key = gpgKey({ usage: "cert", at: LONG_AGO });
  const unaware = key.exported();
  const [one, other] = [key.addSubkey(), key.addSubkey()].map((by) => key.sign(PAYLOAD, { by, time: "20200601" }));
  const before = key.exported();
  expect([await verify(before, one), await verify(unaware + before, other)]).toEqual([SIGNED, SIGNED]);
  expect(await why(unaware, one)).toMatch(/not among the allowed/);
  key.revoke(1);
  for (const file of [before + key.exported(), key.exported() + before]) {
    expect(await why(file, one)).toMatch(new RegExp(`${key.fingerprint} with its subkey \\w+, which is revoked`));
    expect(await verify(file, other)).toEqual(SIGNED);
  }
  key.revoke();
  for (const file of [before + key.exported(), key.exported() + before])
    expect(await why(file, other)).toMatch(/is revoked/);
});

test("a key that has expired counts for no commit, however old, until its life is extended", async () => {
  const key = gpgKey({ at: LONG_AGO, life: "1y" });
  const time = "20200601";
  const [byKey, bySubkey] = [key.fingerprint, key.addSubkey("1y")].map((by) => key.sign(PAYLOAD, { by, time }));
  const expired = key.exported();
  expect(await why(expired, byKey)).toMatch(/has expired/);
  key.gpg(["--quick-set-expire", key.fingerprint, "1y"]);
  for (const file of [key.exported(), expired + key.exported()]) expect(await verify(file, byKey)).toEqual(SIGNED);
  expect(await why(key.exported(), bySubkey)).toMatch(/subkey \w+, which has expired/);
});

test("weak, doubled, lapsed and damaged signatures are refused, and a file that cannot be read is an error", async () => {
  const key = gpgKey({ algorithm: "rsa2048", at: LONG_AGO });
  const allowed = key.exported();
  const signedWith = (...flags) => key.sign(PAYLOAD, { flags, time: "20200601" });
  expect(await why(allowed, signedWith("--digest-algo=SHA1"))).toMatch(/not valid.*SHA1/);
  expect(await why(allowed, signedWith("--default-sig-expire=1d"))).toMatch(/not valid.*expired/);
  expect(await why(allowed, signedWith("--local-user", `${key.addSubkey()}!`))).toMatch(/several signatures/);
  expect(await why(allowed, signedWith().slice(0, 200))).toMatch(/cannot be read/);
  expect(await verify(allowed, key.sign(PAYLOAD, { time: "20990101" }))).toEqual(SIGNED);
  const ofText = signedWith("--textmode");
  expect(await verify(allowed, ofText)).toEqual(SIGNED);
  expect(await why(allowed, ofText, Buffer.from(PAYLOAD.toString().replace("\n", "\r\n")))).toMatch(/does not match/);
  for (const broken of [allowed.slice(0, 300), key.gpg(["--armor", "--export-secret-keys"])]) {
    const message = expect.stringContaining("an OpenPGP block of the allowed signers file");
    await expect(verify(broken, signedWith())).rejects.toMatchObject({ code: "GitUnavailable", message });
  }
});

test("git verifies status commits that an OpenPGP key signed, and a locked key signs none", async () => {
  const [key, locked, repo] = [gpgKey(), gpgKey({ passphrase: "locked" }), createRepo()];
  const keyFile = fileWith(locked.gpg(["--armor", "--export-secret-keys"]));
  const branch = gitWith(repo.path, ["--status-signing-key", keyFile]).statusBranch(repo.path);
  const commits = [{ message: "Größe\r\n\nTrailer: x", at: 1e12, changes: new Map([["a", "1"]]) }];
  await expect(branch.append(undefined, commits)).rejects.toThrow(/cannot sign with/);
  writeFileSync(keyFile, key.gpg(["--armor", "--export-secret-keys"]));
  await branch.append(undefined, commits);
  const { stdout } = execaSync({ cwd: repo.path, env: key.env })`git log ${"--format=%G? %GF"} repool/status`;
  expect(stdout).toBe(`G ${key.fingerprint}`);
});

test("doctor names the keys that can sign nothing, and who signed the tip", async () => {
  const [key, expired, repo] = [gpgKey(), gpgKey({ at: LONG_AGO, life: "1y" }), createRepo()];
  await commitWith(repo, key.env, "-c", `user.signingKey=${key.fingerprint}`);
  async function doctor(allowed) {
    const flags = ["--repo", repo.path, "--allowed-signers", fileWith(allowed), "--json"];
    const { checks } = JSON.parse((await startRepool(["doctor", ...flags], GIT_ENV).ended).stdout);
    return checks.filter(({ check }) => check.startsWith("sign")).map(({ result, message }) => `${result}: ${message}`);
  }
  expect(await doctor(`${key.exported()}${expired.exported()}a@example.com ${sshKey().public}\n`)).toEqual([
    `warning: 1 SSH key and 2 OpenPGP keys\n${expired.fingerprint} Dev <dev@example.com> has expired`,
    expect.stringMatching(/^ok: \w+ is signed by Dev/),
  ]);
  expect(await doctor(expired.exported())).toEqual([
    expect.stringMatching(/^failed: .*No commit can pass/s),
    expect.stringMatching(/^warning: .*not among the allowed signers/),
  ]);
});
