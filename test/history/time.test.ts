import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { formatLocal, parseTime } from "../../controller/cli/on-call/time.ts";

const NOW = Date.parse("2027-11-10T23:30:00Z");

beforeAll(() => void vi.stubEnv("TZ", "Europe/Berlin"));
afterAll(() => void vi.unstubAllEnvs());

test.each([
  ["now", "2027-11-10T23:30:00Z"],
  ["2h ago", "2027-11-10T21:30:00Z"],
  ["1h30m ago", "2027-11-10T22:00:00Z"],
  [" 1 Hour 30 mins ago", "2027-11-10T22:00:00Z"],
  ["3 days ago", "2027-11-07T23:30:00Z"],
  ["2 weeks ago", "2027-10-27T23:30:00Z"],
  ["2027-03-01", "2027-02-28T23:00:00Z"],
  ["2027-07-01 14:30", "2027-07-01T12:30:00Z"],
  ["2027-07-01 14:30 UTC", "2027-07-01T14:30:00Z"],
  ["2027-07-01T14:30:05.123Z", "2027-07-01T14:30:05Z"],
  ["2027-07-01T14:30:00-05:30", "2027-07-01T20:00:00Z"],
  ["2027-07-01 14:30:00 +0200", "2027-07-01T12:30:00Z"],
  ["0:15", "2027-11-10T23:15:00Z"],
  ["yesterday 9:00", "2027-11-10T08:00:00Z"],
  ["yesterday 9:00 utc", "2027-11-09T09:00:00Z"],
])("%s is %s", (typed, meant) => {
  expect(parseTime(typed, NOW)).toBe(Date.parse(meant));
});

test.each([
  ["", "Give a time"],
  ["2h", "Give a time"],
  ["2 months ago", "Give a time"],
  ["1/2/2027", "Give a time"],
  ["2027-07-01 14:30 CST", "Give a time"],
  ["2027-02-30", "no such date"],
  ["2027-07-01 24:00", "no such date"],
  ["2027-03-28 02:30", "skipped"],
  ["2027-10-31 02:30", "twice"],
  ["14:00", "2027-11-11T14:00:00+01:00, which is in the future"],
  ["99999999999999d ago", "before 1970"],
])("%j is refused: %s", (typed, words) => {
  expect(() => parseTime(typed, NOW)).toThrow(words);
});

test("a time is shown with its zone", () => {
  expect(formatLocal(Date.parse("2027-07-01T12:30:00Z"))).toBe("2027-07-01T14:30:00+02:00");
});
