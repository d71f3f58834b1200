import { join } from "node:path";
import { sha256 } from "../../controller/base/hash.ts";
import { type TestRepo, writeFiles } from "./git.ts";

export const pointerTo = (content: string, size = Buffer.byteLength(content)) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(content)}\nsize ${size}\n`;

/** Puts the content where git-lfs would, and gives its pointer. test/real/template-content.real.ts has the real program. */
export function storeInLfs(repo: TestRepo, content: string, stored = content): string {
  const oid = sha256(content);
  writeFiles(join(repo.path, ".git/lfs/objects"), { [`${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: stored });
  return pointerTo(content);
}

/** Stages a submodule as a clone that has not initialised it would hold it. */
export function pinSubmodule(repo: TestRepo, path: string, url: string, commit: string): void {
  repo.git("config", "--file", ".gitmodules", `submodule.${path}.path`, path);
  repo.git("config", "--file", ".gitmodules", `submodule.${path}.url`, url);
  writeFiles(repo.path, { [`${path}/.keep`]: "" });
  writeFiles(repo.path, { [`${path}/.keep`]: null });
  repo.git("update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
}
