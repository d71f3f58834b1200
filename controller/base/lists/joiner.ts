/** Makes one array of several, and gives the same one again until one of them is replaced, added or removed. */
export function joiner<Item, Joined>(join: (all: Item[]) => Joined): (...parts: (readonly Item[])[]) => Joined {
  let last: { parts: (readonly Item[])[]; joined: Joined } | undefined;
  return (...parts: (readonly Item[])[]): Joined => {
    if (last?.parts.length !== parts.length || last.parts.some((part, index) => part !== parts[index])) {
      // Not `flat`, which is far slower on long arrays.
      last = { parts, joined: join(([] as Item[]).concat(...parts)) };
    }
    return last.joined;
  };
}
