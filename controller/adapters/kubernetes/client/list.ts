import { setImmediate as nextTurn } from "node:timers/promises";
import { type Api, type CallOptions, hasStatus } from "./api.ts";

export type ApiObject = { metadata?: { name?: string; namespace?: string; uid?: string; resourceVersion?: string } };
export type Collection = { path: string; labelSelector?: string; fieldSelector?: string };
export type Page<Raw> = { items: Raw[] | null; metadata: { resourceVersion: string; continue?: string } };

const PAGE_SIZE = 500;
const MOST_RESTARTS = 2;
/** For `accept`. */
export const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
export const ONE_METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
/** For a write whose answer would only repeat its data. */
export const NO_ECHO: CallOptions = { accept: ONE_METADATA_ONLY };

/**
 * A consistent read. Each page is mapped as it arrives, so the whole objects are never all in memory. If the list has to
 * begin again, `map` sees an object twice.
 */
export async function list<Raw, Item>(
  api: Api,
  { path, labelSelector, fieldSelector }: Collection,
  map: (object: Raw) => Item,
  options?: CallOptions,
): Promise<{ items: Item[]; version: string }> {
  const items: Item[] = [];
  const readPage = (from: string | undefined): Promise<Page<Raw>> =>
    api.get(path, { ...options, query: { labelSelector, fieldSelector, limit: PAGE_SIZE, continue: from } });
  for (let [reading, next, restarts] = [readPage(undefined), undefined as string | undefined, 0]; ; ) {
    try {
      const page = await reading;
      next = page.metadata.continue;
      if (next) {
        // The server makes the next page while this one is mapped. It takes a turn for the request to leave.
        reading = readPage(next);
        reading.catch(() => undefined);
        await nextTurn();
      }
      for (const object of page.items ?? []) items.push(map(object));
      if (!next) return { items, version: page.metadata.resourceVersion };
    } catch (error) {
      // etcd was compacted past the first page. The server offers a token to go on with, but that would mix two moments.
      if (!next || !hasStatus(error, 410) || restarts++ === MOST_RESTARTS) throw error;
      [reading, next, items.length] = [readPage(undefined), undefined, 0];
    }
  }
}

/** The resource version of a list made now. It has no selector, with which the server would scan until something matched. */
export async function readVersion(api: Api, path: string, options?: CallOptions): Promise<string> {
  const page = await api.get<Page<unknown>>(path, { ...options, query: { limit: 1 }, accept: METADATA_ONLY });
  return page.metadata.resourceVersion;
}

/** `namespace/name`, or the name alone outside namespaces. */
export function keyOf({ metadata }: ApiObject): string {
  return metadata?.namespace ? `${metadata.namespace}/${metadata.name}` : `${metadata?.name}`;
}

export function versionOf({ metadata }: ApiObject): string {
  return metadata?.resourceVersion ?? "";
}

/** The resource versions of one kind are ordered as decimal numbers of any length. */
export function isNewer(version: string, than: string): boolean {
  return version.length === than.length ? version > than : version.length > than.length;
}
