import type { Position, Problem } from "../../api/config/manifest.ts";
import { problemAt } from "../manifest/problem.ts";

/** Ends a build that Kustomize would fail, or of which repool cannot be sure that it would give the same. */
export class Refusal extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems[0]?.message);
    this.problems = problems;
  }
}

export function refuseBuild(at: Position, message: string): never {
  throw new Refusal([problemAt(at, message)]);
}
