import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { get } from "node:https";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { stringify } from "yaml";
import { systemClock } from "../adapters/os/clock.ts";
import { Failure } from "../base/failure.ts";
import { type Child, startChild } from "./child.ts";
import {
  apiServerFlags,
  CONTROLLER_MANAGER_FLAGS,
  ETCD_FLAGS,
  FILES,
  SCHEDULER_FLAGS,
  THROWAWAY_STORAGE,
} from "./control-plane-flags.ts";
import type { ProgramName } from "./programs/catalog.ts";
import type { Toolbox } from "./programs/toolbox.ts";

export const CONTEXT = "sandbox";
export const CONTROL_PLANE_PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;

const START_TIMEOUT_MS = 180_000;
const PORT_ATTEMPTS = 5;

export type ControlPlaneOptions = {
  /** Made private, and left in place afterwards. It must not exist yet. */
  directory: string;
  toolbox: Toolbox;
  /** Where etcd keeps data that is to outlast this control plane, and a crash of the machine. */
  etcdDirectory?: string;
  /** The API server's IPv4 address; loopback by default. */
  address?: string;
  apiServerArgs?: readonly string[];
  controllerManagerArgs?: readonly string[];
  /** Cancels the start. */
  signal?: AbortSignal | undefined;
};

export type ControlPlane = {
  /** The path of an administrator's kubeconfig. */
  kubeconfig: string;
  /** Resolves, with the reason, if one of the programs ends before `stop`. */
  crashed: Promise<Failure>;
  stop(): Promise<void>;
};

type Access = { server: string; token: string; certificateFile: string };

/** Resolves once pods can be created in the default namespace. */
export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { directory, etcdDirectory, toolbox, address = "127.0.0.1", signal } = options;
  const running = new Map<ProgramName, Child>();
  const ended = new Map<ProgramName, Failure>();
  let onEnd = (_failure: Failure): void => undefined;

  const start = (name: ProgramName, args: readonly string[]): void => {
    const env = { PATH: toolbox.env.PATH, ETCD_UNSUPPORTED_ARCH: process.arch };
    const program = startChild(toolbox.path(name), args, {
      cwd: directory,
      env,
      logFile: join(directory, `${name}.log`),
    });
    running.set(name, program);
    void program.exited.then(async () => {
      const failure = new Failure("SandboxFailed", `${name} stopped:\n${await program.logTail()}`);
      ended.set(name, failure);
      onEnd(failure);
    });
  };
  const waitFor = async (name: ProgramName, isReady: () => boolean | Promise<boolean>): Promise<void> => {
    const deadline = systemClock.now() + START_TIMEOUT_MS;
    for (;;) {
      const ready = await isReady();
      signal?.throwIfAborted();
      for (const failure of ended.values()) throw failure;
      if (ready) return;
      if (systemClock.now() > deadline) {
        throw new Failure("SandboxFailed", `${name} did not become ready:\n${await running.get(name)?.logTail()}`);
      }
      await systemClock.sleep(50, signal);
    }
  };
  const startApiServer = async (token: string, attempt = 1): Promise<Access> => {
    const port = await freePort(address);
    const access = { server: `https://${address}:${port}`, token, certificateFile: join(directory, FILES.certificate) };
    start("kube-apiserver", [...apiServerFlags(address, port), ...(options.apiServerArgs ?? [])]);
    try {
      await waitFor("kube-apiserver", () => answers(access, "/readyz"));
      return access;
    } catch (error) {
      // Someone can take the port between our look and the server's bind. Only its log tells.
      const portTaken = ended.get("kube-apiserver")?.message.includes("address already in use");
      if (!portTaken || attempt === PORT_ATTEMPTS) throw error;
      ended.delete("kube-apiserver");
      return startApiServer(token, attempt + 1);
    }
  };
  const stop = async (): Promise<void> => {
    onEnd = (): void => undefined;
    await Promise.all([...running.values()].map((program) => program.stop()));
  };

  try {
    await mkdir(directory, { mode: 0o700 });
    const storage = etcdDirectory ? [`--data-dir=${etcdDirectory}`] : THROWAWAY_STORAGE;
    start("etcd", [...ETCD_FLAGS, ...storage]);
    const token = await writeCredentials(directory);
    await waitFor("etcd", () => existsSync(join(directory, FILES.etcdSocket)));
    const access = await startApiServer(token);
    const kubeconfig = join(directory, FILES.kubeconfig);
    await writeFile(kubeconfig, await kubeconfigText(access), { mode: 0o600 });
    start("kube-controller-manager", [...CONTROLLER_MANAGER_FLAGS, ...(options.controllerManagerArgs ?? [])]);
    start("kube-scheduler", SCHEDULER_FLAGS);
    await waitFor("kube-controller-manager", () =>
      answers(access, "/api/v1/namespaces/default/serviceaccounts/default"),
    );
    const crashed = new Promise<Failure>((resolve) => {
      onEnd = resolve;
    });
    return { kubeconfig, crashed, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Returns the administrator's token. */
async function writeCredentials(directory: string): Promise<string> {
  const token = randomBytes(24).toString("hex");
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });
  await writeFile(join(directory, FILES.tokens), `${token},admin,admin,system:masters\n`, { mode: 0o600 });
  await writeFile(join(directory, FILES.serviceAccountKey), key, { mode: 0o600 });
  return token;
}

async function kubeconfigText({ server, token, certificateFile }: Access): Promise<string> {
  const authority = await readFile(certificateFile, "base64");
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": CONTEXT,
    clusters: [{ name: CONTEXT, cluster: { server, "certificate-authority-data": authority } }],
    users: [{ name: CONTEXT, user: { token } }],
    contexts: [{ name: CONTEXT, context: { cluster: CONTEXT, user: CONTEXT } }],
  };
  return stringify(config, { lineWidth: 0 });
}

function freePort(address: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = createServer().once("error", reject);
    server.listen(0, address, () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

/** Trusts only the certificate that our server made, so a stranger who took the port gets no token. */
async function answers({ server, token, certificateFile }: Access, path: string): Promise<boolean> {
  const ca = await readFile(certificateFile, "utf8").catch(() => "");
  if (ca === "") return false;
  const options = {
    ca,
    agent: false,
    headers: { authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(2000),
  };
  return new Promise((resolve) => {
    const request = get(server + path, options, (response) => resolve(response.resume().statusCode === 200));
    request.on("error", () => resolve(false));
  });
}
