// Settings, and the way that kubectl takes with each. `test/real/proxy.real.ts` asks the real one, behind real proxies.

export const [SERVER, SERVER_6] = ["198.51.100.10", "2001:db8::10"];
export const [TLS_PORT, PLAIN_PORT] = [6443, 8001];
export const LOGIN = "me:pa55.w0rd-x";

/** By the name of the way. `locked` and `socks` want the login. */
export const PROXIES = {
  open: "proxy.corp.test:3128",
  locked: "proxy.corp.test:3129",
  socks: "proxy.corp.test:1080",
};

const [named, numbered, six] = ["api.corp.test", SERVER, `[${SERVER_6}]`].map((host) => `https://${host}:${TLS_PORT}`);
const plain = `http://api.corp.test:${PLAIN_PORT}`;
const open = `http://${PROXIES.open}`;
const locked = `http://${LOGIN}@${PROXIES.locked}`;
const socks = `socks5://${LOGIN}@${PROXIES.socks}`;
const but = (NO_PROXY: string) => ({ HTTPS_PROXY: open, NO_PROXY });

/** The server, the variables, the way, and the kubeconfig's `proxy-url`. */
export const CASES: [string, Record<string, string>, keyof typeof PROXIES | "direct", string?][] = [
  [named, {}, "direct"],
  [named, { HTTPS_PROXY: open }, "open"],
  [named, { https_proxy: open }, "open"],
  [named, { HTTPS_PROXY: locked, https_proxy: open }, "locked"],
  [named, { HTTPS_PROXY: "", https_proxy: open }, "open"],
  [named, { HTTP_PROXY: open }, "direct"],
  [named, { ALL_PROXY: open }, "direct"],
  [plain, { HTTPS_PROXY: open }, "direct"],
  [plain, { HTTP_PROXY: locked }, "locked"],
  [plain, { http_proxy: socks }, "socks"],
  [named, { HTTPS_PROXY: PROXIES.open }, "open"],
  [named, { HTTPS_PROXY: `${LOGIN}@${PROXIES.locked}` }, "locked"],
  [named, { HTTPS_PROXY: locked.replace(".w", "%2Ew") }, "locked"],
  [named, { HTTPS_PROXY: socks }, "socks"],
  [named, { HTTPS_PROXY: socks.replace("socks5", "socks5h").replace(":1080", "") }, "socks"],
  [numbered, { HTTPS_PROXY: socks }, "socks"],
  [six, { HTTPS_PROXY: open }, "open"],

  [`https://127.0.0.1:${TLS_PORT}`, { HTTPS_PROXY: open }, "direct"],
  [`https://127.8.9.10:${TLS_PORT}`, { HTTPS_PROXY: open }, "direct"],
  [`https://[::1]:${TLS_PORT}`, { HTTPS_PROXY: open }, "direct"],
  [`https://localhost:${TLS_PORT}`, { HTTPS_PROXY: open }, "direct"],

  [named, but("*"), "direct"],
  [numbered, but("other.test, *"), "direct"],
  [named, but("api.corp.test"), "direct"],
  [named, but(" other.test ,, CORP.Test "), "direct"],
  [named, but("other.test corp.test"), "open"],
  [named, but("orp.test"), "open"],
  [named, but(".corp.test"), "direct"],
  [named, but("*.corp.test"), "direct"],
  [named, but(".api.corp.test"), "open"],
  [named, but("*.api.corp.test"), "open"],
  [named, but("api.*"), "open"],
  [named, but(`corp.test:${TLS_PORT}`), "direct"],
  [named, but("corp.test:443"), "open"],
  [named, but(`:${TLS_PORT}`), "open"],
  [named, but("https://api.corp.test"), "open"],
  [named, { ...but("other.test"), no_proxy: "corp.test" }, "open"],
  [named, { ...but(""), no_proxy: "corp.test" }, "direct"],

  [numbered, but(SERVER), "direct"],
  [numbered, but(`${SERVER}:${TLS_PORT}`), "direct"],
  [numbered, but(`${SERVER}:443`), "open"],
  [numbered, but("198.51.100.1"), "open"],
  [numbered, but("100.10"), "open"],
  [numbered, but("198.51.100.*"), "open"],
  [numbered, but("10.0.0.0/8, 198.51.100.0/24"), "direct"],
  [numbered, but("198.51.100.9/29"), "direct"],
  [numbered, but("198.51.100.0/29"), "open"],
  [numbered, but("198.51.100.0/33"), "open"],
  [numbered, but("0.0.0.0/0"), "direct"],
  [numbered, but("::/0"), "open"],
  [numbered, but(`::ffff:${SERVER}`), "direct"],
  [named, but("198.51.100.0/24"), "open"],
  [six, but("2001:DB8:0::10"), "direct"],
  [six, but(`[${SERVER_6}]:${TLS_PORT}`), "direct"],
  [six, but(`[${SERVER_6}]:443`), "open"],
  [six, but(`[${SERVER_6}]`), "open"],
  [six, but("2001:db8::/32"), "direct"],
  [six, but("2001:db9::/32,0.0.0.0/0"), "open"],

  [named, {}, "locked", locked],
  [named, { HTTPS_PROXY: open }, "socks", socks],
  [named, but("*"), "locked", locked],
  [plain, {}, "open", open],
];
