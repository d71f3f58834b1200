import {
  fieldsOf,
  itemsOf,
  mapOf,
  quotedText,
  type Scalar,
  scalarAt,
  type Value,
  valueAt,
  withValueAt,
} from "../manifest/yaml/value.ts";
import type { Stage } from "./patches.ts";
import { refuseBuild } from "./refusal.ts";
import { needsQuotes, requireText, settingAt } from "./scalars.ts";
import { patternOf } from "./select.ts";

// The fields of a kustomization that change every object.

const IMAGE_ENDING = "(:[\\w.{}-]*)?(@sha256:[\\w.{}-]*)?";

export function applyNames({ kustomization, list }: Stage): void {
  function rename(setting: string, key: "name" | "namespace", compose: (old: string, given: string) => string): void {
    const given = settingAt(kustomization.value, setting);
    if (!given) return;
    // One may take the name that the next is about to give up, so none has its new name until all have lost the old.
    const items = [...list.items];
    for (const item of items) list.change(item, given.at, () => undefined);
    for (const item of items) {
      const text = compose(item.id[key], given.text);
      if (item.isOurs && needsQuotes(text, "1.1"))
        refuseBuild(given.at, `Kustomize would not keep the ${key} ${text} as text`);
      item.previous.push(item.id);
      item.id = { ...item.id, [key]: text };
      item.value = withValueAt(item.value, ["metadata", key], quotedText(text, given.at), given.at);
      list.add(item, given.at);
    }
  }
  rename("namespace", "namespace", (_, namespace) => namespace);
  rename("namePrefix", "name", (name, prefix) => prefix + name);
  rename("nameSuffix", "name", (name, suffix) => name + suffix);
}

/** Selectors and pod templates get labels only in Kubernetes' own kinds, so for ours the options change nothing. */
export function applyMetadata({ kustomization: { value: settings }, list }: Stage): void {
  function set(map: "labels" | "annotations", pairs: Value | undefined): void {
    for (const field of fieldsOf(pairs)) {
      const { key, at } = field;
      requireText(key, field);
      const text = quotedText(settingAt(pairs, key)?.text ?? "", field.value.at);
      for (const item of [...list.items]) {
        list.change(item, at, (value) => {
          const old = valueAt(value, "metadata", map);
          if (old && old.kind !== "map") refuseBuild(old.at, `metadata.${map} must be a map`);
          if (needsQuotes(key, "1.2")) refuseBuild(at, `Kustomize would not keep the key ${key} as text`);
          return withValueAt(value, ["metadata", map, key], text, at);
        });
      }
    }
  }
  for (const entry of itemsOf(valueAt(settings, "labels"))) {
    for (const field of itemsOf(valueAt(entry, "fields"))) {
      const [kind, group] = [settingAt(field, "kind")?.text, settingAt(field, "group")?.text];
      const fits = [...list.items].some(({ id }) => (kind ?? id.kind) === id.kind && (group ?? id.group) === id.group);
      if (fits) refuseBuild(field.at, "repool does not support labels in other fields of its manifests; use a patch");
    }
    set("labels", valueAt(entry, "pairs"));
  }
  set("labels", valueAt(settings, "commonLabels"));
  set("annotations", valueAt(settings, "commonAnnotations"));
}

/** Kustomize looks for containers at any depth of any kind, so it finds those of a gate's Job. */
export function applyImages({ kustomization: { value: settings }, list }: Stage): void {
  const rules = ["images", "imageTags"].flatMap((key) => itemsOf(valueAt(settings, key)));
  function within(value: Value, holdsContainers: boolean): Value {
    if (value.kind === "scalar") return value;
    if (value.kind === "map") {
      const fields = fieldsOf(value).map((field) => ({
        ...field,
        value: within(field.value, field.key === "containers" || field.key === "initContainers"),
      }));
      return mapOf(fields, value.at);
    }
    const items = value.items.map((each) => {
      const item = within(each, false);
      const image = holdsContainers ? scalarAt(item, "image") : undefined;
      return image ? withValueAt(item, ["image"], rules.reduce(retag, image), image.at) : item;
    });
    return { ...value, items };
  }
  if (rules.length === 0) return;
  for (const item of [...list.items]) list.change(item, item.value.at, (value) => within(value, false));
}

function retag(image: Scalar, rule: Value): Scalar {
  const wanted = settingAt(rule, "name");
  if (wanted && /[|^$]/.test(wanted.text)) refuseBuild(wanted.at, "give the name of one image");
  if (!wanted || !patternOf(wanted, IMAGE_ENDING)(image.text)) return image;
  const [newName, newTag, digest, suffix] = ["newName", "newTag", "digest", "tagSuffix"].map(
    (key) => settingAt(rule, key)?.text,
  );
  // A colon before the first slash is a port's.
  const [, name = "", oldTag = "", oldDigest = ""] =
    /^((?:[^/]+\/)?[^:@]*)(?::([^@]*))?(?:@(.*))?$/s.exec(image.text) ?? [];
  const [tag, pin] = newTag || digest ? [newTag, digest] : suffix ? [oldTag + suffix, ""] : [oldTag, oldDigest];
  const text = `${newName ?? name}${tag ? `:${tag}` : ""}${pin ? `@${pin}` : ""}`;
  if (needsQuotes(text, "1.1")) refuseBuild(rule.at, `Kustomize would not keep the image ${text} as text`);
  return quotedText(text, rule.at);
}
