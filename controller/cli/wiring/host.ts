import { createLog, type LogFormat, type LogLevel } from "../../adapters/os/log.ts";
import type { Environment } from "../../adapters/os/process.ts";
import { createRedactor } from "../../adapters/os/redaction.ts";
import { passwordsIn } from "../../adapters/proxy/settings.ts";
import type { Log, Redactor } from "../../api/ports/log.ts";

export type Host = { environment: Environment; log: Log; redactor: Redactor };

/** This process, with a log on standard error. By default that is quiet, as suits a command that prints its result. */
export function thisHost(level: LogLevel = "error", format: LogFormat = "text"): Host {
  const redactor = createRedactor();
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (/^(https?|all)_proxy$/i.test(name)) for (const password of passwordsIn(value)) redactor.add(password);
  }
  const log = createLog({ redactor, level, format, write: (line) => void process.stderr.write(line) });
  return { environment: process.env, log, redactor };
}
