/** Engine errors that end by themselves, and say nothing about the template. */
export const TRANSIENT_ERRORS = ["InsufficientCapacity", "QuotaExceeded", "Throttled", "NetworkError"] as const;
/** Those, and a run whose pod went away or did not start. */
export type TransientError = (typeof TRANSIENT_ERRORS)[number] | "EngineUnavailable";

export function isTransient(reason: string | undefined): reason is TransientError {
  return reason === "EngineUnavailable" || TRANSIENT_ERRORS.some((each) => each === reason);
}

/** Why something outside repool's control did not work. Code branches on these, never on the message. */
export type FailureCode =
  /** A repository could not be listed, fetched or pushed. */
  | "GitUnavailable"
  /** The config branch or path does not exist. */
  | "ConfigNotFound"
  /** A template's tag, branch, commit or path does not exist. */
  | "TemplateNotFound"
  /** A template breaks the contract, or the pool's inputs do not fit it. */
  | "TemplateInvalid"
  /** A `tag` and a `commit` disagree, or a tag no longer names the commit that was reviewed. */
  | "TagMoved"
  /** A template's repository is not on the allow-list, or its ref would get round the review rules. */
  | "TemplateNotAllowed"
  /** The config branch has a commit that breaks the review rules. */
  | "NotApproved"
  | "ForgeUnavailable"
  | "ClusterUnavailable"
  /** The connection leads to a cluster other than the one in `spec.uid`, or else the one first seen under that name. */
  | "WrongCluster"
  /** The cluster's pools were accepted from another history, branch or path. */
  | "ForeignSource"
  /** Someone else wrote first. Read again and decide again. */
  | "Conflict"
  /** A Secret, file or variable named in `env` or `secretInputs` is missing or not allowed. */
  | "CredentialUnavailable"
  | "EngineMissing"
  | "EngineFailed"
  | "EngineUnavailable"
  | TransientError
  /** A plan would touch machines in service. */
  | "UnsafePlan"
  /** The check just before a destroy found something that depends on the machines. */
  | "NotDrained"
  | "NodesNotReady"
  /** No member of etcd answers, or etcd refused a request. */
  | "EtcdUnavailable"
  /** A step could cost etcd its quorum. */
  | "QuorumAtRisk"
  /** No snapshot of etcd could be stored. */
  | "SnapshotFailed"
  /** Machines may be running that are in no state. */
  | "PossibleLeak"
  /** A record or snapshot is missing, damaged, too large, or from a newer release. */
  | "StoreUnreadable"
  /** The backup in git, or its key, is missing or cannot be trusted. */
  | "BackupUnreadable"
  | "ListenFailed"
  | "SandboxFailed";

/** An expected failure, whose message is written for the person who will fix it. */
export class Failure extends Error {
  readonly code: FailureCode;

  constructor(code: FailureCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function isFailure(error: unknown, code: FailureCode): error is Failure {
  return error instanceof Failure && error.code === code;
}

/** Any error that is not a `Failure` is a bug. */
export function reasonOf(error: unknown): FailureCode | "InternalError" {
  return error instanceof Failure ? error.code : "InternalError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
