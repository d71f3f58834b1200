import { basename } from "node:path/posix";
import type { Environment } from "../../adapters/os/process.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { sha256 } from "../../base/hash.ts";
import type { OnProgress } from "../progress.ts";
import { extract } from "./archive.ts";
import type { Release } from "./releases.ts";

const SILENCE_LIMIT_MS = 60_000;
const SIZE_LIMIT_BYTES = 512 * 2 ** 20;

type Options = { environment: Environment; onProgress?: OnProgress | undefined; signal?: AbortSignal | undefined };
type OnBytes = (receivedBytes: number, totalBytes: number | undefined) => void;

/** Returns the program's bytes, once the download has matched its checksum. */
export async function downloadRelease(name: string, release: Release, options: Options): Promise<Buffer> {
  const { onProgress } = options;
  const { url, version, checksum, member } = release;
  const how = checksum.kind === "pinned" ? "its pinned checksum" : `its maker's published checksum (none is pinned)`;
  onProgress?.({
    kind: "step",
    message: `Downloading ${name} ${version} from ${new URL(url).host}, to verify against ${how}`,
  });

  const expected =
    checksum.kind === "pinned" ? checksum.sha256 : await publishedChecksum(checksum.url, basename(url), options);
  const body = await get(url, options, (receivedBytes, totalBytes) => {
    onProgress?.({ kind: "download", name, receivedBytes, totalBytes });
  });
  const actual = sha256(body);
  if (actual !== expected) {
    throw new Failure("SandboxFailed", `${url} has the wrong checksum: expected SHA-256 ${expected}, got ${actual}`);
  }
  return member ? extract(body, member) : body;
}

/** The file is one bare checksum, or `sha256sum` output. */
async function publishedChecksum(url: string, file: string, options: Options): Promise<string> {
  const text = (await get(url, options)).toString();
  for (const line of text.split("\n")) {
    const [, sha256, listed = file] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/i.exec(line.trim()) ?? [];
    if (sha256 && basename(listed) === file) return sha256.toLowerCase();
  }
  throw new Failure("SandboxFailed", `${url} has no checksum for ${file}`);
}

async function get(url: string, { environment, signal }: Options, onBytes?: OnBytes): Promise<Buffer> {
  // Node.js's own fetch knows no proxy. This one is loaded late, since most starts download nothing.
  const [{ fetch }, { createDispatcher }] = await Promise.all([
    import("undici"),
    import("../../adapters/proxy/dispatcher.ts"),
  ]);
  const request = new AbortController();
  const cancel = (): void => request.abort();
  const silence = setTimeout(() => request.abort(new Error("the server went silent")), SILENCE_LIMIT_MS);
  signal?.addEventListener("abort", cancel);
  let receivedBytes = 0;
  try {
    signal?.throwIfAborted();
    const response = await fetch(url, {
      dispatcher: createDispatcher(environment),
      signal: request.signal,
      headers: { "accept-encoding": "identity" },
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const totalBytes = Number(response.headers.get("content-length")) || undefined;
    const chunks: Uint8Array[] = [];
    for await (const chunk of response.body ?? []) {
      silence.refresh();
      chunks.push(chunk);
      receivedBytes += chunk.length;
      if (receivedBytes > SIZE_LIMIT_BYTES) throw new Error("it is larger than any release");
      onBytes?.(receivedBytes, totalBytes);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    const what = receivedBytes > 0 ? `broke off after ${receivedBytes} bytes` : "failed";
    throw new Failure("SandboxFailed", `downloading ${url} ${what}: ${rootCause(error)}`);
  } finally {
    cancel();
    clearTimeout(silence);
    signal?.removeEventListener("abort", cancel);
  }
}

/** fetch itself says only "fetch failed". */
function rootCause(error: unknown): string {
  return (error instanceof Error && error.cause !== undefined && rootCause(error.cause)) || messageOf(error);
}
