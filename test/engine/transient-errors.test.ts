import { describe, expect, test } from "vitest";
import { explainErrors, outline, transientErrorIn } from "../../controller/adapters/engine/diagnostics.ts";

/** A summary, or a summary and a detail. */
type Text = string | [string, string];

const run = (...errors: Text[]) =>
  errors
    .map((error) => (typeof error === "string" ? [error, ""] : error))
    .map(([summary, detail]) => JSON.stringify({ diagnostic: { severity: "error", summary, detail } }))
    .join("\n");
const codeOf = (...errors: Text[]) => transientErrorIn(run(...errors), "");

const ec2 = (status: number, error: string) =>
  `creating EC2 Instance: operation error EC2: RunInstances, https response error StatusCode: ${status}, RequestID: 1f, api error ${error}`;
const group = (why: string) =>
  `waiting for Auto Scaling Group (web) capacity satisfied: scaling activity (2b): Failed: ${why} Launching EC2 instance failed.`;
const nodeGroup = (why: string) =>
  `waiting for EKS Node Group (prod:web) create: unexpected state 'CREATE_FAILED', wanted target 'ACTIVE'. last error: ${why}`;
const azure = (status: number, error: string) =>
  `creating Linux Virtual Machine: performing CreateOrUpdate: unexpected status ${status} with error: ${error}`;
const azurePoll = (code: string) =>
  `polling after CreateOrUpdate: polling failed: the Azure API returned the following error:\n\nStatus: "Failed"\nCode: "${code}"\nMessage: "…"`;
const nova = (status: number, body: string) =>
  `Error creating OpenStack server: Expected HTTP response code [202] when accessing [POST https://nova.example/servers], but got ${status} instead: ${body}`;
const droplet = (answer: string) => `Error creating droplet: POST https://api.example/v2/droplets: ${answer}`;
const request = (why: string) => `reading server: Get "https://api.example/v1/servers": ${why}`;
const download = (why: string): Text => ["Failed to download module", `Could not download module "m": ${why}`];
const git = (why: string) => download(`git exited with 128: fatal: unable to access 'https://git.example/m/': ${why}`);
const script = (command: string, output: string): Text => [
  "local-exec provisioner error",
  `Error running command '${command}': exit status 254. Output: ${output}\n`,
];
const awsCli = (code: string) =>
  script("./up", `\nAn error occurred (${code}) when calling the RunInstances operation`);

