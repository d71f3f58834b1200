/** `Map.groupBy`, which Node.js 20 lacks. Items with no key are left out. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key | undefined): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A Map or a WeakMap. */
type Table<Key, Value> = { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown };

/** `Map.getOrInsertComputed`, likewise. */
export function obtain<Key, Value>(map: Table<Key, Value>, key: Key, compute: () => Value): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = compute();
  map.set(key, value);
  return value;
}
