import { CLUSTER, pool } from "../manifest/samples.ts";
import { createRepo } from "../support/git.ts";
import { treeOf } from "../template/samples.ts";
import { GITHUB } from "./dialects.ts";
import { serveForge } from "./server.ts";

export const TEMPLATES = {
  release: "1.0.0",
  builtIn: async () => treeOf({ "pool/main.tf": 'variable "image" { default = "one" }' }),
};

export function poolFile(name, image, template = {}) {
  const more = `inputs: { image: ${JSON.stringify(image)} }\n`;
  return { [`${name}.yaml`]: pool({ name, more, template: JSON.stringify({ path: "pool", ...template }) }) };
}

/** For the review rules: clusters that hold these records and no stored commit, as before the rules were turned on. */
export function memoryOf(readRecords = async () => []) {
  return {
    readCluster: async () => ({ records: await readRecords(), reviews: [] }),
    readDisk: async () => undefined,
    unsearched: async () => [],
    keep: async () => true,
  };
}

/** A real config repo with the pools `web` and `db`, and a forge that knows its requests. */
export async function createScene(clock, dialect = GITHUB) {
  const host = await serveForge(dialect, clock);
  const repo = createRepo();
  const first = repo.commit({ "cluster.yaml": CLUSTER, ...poolFile("web", "one"), ...poolFile("db", "one") });
  const tip = () => repo.git("rev-parse", "main");

  function commitOn(start, steps) {
    repo.git("checkout", "--quiet", "--detach", start);
    const commits = steps.map((files) => repo.commit(files));
    repo.git("checkout", "--quiet", "main");
    return commits;
  }

  /** One commit for each set of files. */
  function propose(...steps) {
    const commits = commitOn("main", steps);
    const request = host.open({ head: commits.at(-1), commits });
    repo.git("update-ref", `refs/pull/${request.number}/head`, request.head);
    return request;
  }

  function amend(request, files) {
    request.push(commitOn(request.head, [files])[0]);
    repo.git("update-ref", `refs/pull/${request.number}/head`, request.head);
  }

  /** `extra` are files that whoever merges slips in. */
  function merge(request, style = "merge", extra = {}) {
    if (style === "rebase") repo.git("cherry-pick", "-x", ...request.commits);
    else if (style === "fast-forward") repo.git("merge", "--ff-only", request.head);
    else {
      repo.git("merge", ...(style === "squash" ? ["--squash"] : ["--no-ff", "--no-commit"]), request.head);
      repo.commit(extra, `Merge #${request.number}`);
    }
    request.mergedAs = tip();
    return tip();
  }

  function approved(...steps) {
    const request = propose(...steps);
    request.review("writer");
    return request;
  }

  return { host, repo, first, tip, propose, approved, amend, merge };
}
