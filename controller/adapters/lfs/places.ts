// An LFS server names further addresses, and the allow-list knows only repositories and the places above them.

/** Forges serve a repository's LFS files below its address. An encoded slash could lead out of there. */
const BELOW_REPOSITORY = /^(?!.*%(?:2f|5c))(.+?)(?:(\.git)\/|\/info\/lfs(?:\/|$))/i;
/** Where github.com sends every repository's clients. */
const GITHUB_ORIGINS = [
  "https://lfs.github.com",
  "https://github-cloud.githubusercontent.com",
  "https://github-cloud.s3.amazonaws.com",
];

/** The repository whose LFS files are at a URL, as far as its path shows that. */
export function repositoryAbove({ origin, pathname }: URL): string | undefined {
  const [, path, suffix = ""] = BELOW_REPOSITORY.exec(pathname) ?? [];
  return path === undefined ? undefined : origin + path + suffix;
}

/**
 * Throws unless the URL belongs to the repository whose web address is `own`, or `checkAddress` accepts it. Returns the
 * address that was accepted, if one had to be.
 */
export function checkLfsPlace(url: URL, own: URL | undefined, checkAddress: (url: string) => void): string | undefined {
  const repository = repositoryAbove(url);
  // A forge takes a name in any case, and answers with its own spelling.
  const bare = (address: string): string => address.toLowerCase().replace(/\.git$/, "");
  if (repository !== undefined && own && bare(repository) === bare(own.href)) return undefined;
  if (own?.origin === "https://github.com" && GITHUB_ORIGINS.includes(url.origin)) return undefined;
  const place = repository ?? url.origin;
  try {
    checkAddress(place);
    return place;
  } catch (refusal) {
    if (repository !== undefined) throw refusal;
    // The list may name one bucket of a store. The first refusal has the better advice, since this path is one file's.
    try {
      checkAddress(url.origin + url.pathname);
      return url.origin + url.pathname;
    } catch {
      throw refusal;
    }
  }
}
