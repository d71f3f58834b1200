import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { basename, dirname } from "node:path/posix";
import { execa } from "execa";
import { scratchDirectory } from "../../support/git.ts";
import { type Answer, type Resource, type StandIn, serve, userOf } from "./stand-in.ts";

const ID = "00000000-0000-0000-0000-000000000001";
const CLAIMS = Buffer.from(JSON.stringify({ oid: ID, tid: ID, appid: ID })).toString("base64url");

const refusal = (status: number, code: string): Answer => [status, { error: { code, message: code } }];

function environmentAt(origin: string): object {
  return {
    name: "StandIn",
    resourceManager: origin,
    microsoftGraphResourceId: origin,
    authentication: { loginEndpoint: origin, audiences: [origin], tenant: "common", identityProvider: "AAD" },
    suffixes: { keyVaultDns: "vault.invalid", storage: "storage.invalid" },
  };
}

/** As much of Azure Resource Manager as the provider needs for the built-in templates. */
export async function startAzure(): Promise<StandIn> {
  const resources = new Map<string, Resource>();

  function put(id: string, sent: Resource): Answer {
    const { subnets: _, ...properties } = sent.properties;
    const disk = properties.storageProfile?.osDisk;
    if (disk) {
      disk.managedDisk.id = `${dirname(dirname(id))}/disks/${disk.name}`;
      const sku = { name: disk.managedDisk.storageAccountType };
      put(disk.managedDisk.id, {
        sku,
        properties: { diskSizeGB: disk.diskSizeGB, creationData: {}, publicNetworkAccess: "Enabled" },
      });
      delete properties.osProfile.customData;
    }
    resources.set(id, {
      ...sent,
      id,
      name: basename(id),
      properties: { ...properties, provisioningState: "Succeeded" },
    });
    return get(id);
  }

  function get(id: string): Answer {
    const resource = resources.get(id);
    if (!resource) return refusal(404, "ResourceNotFound");
    const subnets = [...resources.values()].filter((other) => dirname(other.id) === `${id}/subnets`);
    return [200, { ...resource, properties: { ...resource.properties, subnets } }];
  }

  /** Like Azure's own list, it has no subnets, and may give the resource group in capitals. */
  function list(group: string, filter: string | null): Answer {
    const value = [...resources.values()]
      .filter(({ id }) => id.startsWith(`${group}/`) && !id.includes("/subnets/"))
      .map(({ id, name, tags }) => {
        const type = dirname(id).split("/providers/")[1];
        return { id: id.replace(`/${basename(group)}/`, `/${basename(group).toUpperCase()}/`), name, tags, type };
      });
    return [200, { value: value.filter(({ type }) => !filter || filter === `resourceType eq '${type}'`) }];
  }

  function remove(id: string): Answer {
    if (userOf(resources, id)) return refusal(400, "InUse");
    for (const key of resources.keys()) if (key === id || key.startsWith(`${id}/`)) resources.delete(key);
    return [200];
  }

  // The provider speaks only TLS to a cloud of one's own.
  const [key, cert] = ["key", "cert"].map((name) => join(scratchDirectory(), name)) as [string, string];
  await execa`openssl req -x509 -newkey ed25519 -nodes -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${cert}`;
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) });
  const host: string = await serve(server, (method, { pathname, searchParams }, body) => {
    const path = pathname.replace(/^\/+/, "/").replace("/resourcegroups/", "/resourceGroups/");
    if (path === "/metadata/endpoints") return [200, environmentAt(`https://${host}`)];
    if (path.endsWith("/token"))
      return [200, { access_token: `e30.${CLAIMS}.`, token_type: "Bearer", expires_in: 3600 }];
    if (path.endsWith("/resources")) return list(dirname(path), searchParams.get("$filter"));
    return method === "PUT" ? put(path, body) : method === "DELETE" ? remove(path) : get(path);
  });
  const env = {
    ARM_METADATA_HOSTNAME: host,
    ARM_TENANT_ID: ID,
    ARM_CLIENT_ID: ID,
    ARM_CLIENT_SECRET: "stand-in-secret",
    ARM_PROVIDER_ENHANCED_VALIDATION: "false",
    SSL_CERT_FILE: cert,
  };
  return { resources, env };
}
