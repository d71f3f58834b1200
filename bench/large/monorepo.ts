import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";
import { manifest } from "../../test/support/fleet.ts";
import { createRepo, GIT_ENV } from "../../test/support/git.ts";

export const MIB = 2 ** 20;
export const POOLS = 10;
export const CONTEXT = "bench";
/** One commit ahead of `main`. It changes a pool and two files of other people's. */
export const NEXT = "refs/bench/next";

export type Size = { services: number; commits: number; historyBytes: number; dumpBytes: number };

export const FILES_PER_SERVICE = 100;
const SOURCE_BYTES = 2048;

export function sizeAt(scale: number): Size {
  return {
    services: Math.ceil(500 * scale),
    commits: Math.ceil(10_000 * scale),
    historyBytes: 2048 * MIB * scale,
    dumpBytes: Math.ceil(600 * MIB * scale),
  };
}

export function poolFile(url: string, index: number, count: number): [string, string] {
  const template = { repository: url, path: "templates/pool", branch: "main" };
  return [
    `clusters/prod/pool-${index}.yaml`,
    manifest("NodePool", `pool-${index}`, { cluster: "prod", count, template }),
  ];
}

function* file(path: string, content: string | Buffer): Generator<string | Buffer> {
  yield `M 644 inline ${path}\ndata ${Buffer.byteLength(content)}\n`;
  yield content;
}

function sourcePath(service: number, index: number): string {
  return `services/s${service}/src/m${index % 4}/f${index}.ts`;
}

/** For `git fast-import`. Every byte that counts is random, so nothing shrinks on the way. */
function* stream(url: string, { services, commits, historyBytes, dumpBytes }: Size): Generator<string | Buffer> {
  const commit = (ref: string, index: number): string =>
    `commit ${ref}\ncommitter Test <test@example.com> ${1e9 + index} +0000\ndata 6\nChange\n`;
  function* change(index: number): Generator<string | Buffer> {
    yield* file(sourcePath(index % services, 0), randomBytes(SOURCE_BYTES));
    yield* file("assets/bundle.bin", randomBytes(Math.ceil(historyBytes / commits)));
  }

  yield commit("refs/heads/main", 0);
  yield* file("clusters/prod/cluster.yaml", manifest("Cluster", "prod", { connection: { context: CONTEXT } }));
  for (let pool = 0; pool < POOLS; pool++) yield* file(...poolFile(url, pool, 3));
  yield* file("templates/pool/main.tf", 'variable "repool" {\n  type = any\n}\n');
  for (let service = 0; service < services; service++) {
    yield* file(`services/s${service}/package.json`, JSON.stringify({ name: `s${service}` }));
    yield* file(`services/s${service}/deploy/values.yaml`, `name: s${service}\nreplicas: 2\n`);
    for (let index = 0; index < FILES_PER_SERVICE - 2; index++)
      yield* file(sourcePath(service, index), randomBytes(SOURCE_BYTES));
  }
  yield `M 644 inline dump.json\ndata ${dumpBytes}\n`;
  for (let left = dumpBytes; left > 0; left -= MIB) yield randomBytes(Math.min(left, MIB));

  for (let index = 1; index <= commits; index++) {
    yield commit("refs/heads/main", index);
    yield* change(index);
  }
  yield `${commit(NEXT, commits + 1)}from refs/heads/main\n`;
  yield* change(0);
  yield* file(...poolFile(url, 0, 4));
}

/** A bare repository, whose pools take their template from the repository itself at `url`. */
export async function createMonorepo(path: string, url: string, size: Size): Promise<ReturnType<typeof createRepo>> {
  const repo = createRepo(path, "--bare");
  repo.git("config", "core.compression", "0");
  // The threshold only spares the import a search for deltas between random bytes.
  const args = ["fast-import", "--quiet", "--big-file-threshold=1k"];
  const importer = spawn("git", args, { cwd: path, env: GIT_ENV, stdio: ["pipe", "inherit", "inherit"] });
  const [[code]] = await Promise.all([once(importer, "close"), pipeline(stream(url, size), importer.stdin)]);
  if (code !== 0) throw new Error(`git fast-import exited with code ${code}`);
  return repo;
}