const ERRORS: Record<string, Text[]> = {
  QuotaExceeded: [
    ec2(400, "VcpuLimitExceeded: You have requested more vCPU capacity"),
    ec2(400, "InstanceLimitExceeded: no more"),
    ec2(400, "MaxSpotInstanceCountExceeded: no more"),
    group("You have requested more vCPU capacity than your current vCPU limit of 384 allows."),
    group("Max spot instance count exceeded."),
    nodeGroup("AsgInstanceLaunchFailures: You've reached your quota for maximum Fleet Requests. NodeCreationFailure"),
    "server limit reached (resource_limit_exceeded, 1d1d17e5)",
    "Error waiting for instance to create: Quota 'N2_CPUS' exceeded.  Limit: 8.0 in region us-east1.",
    azure(409, "OperationNotAllowed: it results in exceeding approved standardDSv3Family Cores quota."),
    azure(400, "StaticPublicIPCountLimitReached: Cannot create more than 10 public IP addresses"),
    nova(403, '{"forbidden": {"code": 403, "message": "Quota exceeded for cores, ram: Requested 32"}}'),
    nova(403, '{"forbidden": {"message": "Maximum number of ports exceeded"}}'),
    droplet("422 creating this/these droplet(s) will exceed your droplet limit"),
    awsCli("VcpuLimitExceeded"),
  ],
  InsufficientCapacity: [
    ec2(500, "InsufficientInstanceCapacity: none"),
    ec2(400, "InsufficientFreeAddressesInSubnet: none"),
    group("We currently do not have sufficient g5.12xlarge capacity in the Availability Zone you requested."),
    `timeout while waiting for state to become 'ok': ${group("Could not launch Spot Instances. UnfulfillableCapacity -")}`,
    nodeGroup("AsgInstanceLaunchFailures: Could not launch On-Demand Instances. InsufficientInstanceCapacity - none"),
    "error during placement (resource_unavailable)",
    ["Action failed", "It failed.\n\nError code: resource_unavailable\nCommand: create_server\n"],
    "The zone 'projects/p/zones/us-central1-a' does not have enough resources available to fulfill the request.",
    script("gcloud compute instances create", "code: ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS"),
    azure(409, "SkuNotAvailable: 'Following SKUs have failed for Capacity Restrictions: Standard_B2s'"),
    'polling failed: Code: "ZonalAllocationFailed"',
    azure(400, "SubnetIsFull: Subnet nodes does not have enough capacity for 1 IP addresses."),
    "Error waiting to create Address: IP space of 'projects/p/regions/us-east1/subnetworks/nodes' is exhausted.",
    nova(500, "No valid host was found. There are not enough hosts available."),
    awsCli("InsufficientInstanceCapacity"),
  ],
  Throttled: [
    ec2(503, "RequestLimitExceeded: Request limit exceeded."),
    ec2(400, "Throttling: Rate exceeded"),
    "operation error EC2: failed to get rate limit token, retry quota exceeded, 0 available, 5 requested",
    "limit of 3600 requests per hour reached (rate_limit_exceeded, 1d1d17e5)",
    "googleapi: Error 403: Quota exceeded for quota metric 'Queries' and limit 'Queries per minute', rateLimitExceeded",
    azure(429, "OperationNotAllowed: too many requests have been received"),
    'googleapi: Error 403: Quota exceeded for operations. Details: [{"reason": "CONCURRENT_OPERATIONS_QUOTA_EXCEEDED"}]',
    "googleapi: Error 400: The resource 'projects/p/global/networks/default' is not ready, resourceNotReady",
    azure(400, "NicReservedForAnotherVm: Nic(s) in request is reserved for another Virtual Machine for 180 seconds."),
    azure(409, "AnotherOperationInProgress: Another operation on this or dependent resource is in progress."),
    azurePoll("RetryableError"),
    azurePoll("OperationPreempted"),
    droplet("429 Too many requests"),
    ["Failed to install provider", "could not query provider registry: 429 Too Many Requests returned"],
    git("The requested URL returned error: 429"),
    awsCli("RequestLimitExceeded"),
  ],
  NetworkError: [
    ec2(500, "InternalError: An internal error has occurred"),
    ec2(503, "Unavailable: The service is unavailable."),
    "hcloud: server responded with status code 502",
    "something went wrong (server_error, 1d1d17e5)",
    "googleapi: Error 503: The service is currently unavailable., backendError",
    azure(500, "InternalOperationError"),
    azurePoll("InternalOperationError"),
    nova(504, ""),
    droplet("500 Server Error"),
    request("dial tcp 192.0.2.1:443: connect: connection refused"),
    request("dial tcp 192.0.2.1:443: i/o timeout"),
    request("read tcp 192.0.2.2:50000->192.0.2.1:443: read: connection reset by peer"),
    request("dial tcp: lookup api.example on 192.0.2.53:53: server misbehaving"),
    request("net/http: TLS handshake timeout"),
    request("context deadline exceeded (Client.Timeout exceeded while awaiting headers)"),
    request("EOF"),
    ["Error acquiring the state lock", request("dial tcp 192.0.2.1:443: i/o timeout")],
    ["Failed to install provider", "please try again later: 502 Bad Gateway returned from https://registry.example"],
    ["Error accessing remote module registry", request("dial tcp 192.0.2.1:443: connect: network is unreachable")],
    download("bad response code: 503"),
    download("ssh: connect to host git.example port 22: Connection refused\r\nfatal: Could not read from remote"),
    git("Failed to connect to git.example port 443 after 0 ms: Couldn't connect to server"),
  ],
};

