import { join } from "node:path";
import { expect, test } from "vitest";
import { parseGitConfig } from "../../controller/api/config/git-config.ts";
import { submoduleAddress } from "../../controller/config/template/content/submodule-address.ts";
import { createRepo, repoAt, scratchDirectory, writeFiles } from "../support/git.ts";
import { pinSubmodule } from "../support/lfs.ts";
import { failure } from "./samples.ts";

function readByGit(text: string) {
  const directory = scratchDirectory();
  writeFiles(directory, { file: text });
  const entries = repoAt(directory).git("config", "--file", join(directory, "file"), "--list", "-z").split("\0");
  return new Map(entries.filter(Boolean).map((entry) => /^([^\n]*)\n?(.*)$/s.exec(entry).slice(1)));
}

test.each([
  '[submodule "a.b/C d"]\n\tpath = a b \n\tURL=../x.git # why\n',
  '\uFEFF; first\r\n[LFS]\r\n\turl = "https://h/a#b;c" ; last\r\n\tflag\r\n',
  '[a] b = 1\n[a "q\\"\\\\"] b = x\\\n y\\t"" z\n[a]\nb = 2',
  "[old.Style]\nempty =\n[include]\npath = /no/such/file\n",
])("settings are read as git reads them: %j", (text) => {
  expect(parseGitConfig("file", text)).toEqual(readByGit(text));
});

test.each(['[a]\nb = "open\n', "[a]\nb = \\q\n", "[a\nb = 1\n", "[a]\n<<<<<<< HEAD\n"])(
  "what git refuses is refused: %j",
  (text) => {
    expect(() => readByGit(text)).toThrow("bad config line");
    expect(() => parseGitConfig("file", text)).toThrow(/^file:\d is not in git's format/);
  },
);

test("a value that no address needs is refused", () => {
  const text = `${" ".repeat(2 ** 19)}[a]\nurl = https://host${"/".repeat(2 ** 19)}a`;
  expect(() => parseGitConfig("file", text)).toThrow("file:2 has a value of over 4096 characters");
});

const addressOf = (url: string, parent: string) =>
  submoduleAddress(`[submodule "name"]\npath = sub\nurl = ${url}\n`, "sub", parent);

test.each([
  ["../b.git", "https://host/owner/a.git"],
  ["../../other/b", "ssh://git@host:2222/owner/a.git"],
  ["./b", "git@host:owner/a"],
  ["../../other/b.git", "git@host:owner/a.git"],
  ["../b.git", "host:/srv/a.git"],
  ["../b/", "/srv/a"],
])("the submodule %s of %s is where git looks for it", (url, parent) => {
  const repo = createRepo();
  repo.git("remote", "add", "origin", parent);
  pinSubmodule(repo, "sub", url, "1".repeat(40));
  repo.git("submodule", "init");
  expect(addressOf(url, parent)).toBe(repo.git("config", "submodule.sub.url"));
});

test.each([
  ["/srv/b.git", "https://host/owner/a", "TemplateNotAllowed", "a local path"],
  ["FILE:///srv/b.git", "git@host:owner/a", "TemplateNotAllowed", "a local path"],
  ["b.git", "git@host:owner/a", "TemplateNotAllowed", "a local path"],
  ["b.git", "/srv/a", "TemplateInvalid", "starts with none of"],
  ["../../../elsewhere/b", "https://host/owner/a", "TemplateInvalid", "above the top"],
  ["", "/srv/a", "TemplateInvalid", "gives no url"],
])("the submodule %j of %s is refused", (url, parent, code, message) => {
  expect(() => addressOf(url, parent)).toThrow(expect.objectContaining(failure(code, message)));
});
