import type { TransientError } from "../../base/failure.ts";

/** `kind` is shown in place of an error's withheld text. Only a cause that ends by itself has `transient`. */
export type ErrorCause = { kind: string; transient?: TransientError; patterns: readonly RegExp[] };

/** Matches one of a cloud's error codes, unless it is only part of a name or a path. */
function codes(...names: string[]): RegExp {
  return new RegExp(`(?<![\\w/-])(${names.join("|")})(?![\\w/-])`);
}

/** Hetzner's codes are plain words, so they count only where its client and its provider put a code. */
function hetznerCodes(...names: string[]): RegExp {
  return new RegExp(`( \\(|Error code: )(${names.join("|")})(\\)|, \\w+\\)| [A-Z]|$)`);
}

const BEFORE_HTTP_STATUS = [
  "status ?code[:=]? ?", // AWS, Hetzner and Azure's older client
  "unexpected status ", // Azure
  "\\bRESPONSE ", // Azure's newer client
  "googleapi: (Error|got HTTP response code) ",
  "\\], but got ", // OpenStack
  "\\b(GET|POST|PUT|PATCH|DELETE) https?://\\S+: ", // DigitalOcean
  "bad response code: ", // A download in `init`
  "URL returned error: ", // git
].join("|");

function httpStatus(status: string): RegExp {
  return new RegExp(`(${BEFORE_HTTP_STATUS})(${status})\\b`, "i");
}

const THROTTLED = { kind: "rate limit", transient: "Throttled" } as const;

/**
 * The first that fits is an error's cause. A transient cause is retried for ever, so its patterns are codes and whole
 * phrases: a word such as "quota" may just be in a resource's name. They are matched against one line of text.
 */
