import { allProblems, assembleManifests } from "../config/manifest/read.ts";
import { candidatesIn, isOurs } from "../config/manifest/recognize.ts";
import { printValue } from "../config/manifest/yaml/print.ts";
import { gatherFromDisk, printNoManifests, printProblems, rootOfPaths, withPaths } from "./manifest-paths.ts";

/** Prints the manifests at or under the paths, with every overlay built, and returns the exit code. */
export function render(paths: string[]): Promise<number> {
  const given = paths.length > 0 ? paths : ["."];
  return withPaths(given, async () => {
    const { files, ...gathered } = await gatherFromDisk(rootOfPaths(given), given, new Map(), "ours");
    // The paths may be one part of a fleet, so what they name in other parts is left to `validate`.
    const resources = gathered.resources.map((resource) => ({ ...resource, references: [] }));
    const problems = allProblems(assembleManifests({ ...gathered, resources }));
    // Nothing is printed then, since what is left could pass for a whole fleet.
    if (problems.length > 0) printProblems(problems, console.error);
    else if (resources.length === 0) printNoManifests(given);
    if (problems.length > 0 || resources.length === 0) return 1;

    const plain = gathered.plain
      .filter((file) => files.resourcesOf(file).length > 0)
      .flatMap((file) => files.sourceOf(file).documents)
      .flatMap((document) => (document.kind === "parsed" ? candidatesIn(document.value).filter(isOurs) : []));
    const built = resources.flatMap(({ value }) => value ?? []);
    process.stdout.write([...plain, ...built].map(printValue).join("---\n"));
    return 0;
  });
}
