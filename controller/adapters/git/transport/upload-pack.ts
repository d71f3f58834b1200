import { writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { LARGE_FILE_MIB } from "../../../api/config/files.ts";
import { messageOf } from "../../../base/failure.ts";
import { FLUSH, packet, packReader } from "./framing.ts";
import type { GitLimits, Transport } from "./transport.ts";

/** Each includes those before it. A server that cannot filter sends `all`. */
const CONTENTS = ["commits", "trees", "smallFiles", "all"] as const;
export type PackContent = (typeof CONTENTS)[number];

export type PackRequest = {
  /** A filter never leaves these themselves out. */
  wants: readonly string[];
  content: PackContent;
  /** By default, all the history of a wanted commit. */
  depth?: 1;
  /** The server may leave out anything that these hold or descend from. */
  haveCommits?: readonly string[];
  /** The server may leave out anything that these hold. */
  haveTrees?: readonly string[];
};

/** Writes the pack to the file, and says what the server was in the end asked to put in it. */
export type Download = (request: PackRequest, offered: readonly string[], file: string) => Promise<PackContent>;

/** GitHub refuses a combined filter, so only these plain ones are used. Git leaves out a blob that reaches the limit. */
const FILTERS = {
  commits: "tree:0",
  trees: "blob:none",
  smallFiles: `blob:limit=${LARGE_FILE_MIB * 2 ** 20 + 1}`,
  all: undefined,
};
/**
 * Of each group, the first that the server offers. Azure DevOps refuses a client without `multi_ack`. `thin-pack` is
 * left out, since a delta's base may be a file that was never fetched.
 */
const ASKED = [["multi_ack_detailed"], ["multi_ack"], ["side-band-64k", "side-band"], ["ofs-delta"], ["no-progress"]];
/** A server that is slow, busy or out of reach, or a pack past the limit. */
const TROUBLE = / within [\d.]+s|HTTP (429|50[2-4])|cannot reach the server|the pack is larger/;

/** Whether it is worth asking in a way that costs more. The protocol has no word for a refusal, so servers use their own. */
export function mayBeRefusal(error: unknown): boolean {
  return !TROUBLE.test(messageOf(error));
}

/** isomorphic-git can neither ask for a filter nor take a pack that does not fit in memory. */
export function createDownload(transport: Transport, { maxPackBytes }: GitLimits): Download {
  const [accepted, refused] = [new Set<PackContent>(), new Set<PackContent>()];

  async function save(request: Buffer, file: string): Promise<void> {
    const handle = await open(file, "w", 0o600);
    try {
      const reader = packReader();
      let bytes = 0;
      await transport.stream(request, (chunk) => {
        bytes += chunk.length;
        if (bytes > maxPackBytes) throw new Error(`the pack is larger than ${maxPackBytes / 2 ** 20} MiB`);
        // While a reader waits, undici goes on reading the socket, and copies all that it holds for each HTTP chunk.
        // So a write that let the event loop turn would take memory without bound, and ever more time.
        writeFileSync(handle.fd, reader.take(chunk));
      });
      reader.end();
    } finally {
      await handle.close();
    }
  }

  return async function download(request, offered, file): Promise<PackContent> {
    const allowed = CONTENTS.slice(CONTENTS.indexOf(request.content)).filter((each) => !refused.has(each));
    const [content = "all", next] = offered.includes("filter") ? allowed : [];
    try {
      await save(requestText({ ...request, content }, offered), file);
      accepted.add(content);
      return content;
    } catch (error) {
      // A server may allow only some filters, and does not list them. Azure DevOps fails on a size limit, and an old git
      // hangs up on `tree:0`. A refusal that does not name the filter may have been bad luck, so it is not remembered.
      const blamesFilter = /\bfilter/i.test(messageOf(error));
      const isSuspect = !accepted.has(content) && mayBeRefusal(error) && !/not our ref/.test(messageOf(error));
      if (next === undefined || !(blamesFilter || isSuspect)) throw error;
      const taken = await download({ ...request, content: next }, offered, file);
      if (blamesFilter) refused.add(content);
      return taken;
    }
  };
}

/** Version 0 of the protocol, in one round: it names all that the client has, and says `done` at once. */
function requestText(request: PackRequest, offered: readonly string[]): Buffer {
  const { wants, content, depth, haveCommits = [], haveTrees = [] } = request;
  const filter = FILTERS[content];
  const deepens = depth !== undefined && offered.includes("shallow");
  const asked = ASKED.flatMap((group) => group.find((each) => offered.includes(each)) ?? []);
  const capabilities = [...asked, ...(filter ? ["filter"] : [])].join(" ");
  const first = [
    ...[...new Set(wants)].map((oid, index) => `want ${oid}${index === 0 ? ` ${capabilities}` : ""}`),
    ...(deepens ? [`deepen ${depth}`] : []),
    ...(filter ? [`filter ${filter}`] : []),
  ];
  const second = [...[...new Set([...haveCommits, ...haveTrees])].map((oid) => `have ${oid}`), "done"];
  const framed = (lines: string[]): string => lines.map((line) => packet(`${line}\n`)).join("");
  return Buffer.from(framed(first) + FLUSH + framed(second));
}
