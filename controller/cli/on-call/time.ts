import { InvalidArgumentError } from "commander";
import { type Instant, parseDuration } from "../../base/time.ts";

// Times as people type them. Anything that could be read in two ways, such as 1/2/2027 or CST, is refused.

const FORMS =
  'Give a time such as 2027-03-01, "2027-03-01 14:30", 2027-03-01T14:30:00Z, "yesterday 14:30" or "2h ago".';
const DAY = String.raw`(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)|(?<word>today|yesterday)`;
const TIME = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?`;
const ZONE = String.raw`(?<utc>z|utc|gmt)|(?<sign>[+-])(?<zoneHour>[01]\d|2[0-3])(?::?(?<zoneMinute>[0-5]\d))?`;
const MOMENT = new RegExp(`^(?:${DAY})?(?:(?:^|t| )${TIME})? ?(?:${ZONE})?$`);
const UNITS = / ?(?:(s)ec(?:ond)?s?|(m)in(?:ute)?s?|(h)(?:ou)?rs?|(d)ays?|(w)eeks?)\b/g;
const MINUTE_MS = 60_000;

function refuse(why: string): never {
  throw new InvalidArgumentError(why);
}

function durationIn(text: string): number | undefined {
  const short = text.replace(UNITS, (_, ...letters) => letters.slice(0, 5).join("")).replace(/(?<=[a-z]) /g, "");
  return parseDuration(short.replace(/(\d+(?:\.\d+)?)w/, (_, weeks) => `${weeks * 7}d`));
}

/** What the wall clock shows at that instant, written as an instant in UTC. */
function localClock(at: Instant): Instant {
  return at - new Date(at).getTimezoneOffset() * MINUTE_MS;
}

function fromLocalClock(clock: Instant): Instant {
  const offsets = [-1, 1].map((days) => new Date(clock + days * 86_400_000).getTimezoneOffset() * MINUTE_MS);
  const [at, other] = new Set(offsets.map((offset) => clock + offset).filter((each) => localClock(each) === clock));
  if (at === undefined) refuse("The clocks here skipped that time. Give another, or add a zone such as +01:00.");
  if (other !== undefined) refuse("The clocks here showed that time twice. Add a zone, such as +01:00.");
  return at;
}

function momentIn(text: string, now: Instant): Instant {
  const parts = MOMENT.exec(text)?.groups ?? {};
  const { year, month, day, word, hour = "0", minute = "00", second = "00", utc, sign } = parts;
  if (!year && !word && !parts.hour) refuse(FORMS);
  const zoneMinutes = Number(parts.zoneHour) * 60 + Number(parts.zoneMinute ?? 0);
  const offsetMs = utc ? 0 : sign ? (sign === "-" ? -1 : 1) * zoneMinutes * MINUTE_MS : undefined;
  const today = offsetMs === undefined ? localClock(now) : now + offsetMs;
  const date = year
    ? `${year}-${month}-${day}`
    : new Date(today - (word === "yesterday" ? 86_400_000 : 0)).toISOString().slice(0, 10);
  const written = `${date}T${hour.padStart(2, "0")}:${minute}:${second}.000Z`;
  const clock = Date.parse(written);
  // Date would take February 30 for a day in March.
  if (Number.isNaN(clock) || new Date(clock).toISOString() !== written) refuse("There is no such date or time.");
  return offsetMs === undefined ? fromLocalClock(clock) : clock - offsetMs;
}

/** With no zone, a time is local. A date alone means the start of that day. */
export function parseTime(typed: string, now: Instant): Instant {
  const text = typed.trim().toLowerCase().replace(/\s+/g, " ");
  if (text.length > 64) refuse(FORMS);
  if (text === "now") return now;
  const at = text.endsWith(" ago") ? now - (durationIn(text.slice(0, -4)) ?? refuse(FORMS)) : momentIn(text, now);
  if (at < 0) refuse("That is before 1970.");
  if (at > now + MINUTE_MS) refuse(`That is ${formatLocal(at)}, which is in the future.`);
  return at;
}

/** As in `2027-03-01T14:30:00+01:00`. */
export function formatLocal(at: Instant): string {
  const offset = localClock(at) - at;
  const zone = `${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
  return new Date(localClock(at)).toISOString().slice(0, 19) + (offset === 0 ? "Z" : zone);
}
