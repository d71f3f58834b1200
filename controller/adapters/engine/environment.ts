import { resolve } from "node:path";
import { parse } from "yaml";
import { variableRefusal } from "../../api/config/refusals.ts";
import { Failure } from "../../base/failure.ts";
import type { Environment } from "../os/process.ts";
import { hostAndPort, isExempt } from "../proxy/settings.ts";

const INHERITED = /^(PATH|TZ|LANG|LANGUAGE|LC_[A-Z]+|(HTTPS?|NO|ALL)_PROXY|(https?|no|all)_proxy|SSL_CERT_DIR)$/;
/** Made absolute, because the engine runs in another directory. */
const INHERITED_PATHS =
  /^(TMPDIR|TF_CLI_CONFIG_FILE|SSL_CERT_FILE|(AWS|CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CA(INFO|PATH))$/;

/** All that the engine sees. Its own home keeps it from finding the controller's `~/.aws` or `~/.kube`. */
export function engineEnvironment(controller: Environment, requested: Environment, home: string): Environment {
  for (const name of Object.keys(requested)) checkName(name);
  const inherited = Object.entries(controller).flatMap(([name, value]) => {
    if (!value) return [];
    if (INHERITED_PATHS.test(name)) return [[name, resolve(value)]];
    return INHERITED.test(name) ? [[name, value]] : [];
  });
  return {
    ...Object.fromEntries(inherited),
    ...requested,
    HOME: home,
    CHECKPOINT_DISABLE: "1",
    TF_IN_AUTOMATION: "1",
    TF_INPUT: "0",
    GIT_TERMINAL_PROMPT: "0",
  };
}

/**
 * Keeps the engine on the controller's way to the API server. A proxy is named in the kubeconfig, which beats every
 * variable. A kubeconfig cannot say "no proxy", so the server goes into NO_PROXY if the variables would choose one.
 */
export function followingKubeconfig(env: Environment, kubeconfig: string): Environment {
  if (!Object.keys(env).some((name) => /^https?_proxy$/i.test(name))) return env;
  const { server, "proxy-url": proxy } = parse(kubeconfig)?.clusters?.[0]?.cluster ?? {};
  const url = URL.canParse(server) ? new URL(server) : undefined;
  if (proxy || !url || isExempt(url, env)) return env;
  const given = ["NO_PROXY", "no_proxy"].filter((name) => env[name]);
  const longer = given.map((name) => [name, `${env[name]},${hostAndPort(url)}`]);
  return { ...env, ...(given.length > 0 ? Object.fromEntries(longer) : { NO_PROXY: hostAndPort(url) }) };
}

/** A runner needs only to trust the API server as the controller does. */
export function runnerEnvironment({ NODE_EXTRA_CA_CERTS }: Environment): Environment {
  return NODE_EXTRA_CA_CERTS ? { NODE_EXTRA_CA_CERTS: resolve(NODE_EXTRA_CA_CERTS) } : {};
}

function checkName(name: string): void {
  if (!/^[A-Za-z_][\w.-]*$/.test(name)) {
    // What follows an equals sign may well be the secret itself.
    throw new Failure("EngineFailed", `env: ${JSON.stringify(name.replace(/=.*/s, "=…"))} is not a variable's name`);
  }
  const refusal = variableRefusal(name);
  if (refusal) throw new Failure("EngineFailed", `${refusal}.`);
}