const LASTING: Text[] = [
  ["Invalid value for variable", "More would end in VcpuLimitExceeded."],
  ["Resource precondition failed", "Quota exceeded for cores"],
  "creating aws_servicequotas_service_quota (quota): invalid value",
  'creating rule "rate_limit" (throttling): not found',
  "creating CloudWatch Metric Alarm (web-RequestLimitExceeded-alarm): ValidationError",
  "creating CloudWatch Metric Alarm (RequestLimitExceeded): api error AccessDenied: no",
  "name is already used (uniqueness_error): rate_limit_exceeded",
  ec2(400, "InvalidUserData.Malformed: User data is limited to 16384 bytes"),
  ec2(409, "LimitExceeded: Cannot exceed quota for PolicySize: 6144"),
  ec2(400, "RulesPerSecurityGroupLimitExceeded: too many rules"),
  ec2(403, "UnauthorizedOperation: no"),
  ec2(400, "Unsupported: Your requested instance type is not supported in your requested Availability Zone"),
  ec2(501, "NotImplemented: no"),
  group("Client.InternalError: Client error on launch."),
  "waiting for Auto Scaling Group (web) capacity satisfied: timeout while waiting for state to become 'ok'",
  nodeGroup("NodeCreationFailure: Instances failed to join the kubernetes cluster"),
  "placement group contains already 10 servers (placement_group_member_limit_reached, 2dd189f2)",
  "googleapi: Error 403: The API requires a quota project, which is not set by default., accessNotConfigured",
  azure(409, "SkuNotAvailable: The requested tier is currently not available in location 'centralus'"),
  'Code: "VMExtensionProvisioningError" Message: "curl: 503 Service Unavailable"',
  azurePoll("OSProvisioningTimedOut"),
  azure(400, "NicInUse: Network Interface web-0 is used by existing resource"),
  "googleapi: Error 400: The resource 'projects/p/global/images/broken' is not ready, resourceNotReady",
  "retry.RetryableError: invalid value",
  nova(403, "Quota exceeded for metadata_items"),
  droplet("422 Size is not available in this region."),
  request("context deadline exceeded"),
  request("tls: failed to verify certificate: x509: certificate signed by unknown authority"),
  request("dial tcp: lookup ec2.us-east-11.example on 192.0.2.53:53: no such host"),
  'Get "http://localhost/api/v1/namespaces": dial tcp [::1]:80: connect: connection refused',
  "Error applying configuration: dial tcp 192.0.2.7:50000: i/o timeout",
  ["No valid credential sources found", request("dial tcp 192.0.2.1:80: i/o timeout")],
  ["Plugin error", "rpc error: code = Unavailable desc = dial unix /tmp/plugin1: connect: connection refused"],
  ["Failed to query available provider packages", "provider registry does not have a provider named test/quota"],
  download("bad response code: 404"),
  git("The requested URL returned error: 403"),
  ["Failed to save state", ec2(503, "SlowDown")],
  ["Error acquiring the state lock", "StatusCode: 412, api error PreconditionFailed\nLock Info:\n  Who: ann@laptop"],
  ["remote-exec provisioner error", "timeout - last error: dial tcp 192.0.2.7:2222: connect: connection refused"],
  script("./join", request("dial tcp 192.0.2.7:443: connect: connection refused")),
  script("./join", "503 Service Unavailable"),
  script("./join", "write error: Disk quota exceeded"),
  script("./up | grep -v InsufficientInstanceCapacity", "no such image"),
  script("echo '. Output: VcpuLimitExceeded'", "no such image"),
  script("./up", "+ grep -v RequestLimitExceeded log\nno such image"),
];

describe.each(Object.entries(ERRORS))("%s", (code, errors) => {
  test.each(errors.map((error) => [error]))("%j", (error) => expect(codeOf(error)).toBe(code));
});

test.each(LASTING.map((error) => [error]))("not transient: %j", (error) => expect(codeOf(error)).toBeUndefined());

test("a run is transient only if all its errors are, and takes the reason that matters most", () => {
  const examples = Object.values(ERRORS).map(([first]) => first);
  expect(examples.map((_, n) => codeOf(...examples.slice(n).reverse()))).toEqual(Object.keys(ERRORS));
  expect(codeOf(...examples, "no such image")).toBeUndefined();
  expect(codeOf()).toBeUndefined();
  expect(transientErrorIn(run(...examples), "panic: runtime error")).toBeUndefined();
});

test("the advice to add a provider block is no error of its own", () => {
  const advice: Text = ["Invalid provider configuration", 'Provider "a/b/c" requires explicit configuration. Add one.'];
  expect(codeOf(advice, request("EOF"))).toBe("NetworkError");
  expect(codeOf(advice)).toBeUndefined();
});

test("errors in plain text are judged one by one, however they are wrapped", () => {
  const down =
    "╷\n│ Error: Failed to install provider\n│ \n│ dial tcp 192.0.2.1:443: connect: connection\n│ refused\n╵\n";
  expect(transientErrorIn("Initializing...", down)).toBe("NetworkError");
  expect(transientErrorIn("", `${down}\nError: Module not found\n`)).toBeUndefined();
  expect(transientErrorIn("", `Failed to unlock state: ${request("EOF")}`)).toBeUndefined();
});

test("a backend's error in OpenTofu's init is read, though it is no diagnostic", () => {
  const message = `Error refreshing state: ${request("EOF")}`;
  const stdout = JSON.stringify({ "@level": "error", "@message": message });
  expect(transientErrorIn(stdout, "")).toBe("NetworkError");
  expect(explainErrors(stdout, "", (text) => text)).toBe(message);
});

test.each<[Text, string]>([
  [ec2(400, "VcpuLimitExceeded: hunter2"), "quota exceeded"],
  [azure(409, "AnotherOperationInProgress: hunter2"), "resource busy"],
  [azurePoll("OSProvisioningTimedOut"), "machine did not start"],
  [ec2(503, "Unavailable: hunter2"), "server error"],
  [awsCli("InsufficientInstanceCapacity"), "local-exec provisioner error: no capacity"],
  [script("./join", "permission denied"), "local-exec provisioner error"],
  [download("bad response code: 429"), "Failed to download module: rate limit"],
  ['creating "quota": already exists', "already exists"],
])("the outline of %j is %j", (error, kind) => {
  expect(outline(run(error), "", "web-k3f2a")).toBe(kind);
});
