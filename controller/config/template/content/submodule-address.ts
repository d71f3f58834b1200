import posix from "node:path/posix";
import { parseGitConfig } from "../../../api/config/git-config.ts";
import { Failure } from "../../../base/failure.ts";

export const SUBMODULES_FILE = ".gitmodules";

const RELATIVE = /^\.\.?\//;
/** A URL's scheme and host, or the host of `host:path`. Whatever has neither is a local path. */
const SERVER = /^(?!file:\/\/)([a-z][a-z\d+.-]*:\/\/[^/]*\/?|[^/]+:\/?)/i;

/** Where the submodule at a path is fetched from. `parent` is the address of the repository that holds it. */
export function submoduleAddress(gitmodules: string, path: string, parent: string): string {
  const settings = parseGitConfig(SUBMODULES_FILE, gitmodules);
  const key = [...settings].findLast(([name, value]) => /^submodule\..*\.path$/.test(name) && value === path)?.[0];
  const url = key && settings.get(key.replace(/path$/, "url"));
  if (!url) throw new Failure("TemplateInvalid", `${SUBMODULES_FILE} gives no url for it`);
  if (RELATIVE.test(url)) return relativeTo(parent, url);
  if (SERVER.test(url)) return url;
  if (SERVER.test(parent)) {
    throw new Failure("TemplateNotAllowed", "its url is a local path, which a remote repository may not name");
  }
  if (/^(\/|file:\/\/)/i.test(url)) return url;
  throw new Failure("TemplateInvalid", "its url is a path that starts with none of /, ./ and ../");
}

/** As in git, `../other.git` is beside the parent. */
function relativeTo(parent: string, url: string): string {
  const server = SERVER.exec(parent)?.[0] ?? "/";
  const path = posix.join(parent.slice(server.length), url).replace(/\/$/, "");
  if (/^\.\.?(\/|$)/.test(path)) throw new Failure("TemplateInvalid", "its url leads above the top of the server");
  // A parent at the top of its server has no path, and the url must not run on into the server's name.
  return /[/:]$/.test(server) ? server + path : `${server}/${path}`;
}
