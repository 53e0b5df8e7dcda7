import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";

const LANGUAGES = ["ja", "ru"];
const root = new URL("../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const readJson = (path) => JSON.parse(read(path));

/** A call of `t`, and its first argument if that is a plain string literal. */
const CALL = /(?<![\w$]|[^.]\.|function )t\(\s*(?:("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')\s*[,)])?/g;

function parseLiteral(literal) {
  const requoted = literal.slice(1, -1).replace(/\\.|"/g, (part) => ({ "\\'": "'", '"': '\\"' })[part] ?? part);
  return JSON.parse(`"${requoted}"`);
}

function callsIn(source) {
  return [...source.matchAll(CALL)].map((match) => ({
    line: source.slice(0, match.index).split("\n").length,
    message: match[1] && parseLiteral(match[1]),
  }));
}

const calls = readdirSync(new URL("src", root), { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) => callsIn(read(`src/${file}`)).map((call) => ({ file, ...call })));
const messages = [...new Set(calls.flatMap(({ message }) => message ?? []))];
const manifestKeys = [...new Set(read("package.json").match(/(?<="%)[\w.-]+(?=%")/g))];

/** What a translation must keep: placeholders, setting names, command links and environment variables. */
const fixedParts = (text) => (text.match(/\{\d+\}|myagent(?:\.\w+)+|\b[A-Z]+(?:_[A-Z]+)+\b/g) ?? []).sort().join(" ");

/** Fails with every name in the message, as vitest shortens a long array. */
const expectNone = (names) => expect(names.length, `\n${names.join("\n")}\n`).toBe(0);

test("finds calls that span lines, nest or hold quotes", () => {
  const source = `t(\n  "a \\"b\\" {0}",\n  t('c "d"'),\n); split("e"); other.t("f"); [...t("g")]; t(name);`;
  expect(callsIn(source).map(({ message }) => message)).toEqual(['a "b" {0}', 'c "d"', "g", undefined]);
});

test("every t() call starts with a literal", () => {
  expectNone(calls.filter(({ message }) => !message).map(({ file, line }) => `src/${file}:${line}`));
});

const english = readJson("package.nls.json");
const catalogues = [
  ["package.nls.json", manifestKeys, (key) => english[key]],
  ...LANGUAGES.flatMap((language) => [
    [`package.nls.${language}.json`, manifestKeys, (key) => english[key]],
    [`l10n/bundle.l10n.${language}.json`, messages, (key) => key],
  ]),
];

describe.each(catalogues)("%s", (file, used, englishOf) => {
  const catalogue = readJson(file);
  const keys = Object.keys(catalogue);

  test("lacks nothing", () => {
    expectNone(used.filter((key) => !catalogue[key]));
  });

  test("has no unused key", () => {
    expectNone(keys.filter((key) => !used.includes(key)));
  });

  test("keeps placeholders and names", () => {
    expectNone(keys.filter((key) => fixedParts(catalogue[key]) !== fixedParts(englishOf(key) ?? "")));
  });
});
