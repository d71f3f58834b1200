import type { ReadModuleLfs } from "../../api/ports/engine.ts";
import type { Repositories } from "../../api/ports/git.ts";
import { Failure } from "../../base/failure.ts";

/** No list covers a module's own repository, which the engine has just cloned. Any other that it names must be `allowed`. */
export function wireModuleLfs(all: Repositories, allowed: Repositories): ReadModuleLfs {
  return async (address, request): ReturnType<ReadModuleLfs> => {
    const { url, readLfs } = all.open(address);
    if (!readLfs) throw new Failure("TemplateInvalid", `${url} gives no LFS files`);
    return readLfs({ ...request, checkAddress: allowed.open });
  };
}
