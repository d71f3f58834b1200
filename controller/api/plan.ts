import type { DeprecatedApi } from "./cluster/api-servers.ts";
import type { Position } from "./config/manifest.ts";
import type { Json } from "./config/spec.generated.ts";
import type { CommitId } from "./config/template.ts";

// What a change to the config repo would do. `repool plan --format json` prints a `Plan` as it is.

/** What a reviewer most needs to see comes first. */
export const ACTIONS = ["Delete", "Orphan", "Replace", "Create", "Scale", "Update", "Move", "Repin"] as const;
export type PlanAction = (typeof ACTIONS)[number];

/** What `--fail-on` takes. */
export const FINDINGS = ["blocked", "downtime", "delete", "replace"] as const;
export type PlanFinding = (typeof FINDINGS)[number];

/** A side that is missing was not set. Fields that may hold credentials have neither. */
export type FieldChange = { field: string; before?: Json; after?: Json };

export type TemplateVersion = { repository?: string; path: string; ref: string; commit?: CommitId };

export type FileChange = { path: string; change: "added" | "changed" | "removed" };

export type FileDiff = FileChange & {
  /** The hunks of a unified diff. */
  patch?: string;
  /** What the patch does not show, as in `binary` or `now executable`. */
  note?: string;
};

/** Files that change in the same way for all these pools and stacks, which are named as commands take them. */
export type TemplateDiff = { of: string[]; files: FileDiff[] };

export type TemplateChange = {
  before?: TemplateVersion;
  after: TemplateVersion;
  /** Relative to the module. Absent if the earlier files cannot be read. */
  files?: FileChange[];
  /** How many commits are gained and lost, and the latest of those gained. Absent if there is no history to ask. */
  commits?: { gained: number; lost: number; latest: { id: CommitId; subject: string }[] };
};

export type Machines = {
  before: number;
  after: number;
  added: number;
  removed: number;
  /** The most that exist at once. */
  peak: number;
  /** False when an autoscaler sets the size and the cluster was not read: the figures are then upper bounds. */
  exact: boolean;
};

/** Pods, as `namespace/name`, that have the same outcome for the same reason. */
export type PodGroup = { reason: string; pods: string[] };

/** How the pods that run now would leave their nodes. */
export type Preflight = {
  nodes: number;
  pods: number;
  /** What would be lost with a machine. Nothing is built or drained while there is any. */
  data: { node: string; holder: string; reason: string }[];
  blocked: PodGroup[];
  /** Blocked too, because no remaining or new node would take them. */
  unfit: PodGroup[];
  /** Single replicas that are down while they move. */
  gaps: PodGroup[];
  surges: string[];
  jobs: string[];
};

export type Change = {
  cluster: string;
  kind: "NodePool" | "SharedStack";
  name: string;
  action: PlanAction;
  file: string;
  /** The pool or stack whose machines or resources it takes over. */
  movedFrom?: { cluster: string; name: string };
  /** Why the action is this one. */
  reasons: string[];
  fields: FieldChange[];
  template?: TemplateChange;
  machines?: Machines;
  /** Each completes "It waits for …". */
  waits: string[];
  notes: string[];
  /** Of a stack: the pools that are replaced if an output which they were given changes. */
  mayRoll?: string[];
  /** Whether it takes pods off any node. */
  drains?: true;
  preflight?: Preflight;
};

export type ClusterChange = { name: string; change: "added" | "changed" | "removed"; fields: FieldChange[] };

/** Something that the controller would refuse. */
export type PlanProblem = Partial<Position> & { message: string };

/** An API that a cluster has served requests for, and that the version it is upgraded to no longer has. */
export type RemovedApi = DeprecatedApi & { cluster: string };

export type Plan = {
  base: CommitId;
  /** Absent for a checkout. */
  head?: CommitId;
  changes: Change[];
  /** The steps in which pools and stacks are built, replaced or deleted. Those of one step go at the same time. */
  order?: string[][];
  diffs?: TemplateDiff[];
  clusters: ClusterChange[];
  problems: PlanProblem[];
  warnings: string[];
  /** Each is among the warnings too. */
  removedApis?: RemovedApi[];
  /** Pools and stacks that change or go, though it is not known what they run. The warnings say why. */
  unsure?: string[];
  /** The clusters whose pods were read. */
  observed: string[];
};
