// Generated from schemas/*.json by `npm run generate`. Do not edit.
export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export interface SecretKey {
  /**
   * The Secret's name.
   */
  name: string;
  /**
   * The key in the Secret's data.
   */
  key: string;
}

export interface Connection {
  /**
   * A context of the controller's kubeconfig.
   */
  context?: string;
  /**
   * A kubeconfig in `repool-system` of that default cluster, offered by `--allow-kubeconfigs`.
   */
  secret?: SecretKey;
}

export interface StateSpec {
  /**
   * The backend's type, such as `s3`.
   */
  backend: string;
  /**
   * The backend's settings. Credentials belong in each pool's `env`.
   */
  config: Record<string, Json>;
}

export interface PrometheusSpec {
  /**
   * Its address as the controller reaches it, without `/api/v1` or credentials.
   */
  url: string;
  /**
   * HTTP headers to send, such as `Authorization` or `X-Scope-OrgID`. Each has either `value` or `secret`.
   */
  headers: {
    /**
     * The header's name.
     */
    name: string;
    /**
     * The value itself. It is in git, so never use this for a secret.
     */
    value?: string;
    /**
     * A Secret in the managed cluster's `repool-system`, offered by `--allow-secrets`.
     */
    secret?: SecretKey;
  }[];
}

export interface Window {
  /**
   * A cron expression for when it opens, such as `0 2 * * 6`.
   */
  start: string;
  /**
   * How long it stays open.
   */
  duration: string;
  /**
   * An IANA time zone, such as `Europe/Berlin`.
   */
  timeZone: string;
}

export interface ClusterSpec {
  /**
   * Either `context` or `secret`. By default, the cluster that repool runs in, or else the current context.
   */
  connection?: Connection;
  /**
   * The UID of the cluster's `kube-system` namespace, by default the first one seen. repool refuses any other cluster.
   */
  uid?: string;
  /**
   * The UID of a lost cluster that had this name. Its pools and stacks are taken over from its backup, once. It needs `uid`.
   */
  restoreFrom?: string;
  /**
   * If true, every pool and stack of the cluster is suspended, as by its own `suspend`. `repool pause CLUSTER` needs no commit.
   */
  suspend: boolean;
  /**
   * The input `kubernetes_version` of each pool and stack whose template declares it and whose manifest does not set it. A change upgrades the control plane, and then the workers.
   */
  kubernetesVersion?: string;
  /**
   * How new nodes join, if templates do not arrange that themselves.
   */
  join?: {
    /**
     * Gives templates that declare `repool_join` a bootstrap token, valid only while nodes are expected.
     */
    kubeadm: {
      /**
       * The API server's URL, as new nodes reach it. By default it is the one in the ConfigMap `kube-public/cluster-info`, and for `repool create` a stack's output `api_endpoint`.
       */
      endpoint?: string;
      /**
       * For a control-plane pool: the Secret in `repool-system` with the cluster's CAs and their keys, offered by `--allow-secrets`.
       */
      certificatesSecret?: string;
    };
  };
  /**
   * Where new generations keep their state, by default in Secrets. Existing ones keep their backend.
   */
  state?: StateSpec;
  /**
   * The server that answers the pools' metric gates.
   */
  prometheus?: PrometheusSpec;
  /**
   * How many pools may roll at once, not counting first builds and scaling.
   */
  maxConcurrentRollouts: number;
  /**
   * When rollouts and changes to stacks may begin, by default at any time.
   */
  windows: Window[];
  /**
   * The scheduled plan that reports what has changed outside git. It is never applied.
   */
  drift: {
    /**
     * If false, no such plan runs.
     */
    enabled: boolean;
    /**
     * A cron expression. The pools are spread over the hour that follows.
     */
    schedule: string;
    /**
     * An IANA time zone, such as `Europe/Berlin`.
     */
    timeZone: string;
  };
}

export interface MovedFrom {
  /**
   * The name that it had. By default, its present one.
   */
  name?: string;
  /**
   * The Cluster that it had, which must be the same Kubernetes cluster. By default, its present one.
   */
  cluster?: string;
}

export interface TemplateSpec {
  /**
   * The address of an allowed git repo, without credentials. By default, `--default-templates` or else the built-in templates.
   */
  repository?: string;
  /**
   * The module's directory, from the repository's root.
   */
  path: string;
  /**
   * A git tag. The pool does not follow it if it moves.
   */
  tag?: string;
  /**
   * A full commit hash. With `tag` too, the two must agree.
   */
  commit?: string;
  /**
   * A git branch, whose tip the pool follows.
   */
  branch?: string;
  /**
   * A version range, such as `^1.4`. The pool follows the highest tag that matches.
   */
  semver?: string;
}

export interface SecretInput {
  /**
   * The template's variable.
   */
  name: string;
  /**
   * A Secret in the managed cluster's `repool-system`, offered by `--allow-secrets`.
   */
  secret: SecretKey;
}