const CAUSES: readonly ErrorCause[] = [
  // These last, though their texts can look transient.
  { kind: "crash", patterns: [/(^| )panic: /] },
  { kind: "certificate error", patterns: [/\bx509: |failed to verify certificate|SSL certificate problem/] },
  {
    kind: "access denied",
    patterns: [codes("AccessDenied(Exception)?", "UnauthorizedOperation", "AuthFailure"), /no EC2 IMDS role found/],
  },
  {
    kind: "size limit",
    patterns: [
      /user.?data (is limited to|(is )?too (long|large))/i,
      /exceed quota for \w+(Size|Per[A-Z]\w+)|quota exceeded for (resources: \[')?(metadata|injected_file)/i,
      /disk quota exceeded/i,
    ],
  },
  {
    // A new machine that does not answer on the port of SSH, WinRM or Talos may have a bad image.
    kind: "machine did not start",
    patterns: [
      /dial tcp \S+:(22|5985|5986|50000): /,
      codes("VMExtensionProvisioningError", "OSProvisioning(TimedOut|ClientError|InternalError)"),
    ],
  },
  // The Kubernetes and Helm providers go there when they are given no cluster.
  { kind: "provider not configured", patterns: [/"http:\/\/localhost\/\S*": dial tcp/] },

  // Google and AWS's client call their request rates quotas, but fewer machines would not help.
  {
    ...THROTTLED,
    patterns: [
      /quota exceeded for quota (metric|group) .{0,200}per (second|minute|100)|retry quota/i,
      codes("CONCURRENT_OPERATIONS_QUOTA_EXCEEDED"),
    ],
  },
  {
    kind: "quota exceeded",
    transient: "QuotaExceeded",
    patterns: [
      // AWS. Limits on one object, such as RulesPerSecurityGroupLimitExceeded, are the template's to keep.
      codes(
        "(Vcpu|Instance|Volume|MaxIOPS|Address|NetworkInterface|SecurityGroup|NatGateway|Vpc)LimitExceeded",
        "Max(SpotInstance|Fleet|SpotFleetRequest)CountExceeded",
        "(ResourceLimit|ServiceQuota)Exceeded(Exception)?",
      ),
      // An Auto Scaling group quotes EC2's message without its code.
      /than your current (vCPU|instance) limit|Your quota allows for \d+ more|Max spot instance count exceeded/,
      /reached your quota for maximum/,
      hetznerCodes("resource_limit_exceeded"),
      // Google
      codes("QUOTA_EXCEEDED", "quotaExceeded"),
      /Quota '\w+' exceeded|Insufficient (regional |project )?quota to satisfy/i,
      // Azure
      codes("QuotaExceeded", "ErrCode_InsufficientVCPUQuota", "\\w*PublicI[Pp]CountLimitReached"),
      /exceeding (approved .{1,80} quota|quota limits)/,
      // OpenStack
      codes("OverQuota", "VolumeSizeExceedsAvailableQuota"),
      /Quota exceeded for \w|Maximum number of (ports|floating IPs) exceeded/,
      // DigitalOcean
      /exceed your droplet limit|not enough available droplet limit|droplet limit exceeded/i,
    ],
  },
  {
    kind: "no capacity",
    transient: "InsufficientCapacity",
    patterns: [
      // AWS
      codes(
        "Insufficient(Instance|Host|ReservedInstance|Volume|Address)?Capacity",
        "InsufficientFreeAddresses(InSubnet)?",
        "UnfulfillableCapacity",
        "ReservationCapacityExceeded",
      ),
      /do not have sufficient \S+ capacity|no Spot capacity available|not enough free addresses in subnet/i,
      hetznerCodes("resource_unavailable", "placement_error", "no_space_left_in_location"),
      // Google
      codes("(ZONE_)?RESOURCE_POOL_EXHAUSTED(_WITH_DETAILS)?", "GCE_STOCKOUT", "IP_SPACE_EXHAUSTED(_WITH_DETAILS)?"),
      /IP space of '\S+' is exhausted/,
      /does not have enough resources available|VM instance .{0,80}is currently unavailable in/,
      // Azure. Without these words, SkuNotAvailable means that the size is not offered there.
      codes("(Zonal)?AllocationFailed", "Overconstrained(Zonal)?AllocationRequest", "SubnetIsFull"),
      /failed for Capacity Restrictions/,
      // OpenStack
      /No valid host was found/,
    ],
  },
  {
    ...THROTTLED,
    patterns: [
      codes("RequestLimitExceeded", "RequestThrottled(Exception)?", "(Throttling|TooManyRequests)Exception"),
      /(api error |error occurred \()Throttling\b|: Rate exceeded/,
      hetznerCodes("rate_limit_exceeded"),
      codes("(userR|r)ateLimitExceeded", "RATE_LIMIT_EXCEEDED", "TooManyRequests"),
      /\brate limit exceeded|\b429 Too Many Requests/i,
      httpStatus("429"),
    ],
  },
  {
    kind: "resource busy",
    transient: "Throttled",
    patterns: [
      // Azure. It holds a network interface for three minutes after it has refused the machine, as over a quota.
      codes("NicReservedForAnotherVm", "AnotherOperationInProgress", "CanceledAndSupersededDueToAnotherOperation"),
      /(with error: |Code[:=] ?")(RetryableError|ReferencedResourceNotProvisioned|OperationPreempted)\b/,
      // Google, while something else changes the network or the subnet
      /The resource '\S+\/(sub)?networks\/\S+' is not ready/,
    ],
  },
  // After quotas and rates, which Google and OpenStack refuse with 403 Forbidden.
  { kind: "access denied", patterns: [/unauthori[sz]ed|forbidden|(access|permission).?denied|ExpiredToken/i] },
  // The resolver has answered that there is no such name, as after a typing error in a region or a source.
  { kind: "unknown host", patterns: [/no such host|Name or service not known/] },
  {
    kind: "network error",
    transient: "NetworkError",
    patterns: [
      // Go. A Unix socket leads to a provider's own process, so only TCP and UDP count.
      /\b(dial|read|write) (tcp|udp)[46]?\b.{0,200}(connection (refused|reset|timed out)|i\/o timeout|broken pipe)/,
      /network is unreachable|no route to host|server misbehaving|Temporary failure in name resolution/i,
      /TLS handshake timeout|Client\.Timeout exceeded|timeout awaiting response headers/,
      /http2: (client connection lost|server sent GOAWAY)|stream error: stream ID \d+; INTERNAL_ERROR/,
      /"https?:\/\/\S+": (unexpected )?EOF/,
      // git, which fetches modules
      /unable to access '\S+': (Failed to connect|Could not resolve host|Recv failure|Empty reply|\w+ timed out)/,
      /ssh: connect to host \S+ port \d+: Connection (refused|timed out)|RPC failed; (curl|HTTP 50[0234])/,
    ],
  },
  {
    kind: "server error",
    transient: "NetworkError",
    patterns: [
      // Not 501, with which a server says that it will never do this.
      httpStatus("50[0234]"),
      /\b(500 Internal Server Error|502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)/i,
      // AWS's Client.InternalError is a fault of the request, such as a KMS key that may not be used.
      /(?<!Client\.)\b(Internal(Error|Failure|ServerError|ExecutionError|OperationError)|ServiceUnavailable)(: |")/,
      /api error Unavailable: /,
      // The http backend's client gives no cause when every answer was a 429 or a server's error.
      /\b(POST|PUT) \S+ giving up after \d+ attempt\(s\)(?!:)/,
      hetznerCodes("service_error", "server_error", "bad_gateway", "timeout", "maintenance"),
      /Internal error\. Please try again/, // Google
      /due to a temporary overloading or maintenance/, // OpenStack
    ],
  },

  { kind: "limit exceeded", patterns: [/limit.?(exceeded|reached)/i] },
  { kind: "already exists", patterns: [/already.?exists|\.Duplicate\b/i] },
  { kind: "timeout", patterns: [/timed out|timeout|deadline exceeded/i] },
  { kind: "not found", patterns: [/not.?found|does not exist|no such file/i] },
  { kind: "invalid value", patterns: [/invalid|malformed/i] },
];

export function causeIn(text: string): ErrorCause | undefined {
  // The engine and the clouds' own commands wrap their lines anywhere.
  const line = text.replace(/\s+/g, " ").trim();
  return CAUSES.find(({ patterns }) => patterns.some((pattern) => pattern.test(line)));
}
