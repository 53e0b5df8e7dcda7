import { expect, onTestFinished, test, vi } from "vitest";
import { Keys } from "../../../../src/agent/keys";
import { withProfile } from "../../../../src/core/settings/profiles";
import { parseSettings } from "../../../../src/core/settings/settings";

const PLAIN = {
  baseUrl: "http://a.invalid/v1",
  model: "small",
  contextWindow: 4096,
  monthlyRequestLimit: 3000,
  requestHeaders: { "x-secret": "for a" },
};
const inForce = (own, profile = "p") => withProfile(parseSettings({ ...PLAIN, profile, profiles: { p: own, bad: 1 } }));

test("a profile on the same server changes only what it names, and another's mistake does not matter", () => {
  expect(inForce({ model: "large" })).toMatchObject({ ...PLAIN, model: "large" });
  expect(inForce({ model: "large" }, "")).toMatchObject(PLAIN);
});

test.each([{ baseUrl: "http://b.invalid/v1" }, { api: "vscode" }])(
  "a profile with %j inherits nothing of the plain server",
  (own) => {
    const { requestHeaders, contextWindow, monthlyRequestLimit } = inForce({ ...own, model: "large" });
    expect([requestHeaders, contextWindow, monthlyRequestLimit]).toEqual([{}, 0, 0]);
  },
);

test.each([
  [() => inForce({}, "gone"), /no profile named “gone”/],
  [() => inForce({ permissions: {} }), /“p” is not valid.*permissions/],
  [() => inForce({ contextWindow: "big" }), /“p” is not valid.*contextWindow/],
  [() => parseSettings({ requestBody: { messages: [] } }), /myagent.requestBody: MyAgent sets these itself/],
  [
    () => parseSettings({ requestHeaders: { a: "one\r\ntwo: 2" } }),
    /myagent.requestHeaders.a: A header holds one line/,
  ],
])("a mistake is named (%#)", (read, message) => {
  expect(read).toThrow(message);
});

test("a profile has its own key for its own server, or else shares that server's", async () => {
  vi.stubEnv("MYAGENT_API_KEY", "plain");
  onTestFinished(() => vi.unstubAllEnvs());
  const stored = new Map();
  const keys = new Keys({ get: async (name) => stored.get(name), store: async (name, key) => stored.set(name, key) });
  await keys.set("a", "shared");
  await keys.set("a", "own", "work");
  const asked = [["a"], ["a", { name: "work" }], ["a", { name: "other" }]];
  expect(await Promise.all(asked.map((args) => keys.get(...args)))).toEqual(["shared", "own", "shared"]);
  expect([await keys.get("b"), await keys.get("b", { name: "work", isElsewhere: true })]).toEqual(["plain", undefined]);
});

test("a profile keeps the monthly limit however its server's address is spelt", () => {
  const profiles = { other: { baseUrl: "http://A.invalid/v1/" } };
  expect(withProfile(parseSettings({ ...PLAIN, profiles, profile: "other" })).monthlyRequestLimit).toBe(3000);
});
