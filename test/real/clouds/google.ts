import { createServer } from "node:http";
import { basename, dirname } from "node:path/posix";
import { type Answer, type Resource, type StandIn, serve, userOf } from "./stand-in.ts";

/** Only ever text in an answer. */
const LINK = "https://www.googleapis.com/compute/v1/";
const DONE: Answer = [200, { name: "operation", status: "DONE" }];
const COLLECTION = /\/(networks|subnetworks|firewalls|addresses|instances)$/;

const refusal = (code: number, message: string): Answer => [code, { error: { code, message } }];

/** As much of Compute Engine as the provider needs for the built-in templates. */
export async function startGoogle(): Promise<StandIn> {
  const resources = new Map<string, Resource>();
  let addresses = 0;

  function insert(path: string, sent: Resource): Answer {
    if (resources.has(path)) return refusal(409, `The resource '${path}' already exists`);
    const place = LINK + dirname(dirname(path));
    const resource: Resource = { ...sent, id: "1", selfLink: LINK + path, region: place };
    if (path.includes("/addresses/")) resource.address = `10.40.0.${++addresses}`;
    if (path.includes("/instances/")) {
      // The provider sends a null in this list, and crashes if it gets that back.
      delete sent.scheduling.nodeAffinities;
      const { diskSizeGb, diskType, ...parameters } = sent.disks[0].initializeParams;
      const disk = path.replace("/instances/", "/disks/");
      resources.set(disk, { ...parameters, name: sent.name, sizeGb: diskSizeGb, type: diskType });
      Object.assign(resource, { zone: place, status: "RUNNING", disks: [{ ...sent.disks[0], source: LINK + disk }] });
    }
    resources.set(path, resource);
    return DONE;
  }

  const isHeld = ({ address }: Resource): boolean =>
    [...resources.values()].some((other) => address && other.networkInterfaces?.[0].networkIP === address);

  function list(path: string, filter: string | null): Answer {
    const name = new RegExp(`^${filter?.replace("name eq ", "") || ".*"}$`);
    const items = [...resources].filter(([key]) => dirname(key) === path && name.test(basename(key)));
    return [200, { items: items.map(([, item]) => ({ ...item, status: isHeld(item) ? "IN_USE" : "RESERVED" })) }];
  }

  function remove(path: string, resource: Resource): Answer {
    if (isHeld(resource) || userOf(resources, path)) return refusal(400, `The resource '${path}' is being used`);
    if (resource.disks?.[0].autoDelete) resources.delete(path.replace("/instances/", "/disks/"));
    resources.delete(path);
    return DONE;
  }

  const host = await serve(createServer(), (method, url, body) => {
    const path = url.pathname.replace("/compute/v1/", "");
    if (/\/zones\/[^/]+$/.test(path)) return [200, { name: basename(path) }];
    if (COLLECTION.test(path)) {
      return method === "POST" ? insert(`${path}/${body.name}`, body) : list(path, url.searchParams.get("filter"));
    }
    const resource = resources.get(path.replace(/\/setLabels$/, ""));
    if (!resource) return refusal(404, `The resource '${path}' was not found`);
    if (method === "GET") return [200, resource];
    if (method === "DELETE") return remove(path, resource);
    Object.assign(resource, body);
    return DONE;
  });
  const env = { GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `http://${host}/compute/v1/`, GOOGLE_OAUTH_ACCESS_TOKEN: "stand-in" };
  // In Google's own domain the provider first asks a fixed host whose token it has, whatever the endpoint.
  return { resources, env, override: { provider: { google: { universe_domain: "stand-in.invalid" } } } };
}
