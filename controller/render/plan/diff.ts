import type { FileDiff, TemplateDiff } from "../../api/plan.ts";
import { named } from "../../base/words.ts";

// These lines quote untrusted text, which each format must escape.

export function diffHeading({ of }: TemplateDiff): string {
  return `Template diff of ${named(of, 10)}`;
}

export function diffLines({ path, change, patch, note }: FileDiff): string[] {
  return [
    `--- ${change === "added" ? "/dev/null" : `a/${path}`}`,
    `+++ ${change === "removed" ? "/dev/null" : `b/${path}`}`,
    ...(patch?.split("\n") ?? []),
    ...(note ? [`(${note})`] : []),
  ];
}
