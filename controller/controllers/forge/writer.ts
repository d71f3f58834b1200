import type { CommitId } from "../../api/config/template.ts";
import type { CommitStatus, Forge, PullRequest } from "../../api/ports/forge.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { escapeCommands, markerFor, renderComment, type Section, sectionsOf } from "../../render/plan/comment.ts";

export type Edit = {
  sections: readonly Section[];
  /** Whether to comment on a request that has no comment of repool's yet. */
  mayCreate: boolean;
  /** Whether a section that is there already, and differs, is to stay. */
  shouldKeep(present: Section): boolean;
};

/** The one way for text to reach the forge. It reads first, and writes nothing that is there already. */
export class ForgeWriter {
  readonly #forge: Forge;
  readonly #redactor: Redactor;
  readonly #marker: string;

  constructor(forge: Forge, redactor: Redactor, path: string) {
    this.#forge = forge;
    this.#redactor = redactor;
    this.#marker = markerFor(path);
  }

  /** Returns whether it wrote. No forge can compare and swap, so whoever wrote must look again a little later. */
  async comment(request: PullRequest, { sections, mayCreate, shouldKeep }: Edit): Promise<boolean> {
    const forge = this.#forge;
    const comments = (await forge.ownComments(request)).filter(({ body }) => body.startsWith(this.#marker));
    const [comment, ...duplicates] = comments;
    if (!comment && !mayCreate) return false;
    const all = new Map(comments.toReversed().flatMap(({ body }) => sectionsOf(body).map((each) => [each.id, each])));
    for (const section of sections) {
      const [present, text] = [all.get(section.id), escapeCommands(this.#redactor.redact(section.text))];
      if (!present || (present.text !== text && !shouldKeep(present))) all.set(section.id, { ...section, text });
    }
    const body = renderComment(this.#marker, [...all.values()], forge.maxCommentChars);
    const differs = body !== comment?.body.replaceAll("\r\n", "\n");
    if (differs) await forge.writeComment(request, body, comment);
    // Two controllers began a comment at the same moment.
    for (const duplicate of duplicates) await forge.deleteComment(request, duplicate);
    return differs;
  }

  async check(
    commit: CommitId,
    ref: string,
    check: CommitStatus,
    shouldKeep?: (present: CommitStatus) => boolean,
  ): Promise<void> {
    const description = this.#redactor.redact(check.description);
    const present = (await this.#forge.checksOf(commit)).find(
      ({ name, pipeline }) => name === check.name && (check.pipeline ?? pipeline) === pipeline,
    );
    if (present && (shouldKeep?.(present) || (present.state === check.state && present.description === description)))
      return;
    await this.#forge.setCheck(commit, ref, { ...check, description });
  }

  async isOutsider({ fromFork, author }: PullRequest): Promise<boolean> {
    return fromFork && !(await this.#forge.mayWrite(author));
  }
}
