/** Reads which tests passed, failed and were skipped. To add a runner, add its reader to one of the two tables. */
import type { TestResults } from "../log/events";
import { isRecord, parseJson, sum, unique } from "../util";

/** A chat stores no more names than this for one run. */
export const MAX_TEST_NAMES = 200;

interface Case {
  name: string;
  /** `broken`: it is a file or a package that did not load, so its tests never ran. */
  outcome: "passed" | "failed" | "skipped" | "broken";
}

/** Undefined for a text that is not this runner's. */
type Reader = (text: string) => TestResults | undefined;

const matchesOf = (text: string, pattern: RegExp): string[][] => Array.from(text.matchAll(pattern), (m) => m.slice(1));
const namesOf = (text: string, pattern: RegExp): string[] => matchesOf(text, pattern).map(([name = ""]) => name.trim());
const totalOf = (text: string, pattern: RegExp): number => sum(namesOf(text, pattern).map(Number));

function tally(cases: Case[]): TestResults {
  const named = (...outcomes: Case["outcome"][]): string[] =>
    cases.filter(({ outcome }) => outcomes.includes(outcome)).map(({ name }) => name);
  return {
    passed: named("passed").length,
    passedNames: named("passed"),
    skipped: named("skipped").length,
    failed: named("failed", "broken"),
    isBroken: named("broken").length > 0,
  };
}

/** For a runner that names only its failures, and ends in totals such as "1 failed, 3 passed, 2 skipped". */
function summary(totals: RegExp, failure: RegExp): Reader {
  return (text) => {
    const lines = text.match(totals)?.join("\n");
    if (!lines) return undefined;
    const failed = namesOf(text, failure);
    return {
      passed: totalOf(lines, /(\d+) pass(?:ed|ing)/g),
      skipped: totalOf(lines, /(\d+) (?:skipped|pending|todo|xfailed)/g),
      failed,
      isBroken: !failed.length && totalOf(lines, /(\d+) (?:fail(?:ed|ing)|error)/g) > 0,
    };
  };
}

/** node:test takes a file that it cannot look into for one test, named by its path. */
export const isFileName = (name: string): boolean => /^\S+\.[cm]?[jt]s$/.test(name);

const failureOf = (name: string): Case => ({ name, outcome: isFileName(name) ? "broken" : "failed" });

