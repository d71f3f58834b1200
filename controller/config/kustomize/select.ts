import { quote } from "../manifest/problem.ts";
import { type Scalar, type Value, valueAt } from "../manifest/yaml/value.ts";
import { Refusal, refuseBuild } from "./refusal.ts";
import type { Item, ResourceList } from "./resource-list.ts";
import { settingAt } from "./scalars.ts";

// Which objects a `target` means.

const PATTERN = /^(?:[\w.:/@|()^$*+?-]|\\[.dw/-]|\[\^?(?:[\w.-]|\\[.dw-])+\])*$/;
const LABEL = "[A-Za-z0-9](?:[\\w.-]{0,61}[A-Za-z0-9])?";
const KEY = `(?:[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?/)?${LABEL}`;
const EXISTS = new RegExp(`^(!?) *(${KEY})$`);
const EQUALS = new RegExp(`^(${KEY}) *(==?|!=) *(${LABEL})?$`);
const AMONG = new RegExp(`^(${KEY}) +(in|notin) *\\( *(${LABEL}(?: *, *${LABEL})*) *\\)$`);
const LONGEST_TEXT = 253;

/**
 * Go's regular expressions take linear time, and JavaScript's need not. This takes only those that mean the same in
 * both, and that cannot backtrack far.
 */
export function patternOf({ text, at }: Scalar, ending = ""): (candidate: string) => boolean {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const isSimple = PATTERN.test(text) && !/\)[*+]|\(\?/.test(text) && count(/[*+]/g) <= 2 && count(/[(?]/g) <= 4;
  try {
    if (isSimple && text.length <= 1000) {
      const pattern = new RegExp(`^(?:${text})${ending}$`);
      return (candidate) => {
        if (candidate.length <= LONGEST_TEXT) return pattern.test(candidate);
        return refuseBuild(at, `${quote(candidate)} is too long to be matched with this pattern`);
      };
    }
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  const rule = "use only . | [ ] ( ) ?, and at most two of * and +, neither after a group";
  return refuseBuild(at, `the regular expression ${quote(text)} is wrong or not supported; ${rule}`);
}

/** A Kubernetes label selector, as a test of the labels or annotations. */
function requirementsOf({ text, at }: Scalar): (labels: Value | undefined) => boolean {
  const tests = (text.length <= 1000 ? text.split(/,(?![^(]*\))/) : [""]).map((part) => {
    const [, not, present] = EXISTS.exec(part.trim()) ?? [];
    if (present) return { key: present, passes: (value?: string): boolean => (value === undefined) === (not === "!") };
    const [, key, operator, values = ""] = EQUALS.exec(part.trim()) ?? AMONG.exec(part.trim()) ?? [];
    if (!key)
      refuseBuild(at, `the selector ${quote(text)} is wrong or not supported; use =, !=, in, notin, or a key alone`);
    const wanted: (string | undefined)[] = values.split(/ *, */);
    return { key, passes: (value?: string): boolean => wanted.includes(value) !== /^(!=|notin)$/.test(operator ?? "") };
  });
  return (labels) =>
    tests.every(({ key, passes }) => {
      const value = labels?.kind === "map" ? labels.fields.get(key)?.value : undefined;
      return passes(value && (value.kind === "scalar" ? value.text : ""));
    });
}

/** Compiles a setting only once an object gets as far as to be tested by it, since it may be for another tool's. */
function lazily<Subject>(
  target: Value,
  key: string,
  compile: (setting: Scalar) => (subject: Subject) => boolean,
): (subject: Subject) => boolean {
  let test: ((subject: Subject) => boolean) | undefined;
  return (subject) => {
    if (!test) {
      const setting = settingAt(target, key);
      test = setting ? compile(setting) : (): boolean => true;
    }
    return test(subject);
  };
}

/** Tests the `labelSelector` and `annotationSelector` of a target. */
export function metadataMatcher(target: Value): (item: Item) => boolean {
  const labels = lazily(target, "labelSelector", requirementsOf);
  const annotations = lazily(target, "annotationSelector", requirementsOf);
  return ({ value }) =>
    labels(valueAt(value, "metadata", "labels")) && annotations(valueAt(value, "metadata", "annotations"));
}

/** The items that the target could mean. */
export function candidatesFor(target: Value, list: ResourceList): Item[] {
  const name = valueAt(target, "name");
  const items = name?.kind === "scalar" && /^[\w-]+$/.test(name.text) ? list.named(name.text) : [...list.items];
  list.budget.spend(items.length);
  return items;
}

/** A patch's target. A name or namespace may be the object's first or its present one, but none between. */
export function selectItems(target: Value, list: ResourceList): Item[] {
  const matcher = (key: string): ((text: string) => boolean) => lazily(target, key, patternOf);
  const [group, version, kind] = [matcher("group"), matcher("version"), matcher("kind")];
  const [name, namespace, metadata] = [matcher("name"), matcher("namespace"), metadataMatcher(target)];
  return candidatesFor(target, list).filter((item) => {
    const { id, previous } = item;
    const first = previous[0] ?? id;
    try {
      if (!kind(id.kind) || !group(id.group) || !version(id.version)) return false;
      return (
        (name(id.name) || name(first.name)) && (namespace(id.namespace) || namespace(first.namespace)) && metadata(item)
      );
    } catch (error) {
      if (item.isOurs || !(error instanceof Refusal)) throw error;
      item.problems.push(...error.problems);
      return false;
    }
  });
}
