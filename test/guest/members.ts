// What the controller does for a control-plane pool of qemu/pool, done by hand with the engine.
import { createDecipheriv, randomBytes, X509Certificate } from "node:crypto";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { endpointKey } from "../../controller/api/record/control-plane.ts";
import { sha256 } from "../../controller/base/hash.ts";
import { BUILT_IN_TEMPLATES } from "../../controller/cli/release.ts";
import { scratchDirectory } from "../support/git.ts";
import { testPrograms } from "../support/programs.ts";

type Pool = { cluster: string; endpoint: string; taints: object[]; inputs: object; env: Record<string, string> };

export const [FIRST, SECOND] = ["control-k3f2a-0", "control-k3f2a-1"];

export async function openMembers({ cluster, endpoint, taints, inputs, env }: Pool) {
  const [root, toolbox] = [scratchDirectory(), await testPrograms()];
  cpSync(BUILT_IN_TEMPLATES, root, { recursive: true });
  const cwd = join(root, "qemu/pool");
  const tofu = execa({ cwd, env: { ...toolbox.env, ...env, HOME: root } });
  await tofu`tofu init`;
  const hex = (bytes: number) => randomBytes(bytes).toString("hex");
  const secrets = { token: `${hex(3)}.${hex(8)}`, certificate_key: hex(32) };
  const authority = { ca_cert: "", ca_cert_hash: "" };

  return {
    secrets,
    async apply(machines: string[]) {
      const places = Object.fromEntries(machines.map((name) => [name, Number(name.at(-1))]));
      const repool = {
        ...{ cluster, name: "control-k3f2a", owner: "c4ec", machines, slots: places, ordinals: places },
        ...{ labels: { "repool.dev/pool": "control" }, taints, role: "ControlPlane", first_machine: FIRST },
        endpoint_machines: Object.fromEntries(machines.map((name) => [endpointKey(name), name])),
      };
      const variables = { repool, repool_join: { endpoint, ...secrets, ...authority }, ...inputs };
      writeFileSync(join(cwd, "terraform.tfvars.json"), JSON.stringify(variables));
      return (await tofu`tofu apply -auto-approve -no-color`).stdout;
    },

    /** Gets the CA with the token and the certificate key alone, and returns an administrator's kubeconfig file. */
    async claim() {
      const get = async (path: string, ...flags: string[]) =>
        JSON.parse((await execa`curl --fail --silent --max-time 60 ${flags} ${endpoint}/api/v1/${path}`).stdout).data;
      const info = await get("namespaces/kube-public/configmaps/cluster-info", "--insecure");
      const [{ cluster: server }] = parse(info.kubeconfig).clusters;
      const certificate = atob(server["certificate-authority-data"]);
      writeFileSync(join(root, "ca.crt"), certificate);
      const bearer = ["--cacert", join(root, "ca.crt"), "--oauth2-bearer", secrets.token];
      const sealed = Buffer.from(
        (await get("namespaces/kube-system/secrets/kubeadm-certs", ...bearer))["ca.key"],
        "base64",
      );
      const cipher = createDecipheriv(
        "aes-256-gcm",
        Buffer.from(secrets.certificate_key, "hex"),
        sealed.subarray(0, 12),
      );
      cipher.setAuthTag(sealed.subarray(-16));
      writeFileSync(join(root, "ca.key"), Buffer.concat([cipher.update(sealed.subarray(12, -16)), cipher.final()]));

      const key = new X509Certificate(certificate).publicKey.export({ type: "spki", format: "der" });
      Object.assign(authority, { ca_cert: certificate, ca_cert_hash: `sha256:${sha256(key)}` });
      await execa({ cwd: root })`openssl req -x509 -newkey rsa:2048 -nodes -subj /O=kubeadm:cluster-admins/CN=test
        -CA ca.crt -CAkey ca.key -keyout admin.key -out admin.crt`;
      const user = { "client-certificate": join(root, "admin.crt"), "client-key": join(root, "admin.key") };
      const kubeconfig = {
        ...{ clusters: [{ name: cluster, cluster: server }], users: [{ name: "test", user }] },
        ...{ contexts: [{ name: cluster, context: { cluster, user: "test" } }], "current-context": cluster },
      };
      writeFileSync(join(root, "kubeconfig"), JSON.stringify(kubeconfig));
      return join(root, "kubeconfig");
    },
  };
}
