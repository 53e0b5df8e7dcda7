import fs from "node:fs";
import { expect, test } from "vitest";
import { isUserOnly, parseSettings } from "../../../../src/core/settings/settings";

const manifest = JSON.parse(fs.readFileSync(new URL("../../../../package.json", import.meta.url), "utf8"));
const declared = Object.assign({}, ...[manifest.contributes.configuration].flat().map(({ properties }) => properties));

test("package.json declares the schema's settings, with its defaults and scopes", () => {
  const ours = Object.entries(parseSettings({})).map(([name, value]) => [`myagent.${name}`, [value, isUserOnly(name)]]);
  const theirs = Object.entries(declared).map(([name, { default: value, scope }]) => [
    name,
    // A workspace can set neither. A remote machine has its own values of the second.
    [value, scope === (name === "myagent.profile" ? "machine" : "application")],
  ]);
  expect(Object.fromEntries(theirs)).toEqual(Object.fromEntries(ours));
});