function tap(text: string): TestResults | undefined {
  if (!/^1\.\.\d+/m.test(text)) return undefined;
  const cases: Case[] = [];
  const open: string[] = [];
  let lastDepth = 0;
  const pattern = /^( *)(?:# Subtest: (.*)|(not ok|ok) \d+(?: -)? ?(.*)(\n *---\n.*\n *type: 'suite')?)/gm;
  for (const [indent = "", title, status, rest = "", suite] of matchesOf(text, pattern)) {
    const depth = Math.floor(indent.length / 4);
    if (title !== undefined) open[depth] = title;
    if (!status) continue;
    const [own = "", directive] = rest.split(/(?:^| )# (?=SKIP|TODO)/i);
    const name = [...open.slice(0, depth), own].join(" > ").replace(/\\([#\\])/g, "$1");
    // A suite's line follows those of its tests, and only sums them up.
    const isSuite = suite !== undefined || depth < lastDepth;
    lastDepth = depth;
    if (directive) cases.push({ name, outcome: "skipped" });
    else if (!isSuite) cases.push(status === "ok" ? { name, outcome: "passed" } : failureOf(name));
  }
  return tally(cases);
}

function nodeSpec(text: string): TestResults | undefined {
  if (!/^ℹ tests \d+$/m.test(text)) return undefined;
  const failures = text.split("\n✖ failing tests:\n").slice(1).join("\n");
  return {
    ...tally(namesOf(failures, /^✖ (.+?)(?: \([\d.]+ms\))?$/gm).map(failureOf)),
    passed: totalOf(text, /^ℹ pass (\d+)$/gm),
    passedNames: namesOf(text, /^ *✔ (.+) \([\d.]+ms\)$/gm),
    skipped: totalOf(text, /^ℹ (?:skipped|todo) (\d+)$/gm),
  };
}

function unittest(text: string): TestResults | undefined {
  if (!/^Ran \d+ tests? in /m.test(text)) return undefined;
  const failed = matchesOf(text, /^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)/gm).map(([name = "", place = ""]) =>
    place.endsWith(`.${name}`) ? place : `${place}.${name}`,
  );
  const skipped = totalOf(text, /^(?:OK|FAILED|NO TESTS RAN) \(.*?skipped=(\d+)/gm);
  // A class that is skipped as a whole is not among those that ran, so the dots may show more than the totals.
  const dots = sum(namesOf(text, /^([.sxuFE]+)\n(?=-{70}|={70})/gm).map((line) => line.split(".").length - 1));
  const rest = totalOf(text, /^Ran (\d+) tests? in /gm) - skipped - unique(failed).length;
  return { passed: Math.max(dots, rest), skipped, failed };
}

const WORDS: Record<string, Case["outcome"]> = { PASS: "passed", ok: "passed", FAIL: "failed", FAILED: "failed" };

function go(text: string): TestResults | undefined {
  if (!/^(ok {2}|FAIL|\? {3})\t\S+/m.test(text)) return undefined;
  const all = matchesOf(text, /^ *--- (PASS|FAIL|SKIP): (\S+) \(/gm);
  const parents = new Set(all.map(([word, name = ""]) => `${word} ${name.slice(0, name.lastIndexOf("/") + 1)}`));
  const own = all.filter(([word, name]) => !parents.has(`${word} ${name}/`));
  const results = tally([
    ...own.map(([word = "", name = ""]): Case => ({ name, outcome: WORDS[word] ?? "skipped" })),
    ...namesOf(text, /^FAIL\s(\S+) \[\w+ failed\]/gm).map((name): Case => ({ name, outcome: "broken" })),
  ]);
  if (/^=== RUN /m.test(text)) return results;
  // Without -v, all that shows of the passing tests is their packages.
  return {
    ...results,
    passed: namesOf(text, /^ok {2}\s(?!.*\[no tests to run\])(\S+)/gm).length,
    passedNames: undefined,
  };
}

function cargo(text: string): TestResults | undefined {
  if (!/^test result: /m.test(text)) return undefined;
  // An example in the documentation is named by its line, which any edit above it moves.
  const cases = matchesOf(text, /^test (.+?)(?: \(line \d+\))?(?: - should panic)? \.{3} (ok|FAILED)$/gm);
  const results = tally(cases.map(([name = "", word = ""]) => ({ name, outcome: WORDS[word] ?? "skipped" })));
  const passed = totalOf(text, /^test result: \w+\. (\d+) passed/gm);
  return {
    passed,
    passedNames: passed === results.passed ? results.passedNames : undefined,
    skipped: totalOf(text, /^test result: .*; (\d+) ignored/gm),
    failed: results.failed.length ? results.failed : namesOf(text, /^---- (.+) stdout ----$/gm),
  };
}

function dotnet(text: string): TestResults | undefined {
  const totals = text.match(/^(Passed|Failed|Skipped)! +- Failed: .*/gm)?.join("\n");
  if (!totals && !/^\s*Determining projects to restore/m.test(text)) return undefined;
  return {
    passed: totalOf(totals ?? "", /Passed: +(\d+)/g),
    skipped: totalOf(totals ?? "", /Skipped: +(\d+)/g),
    failed: namesOf(text, /^ {2}Failed (\S.*?) \[.*\]$/gm),
  };
}

/** What runners print. One command may start several. */
const OUTPUT_READERS: Record<string, Reader> = {
  tap,
  nodeSpec,
  unittest,
  go,
  cargo,
  dotnet,
  pytest: summary(/^=* ?(?:\d+ \w+,? |no tests ran )+in [\d.]+s\b/gm, /^(?:FAILED|ERROR) (\S+)/gm),
  jest: summary(/^Tests: .*\d+ total$|^No tests found/gm, /^\s*● (?!Console$)(.+)/gm),
  vitest: summary(/^ +Tests {2}.*|^No test files found/gm, /^ FAIL {2}(.+)/gm),
  mocha: summary(/^ {2}\d+ (?:passing|pending|failing)\b/gm, /^ {2}\d+\) ((?:.*\n {5,})*?.*):$/gm),
};

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

function junit(xml: string): TestResults | undefined {
  if (!xml.includes("<testsuite")) return undefined;
  const cases = xml.split("<testcase").slice(1);
  return tally(
    cases.map((element): Case => {
      const parts = [/ classname="([^"]*)"/, / name="([^"]*)"/].flatMap((each) => each.exec(element)?.[1] || []);
      const name = parts.join(".").replace(/&(\w+);/g, (whole, entity: string) => ENTITIES[entity] ?? whole);
      if (element.includes('<error message="collection failure"')) return { name, outcome: "broken" };
      if (/<(failure|error)\b/.test(element)) return { name, outcome: "failed" };
      return { name, outcome: element.includes("<skipped") ? "skipped" : "passed" };
    }),
  );
}

/** Vitest writes Jest's format. */
function jestJson(json: string): TestResults | undefined {
  const report = parseJson(json);
  if (!isRecord(report) || !Array.isArray(report.testResults)) return undefined;
  const cases = report.testResults.filter(isRecord).flatMap(({ name, status, assertionResults }): Case[] => {
    const own = (Array.isArray(assertionResults) ? assertionResults : []).filter(isRecord).map(
      (test): Case => ({
        name: `${name} > ${test.fullName}`,
        outcome: test.status === "passed" || test.status === "failed" ? test.status : "skipped",
      }),
    );
    const isBroken = status === "failed" && !own.some(({ outcome }) => outcome === "failed");
    return isBroken ? [{ name: String(name), outcome: "broken" }] : own;
  });
  return tally(cases);
}

/** The files that runners write for programs to read, and the readers of output that each makes needless. */
const REPORT_READERS: { read: Reader; replaces: string[] }[] = [
  { read: junit, replaces: ["pytest"] },
  { read: jestJson, replaces: ["jest", "vitest"] },
];

/** Undefined where no known runner shows. Paths in names are given from `folder`, so that two folders' runs compare. */
export function readTestResults(output: string, reports: string[], folder: string): TestResults | undefined {
  const reported = REPORT_READERS.flatMap(({ read, replaces }) =>
    reports.flatMap((report) => read(report) ?? []).map((results) => ({ results, replaces })),
  );
  const printed = Object.entries(OUTPUT_READERS)
    .filter(([runner]) => !reported.some(({ replaces }) => replaces.includes(runner)))
    .flatMap(([, read]) => read(output) ?? []);
  const all = [...reported.map(({ results }) => results), ...printed];
  if (!all.length) return undefined;
  const tidy = (names: string[]): string[] =>
    unique(names.map((name) => name.replaceAll(folder, "").replace(/\s+/g, " ").slice(0, 200)));
  const failed = tidy(all.flatMap((each) => each.failed)).slice(0, MAX_TEST_NAMES);
  const passed = sum(all.map((each) => each.passed));
  const keepsNames = !failed.length && passed <= MAX_TEST_NAMES && all.every(({ passedNames }) => passedNames);
  return {
    passed,
    skipped: sum(all.map(({ skipped }) => skipped)),
    failed,
    passedNames: keepsNames ? tidy(all.flatMap(({ passedNames = [] }) => passedNames)) : undefined,
    isBroken: all.some(({ isBroken }) => isBroken) || undefined,
  };
}
