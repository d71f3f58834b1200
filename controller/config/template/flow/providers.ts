// What is known of providers' conduct in a plan. Any other is taken to do the worst with its arguments.

/**
 * Their resources act on no argument until they are applied, other than to ask their own cloud about it. That is not
 * true of all: `helm_release` fetches its chart from the address that it is given, with the password that it is given.
 */
const KNOWN = /^((aws|azurerm|google|hcloud|local|null|random|time|tls|cloudinit)_|terraform_data$)/;
/** These find a machine's image or size in the provider's own cloud, or only compute. */
const HARMLESS_DATA = [
  /^aws_(ami|ami_ids|ec2_instance_type|iam_policy_document)$/,
  /^azurerm_(image|platform_image|shared_image|shared_image_version)$/,
  /^(google_compute_image|hcloud_image|hcloud_server_type|cloudinit_config)$/,
];
const MAY_HOLD_SECRET = /secret|password|token|credential|auth|private_key|access_key|parameter|object|random_/;

export const READS_FILES = /^(file\w*|templatefile)$/;

/** `kind` is `resource`, `data` or `ephemeral`. */
export function isInertInPlan(kind: string, type: string): boolean {
  return kind === "resource" ? KNOWN.test(type) : kind === "data" && HARMLESS_DATA.some((each) => each.test(type));
}

/** Whether what it gives may be a secret, whatever it was given. */
export function mayGiveSecret(kind: string, type: string): boolean {
  if (kind === "resource") return MAY_HOLD_SECRET.test(type);
  return kind !== "data" || MAY_HOLD_SECRET.test(type) || !KNOWN.test(type) || type.startsWith("local_");
}
