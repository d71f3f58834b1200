import { Story } from "../policy/story.ts";
import { KUBERNETES_VERSION, mainOf } from "../simulator/templates.ts";

export const STACK = { unit: "stack", tag: "takes", inputs: { range: 1, rules: 0 } };
export const POOL = { tag: "takes" };

/** A story whose templates take a version at the tag `takes`, on API servers that begin at `version`. */
export class Upgrade extends Story {
  constructor(version = "1.33.0") {
    super();
    this.world.apiServers.members.fill(version);
    this.release("takes", 1, {
      "machine/main.tf": mainOf("machine", 1) + KUBERNETES_VERSION,
      "group/main.tf": mainOf("group", 1) + KUBERNETES_VERSION,
      "stack/main.tf": `variable "range" {}\nvariable "rules" {}\n${KUBERNETES_VERSION}`,
    });
  }

  /** For the next push or plan. */
  at(kubernetesVersion: string | undefined) {
    this.cluster = { ...this.cluster, kubernetesVersion };
    return this;
  }

  /** As someone else's tool would. */
  upgradeServers(version: string, members = [0, 1, 2]) {
    for (const member of members) this.world.apiServers.set(member, version);
    return this.pass(1000);
  }

  kubelets(pool: string) {
    return this.world.cloud.of(pool).map(({ kubelet }) => kubelet);
  }

  says(name: string) {
    const { phase, reason, message } = this.status(name);
    return `${phase} ${reason}: ${message}`;
  }
}