export interface EnvVariable {
  /**
   * The variable's name.
   */
  name: string;
  /**
   * A Secret, as for `secretInputs`.
   */
  secret?: SecretKey;
  /**
   * The value itself. It is in git, so never use this for a secret.
   */
  value?: string;
  /**
   * Takes the value from a file on the controller's machine.
   */
  file?: string;
  /**
   * If true, takes the value of the controller's own variable of this name.
   */
  inherit?: boolean;
}

export interface Taint {
  /**
   * The taint's key, outside `repool.dev/`.
   */
  key: string;
  /**
   * The taint's value.
   */
  value: string;
  /**
   * What happens to pods that do not tolerate the taint.
   */
  effect: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

export type EngineName = "opentofu" | "terraform";

export interface Gate {
  /**
   * If true, waits for `repool approve`, or for `approved` to name the new generation.
   */
  manual: boolean;
  /**
   * The one generation that may pass this manual gate.
   */
  approved?: string;
  /**
   * The `spec` of a Job that must succeed in `repool-system`. Its containers get `REPOOL_CLUSTER`, `REPOOL_POOL` and `REPOOL_GENERATION`.
   */
  job?: Record<string, Json>;
}

export interface MetricGate {
  /**
   * What the status calls it.
   */
  name: string;
  /**
   * A PromQL query. `$nodes` stands for a regular expression that matches the names of the new nodes.
   */
  query: string;
  /**
   * The lowest value that any series may have.
   */
  min?: number;
  /**
   * The highest value that any series may have.
   */
  max?: number;
  /**
   * The lowest average, as a multiple of what the old nodes had before their drain.
   */
  minRatio?: number;
  /**
   * The highest average, as a multiple of what the old nodes had before their drain.
   */
  maxRatio?: number;
  /**
   * How long it may be past a limit before the pool goes back.
   */
  for: string;
}

export interface Upstream {
  /**
   * Its Cluster. By default, this pool's.
   */
  cluster?: string;
  /**
   * Its name.
   */
  pool: string;
  /**
   * How long it must have been Ready with that change.
   */
  for: string;
}

export interface RolloutSpec {
  /**
   * How long a new machine has to become a Ready node before it is replaced.
   */
  joinTimeout: string;
  /**
   * How long new nodes must stay Ready before workloads move onto them.
   */
  minReady: string;
  /**
   * How long a moved workload has to become Ready again before the pool goes back.
   */
  healthTimeout: string;
  /**
   * How long load balancers get to forget a node before its pods move.
   */
  loadBalancerDelay: string;
  /**
   * How long a machine is kept after its node has left the load balancers, if the cluster has a Service of type `LoadBalancer` or `NodePort`.
   */
  deregistrationDelay: string;
  /**
   * How a single replica moves. `Surge` starts a second pod first where it can, `Evict` accepts a gap, and `Wait` blocks until someone moves it.
   */
  singleReplica: "Surge" | "Evict" | "Wait";
  /**
   * How long the drained machines are kept after the last pod has moved. If workloads fail on the new nodes meanwhile, the pool goes back.
   */
  soak: string;
  /**
   * If true, one new machine takes one node's pods and passes the soak before the rest are built. It needs `unit: machine`.
   */
  canary: boolean;
  /**
   * How many machines may exist beyond `count`, rounded up. Less than `100%` rolls in waves, and needs `unit: machine`.
   */
  maxSurge: number | string;
  /**
   * How many nodes may be out of service before their replacements are Ready. A percentage is rounded down, but to at least 1 if there is no surge.
   */
  maxUnavailable: number | string;
  /**
   * If false, a control-plane pool changes its members without first pushing an encrypted snapshot of etcd to git.
   */
  etcdSnapshot: boolean;
  /**
   * How many nodes may lose pods at once, for storage that keeps its replicas on the nodes. By default all of them.
   */
  maxDrainingNodes?: number;
  /**
   * How long a drain may take before the remaining pods are deleted, despite budgets and annotations. By default nothing is forced.
   */
  forceAfter?: string;
  /**
   * Checks that a rollout must pass.
   */
  gates: {
    /**
     * Passed once the new nodes serve, before any old one is cordoned.
     */
    beforeDrain?: Gate;
    /**
     * Passed after the drain and the soak, before the old machines are destroyed.
     */
    beforeDestroy?: Gate;
    /**
     * Queries to the Cluster's `prometheus`, which must stay within their limits through every soak.
     */
    metrics: MetricGate[];
  };
  /**
   * Pools that must be Ready with a change before this pool rolls to it.
   */
  after: Upstream[];
}

export interface NodeCondition {
  /**
   * The condition's type, such as `KernelDeadlock`.
   */
  type: string;
  /**
   * The status that means trouble.
   */
  status: "True" | "False";
  /**
   * How long it must have had that status.
   */
  for: string;
}

export interface NodePoolSpec {
  /**
   * The name of the Cluster that the nodes join.
   */
  cluster: string;
  /**
   * What the pool was called before. It takes over the machines of that pool, and none is replaced.
   */
  movedFrom?: MovedFrom;
  /**
   * `ControlPlane` nodes each run etcd and an API server, and are replaced one at a time. It cannot change.
   */
  role: "Worker" | "ControlPlane";
  /**
   * How many nodes the pool has. Give either this or `autoscaling`.
   */
  count?: number;
  /**
   * Leaves a cloud group's size to the cluster autoscaler.
   */
  autoscaling?: {
    /**
     * The fewest nodes, and the size of the first build.
     */
    min: number;
    /**
     * The most nodes.
     */
    max: number;
  };
  /**
   * The root module that builds the machines. Give one of `tag`, `branch`, `semver` and `commit`, or `tag` with `commit`, or none to follow repool's release.
   */
  template: TemplateSpec;
  /**
   * Values for the template's variables, other than `repool`, `repool_join` and `repool_secrets`. A change rolls the pool.
   */
  inputs: Record<string, Json>;
  /**
   * Variables whose values come from Secrets, read once for each generation. Adding or removing a name rolls the pool; a new value does not.
   */
  secretInputs: SecretInput[];
  /**
   * The engine's environment variables, read for each run. Each has one of `secret`, `value`, `file` and `inherit`.
   */
  env: EnvVariable[];
  /**
   * The SharedStacks whose outputs the template gets.
   */
  uses: string[];
  /**
   * Labels to patch onto the Nodes, other than `repool.dev/` keys and control-plane roles.
   */
  labels: {
    [k: string]: string;
  };
  /**
   * Annotations to patch onto the Nodes. Of the `repool.dev/` keys, only `repool.dev/data` is allowed.
   */
  annotations: {
    [k: string]: string;
  };
  /**
   * Taints to patch onto the Nodes. Changing a `NoExecute` taint rolls the pool instead, to respect budgets.
   */
  taints: Taint[];
  /**
   * The program that applies the template.
   */
  engine: {
    /**
     * `opentofu` runs `tofu`, and `terraform` runs `terraform`. A change rolls the pool.
     */
    name: EngineName;
    /**
     * A version range for new generations, such as `>=1.8`.
     */
    version?: string;
  };
  /**
   * How new nodes take over from old ones.
   */
  rollout: RolloutSpec;
  /**
   * How nodes that stay NotReady, have vanished or are about to go are replaced.
   */
  healing: {
    /**
     * If false, such nodes are only reported, except for the new machines of a rollout.
     */
    enabled: boolean;
    /**
     * How long a node must be down before it is replaced.
     */
    after: string;
    /**
     * When more nodes than this are down, the network is suspected and none is replaced. A percentage is rounded down, but to no less than 1.
     */
    maxUnhealthy: number | string;
    /**
     * The notices that get a node replaced while it still runs. Well-known ones are built in.
     */
    interruptions: {
      /**
       * If false, notices are ignored.
       */
      enabled: boolean;
      /**
       * The keys of more taints that are notices.
       */
      taints: string[];
      /**
       * More Node conditions that are notices. Each overrides a built-in one of its type.
       */
      conditions: NodeCondition[];
    };
  };
  /**
   * Machines older than this are replaced inside the Cluster's windows, a tenth of the pool at a time, or a whole group. By default they are kept.
   */
  maxNodeAge?: string;
  /**
   * Nodes made outside repool, to drain but not destroy once this pool is Ready.
   */
  replaces?: {
    /**
     * A node must have all of these labels. At least one is needed.
     */
    matchLabels: {
      [k: string]: string;
    };
  };
  /**
   * If true, acts like `repool pause`. Afterwards each time limit gets up to five more minutes.
   */
  suspend: boolean;
  /**
   * Whether the machines stay or are destroyed when the manifest leaves git. `Delete` must be accepted beforehand.
   */
  deletionPolicy: "Retain" | "Delete";
  /**
   * Any new text rolls the pool, or retries one that has failed. A timestamp is customary.
   */
  restartedAt?: string;
}

export interface SharedStackSpec {
  /**
   * The name of the Cluster whose pools may use it.
   */
  cluster: string;
  /**
   * What the stack was called before. It takes over the resources of that stack, and no pool rolls.
   */
  movedFrom?: MovedFrom;
  /**
   * The root module, chosen as a pool's is.
   */
  template: TemplateSpec;
  /**
   * Values for the template's variables.
   */
  inputs: Record<string, Json>;
  /**
   * Variables whose values come from Secrets, read each time that the stack is applied.
   */
  secretInputs: SecretInput[];
  /**
   * Environment variables for the engine, as a pool's.
   */
  env: EnvVariable[];
  /**
   * The program that applies the template.
   */
  engine: {
    /**
     * `opentofu` runs `tofu`, and `terraform` runs `terraform`.
     */
    name: EngineName;
    /**
     * A version range, such as `>=1.8`.
     */
    version?: string;
  };
  /**
   * What happens to a plan that deletes or replaces something. `Block` reports it and waits. `InPlace` applies it. `BlueGreen` builds a second stack, rolls the pools onto that, and removes the old one with its last user.
   */
  destructiveChanges: "Block" | "InPlace" | "BlueGreen";
  /**
   * If true, nothing is applied or destroyed.
   */
  suspend: boolean;
  /**
   * Whether the stack stays, or is destroyed once unused, when the manifest leaves git.
   */
  deletionPolicy: "Retain" | "Delete";
  /**
   * Any new text applies the stack again, or retries one that has failed.
   */
  restartedAt?: string;
}
