import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { vi } from "vitest";
import { LOGIN, SERVER, SERVER_6 } from "../../proxy/cases.ts";
import { startProcess } from "../../support/process.ts";
import { requireIsolation } from "../isolation/isolate.ts";

/** Each proxy connects from addresses of its own, by which a server can tell the way that a request took. */
const SOURCES = {
  open: ["198.51.100.21", "2001:db8::21"],
  locked: ["198.51.100.22", "2001:db8::22"],
  socks: ["198.51.100.23"],
};
const PROXY = "198.51.100.20";
const HOSTS = `127.0.0.1 localhost\n${SERVER} api.corp.test git.corp.test\n${PROXY} proxy.corp.test\n`;

export function wayOf({ remoteAddress = "" }) {
  const from = remoteAddress.replace("::ffff:", "");
  return Object.entries(SOURCES).find(([, addresses]) => addresses.includes(from))?.[0] ?? "direct";
}

/** Two of tinyproxy and one microsocks, on addresses that the test's own loopback device is given. */
export async function startProxies() {
  requireIsolation();
  const home = await mkdtemp(join(tmpdir(), "repool-proxies-"));
  const addresses = [SERVER, SERVER_6, PROXY, ...Object.values(SOURCES).flat()];
  for (const address of addresses) await execa`ip address add ${address} dev lo`;
  await writeFile(join(home, "hosts"), HOSTS);
  await execa`mount --bind ${join(home, "hosts")} /etc/hosts`;

  const start = (name, program, ...args) =>
    startProcess({ program, args, env: { PATH: process.env.PATH }, outputFile: join(home, `${name}.log`) });
  async function tinyproxy(name, port, ...more) {
    const binds = SOURCES[name].map((address) => `Bind ${address}`);
    await writeFile(
      join(home, name),
      [`Listen ${PROXY}`, `Port ${port}`, "Timeout 600", ...binds, ...more, ""].join("\n"),
    );
    return start(name, "tinyproxy", "-d", "-c", join(home, name));
  }
  const [user, password] = LOGIN.split(":");
  const running = [
    await tinyproxy("open", 3128),
    // Like most, it opens tunnels only to the ports of HTTPS.
    await tinyproxy("locked", 3129, `BasicAuth ${user} ${password}`, "ConnectPort 6443", "ConnectPort 443"),
    await start("socks", "microsocks", "-i", PROXY, "-p", "1080", "-u", user, "-P", password, "-b", SOURCES.socks[0]),
  ];
  for (const port of [3128, 3129, 1080]) {
    await vi.waitFor(async () => {
      const socket = connect(port, PROXY);
      await once(socket, "connect");
      socket.destroy();
    }, 60_000);
  }
  return async () => {
    await Promise.all(running.map((each) => each.stop()));
    await execa`umount /etc/hosts`;
    for (const address of addresses)
      await execa`ip address delete ${address}/${address.includes(":") ? 128 : 32} dev lo`;
    await rm(home, { recursive: true });
  };
}
