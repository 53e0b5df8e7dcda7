/** Tells tests, and whatever sets them up, from source. One file may hold both. */
import type { Change } from "../log/changes";
import { isTestFile } from "../paths/file-kinds";
import { baseName } from "../paths/names";
import type { Copies, FileVersion } from "../ports/copies";
import type { Parser } from "../ports/parser";
import { outlineOf } from "../syntax/outline";
import { withLf } from "../text/line-ends";
import { isRecord, parseJson } from "../util";

/** A changed file, and what it would hold with only its source, or only its tests, as they were. */
export interface SortedChange extends Change {
  changesSource: boolean;
  changesTests: boolean;
  withOldSource: FileVersion;
  withOldTests: FileVersion;
}

const TEST_DATA =
  /(^|\/)(test[-_]?data|fixtures|golden|expected|__(snapshots|mocks|fixtures)__|e2e|(unit|integration|e2e|functional|acceptance)[-_]?tests?|[\w.]+\.Tests?)\/|\.(snap|golden|expected|approved\.\w+)$/;
const SET_UP =
  /^([Jj]ustfile|Rakefile|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|sitecustomize\.py|\.coveragerc|\.rspec|\.npmrc|phpunit\.xml.*|.*\.runsettings|\.(mocharc|nycrc|c8rc|taprc).*|(jest|vitest|karma|ava|mocha|playwright|cypress|tests?)[._-]?([Cc]onf|[Ss]etup|workspace|[Hh]elper).*|setup[._-]?([Tt]ests?|[Jj]est|[Vv]itest)\..*)$/;
/** These set the tests up, and the build too. What their changed lines speak of tells which. */
const BUILD_FILE =
  /^(pom\.xml|.*\.gradle(\.kts)?|.*\.(cs|fs|vb)proj|.*\.slnx?|CMakeLists\.txt|Cargo\.toml|deno\.json|vite\.config\..*)$/;
const ABOUT_TESTS = /test|surefire|skip|exclude|members|\.spec\b/i;
/** In a Makefile, only these are known to leave what the tests do alone. */
const BUILD_VARIABLE = /^(\w*(FLAGS|LIBS?|SRCS?|SOURCES|OBJS?|OBJECTS)|CC|CXX)\s*[:+?]?=(?!.*test)|^\s*(#|$)/i;
const BUILD_SCRIPT = /^(pre|post)?(build|compile|generate|start|dev|serve)(?!.*test)/;
const TEST_KEYS = ["jest", "mocha", "ava", "tap", "vitest", "nyc", "c8"];

interface Parts {
  source: string;
  tests: string;
}

interface Splitter {
  files: RegExp;
  split(text: string, parser: Parser): Parts | undefined | Promise<Parts | undefined>;
  join(parts: Parts): string;
}

const SPLITTERS: Splitter[] = [
  {
    files: /^package\.json$/,
    split(text) {
      const manifest = parseJson(text);
      if (!isRecord(manifest)) return undefined;
      const { scripts, ...rest } = manifest;
      const only = (record: unknown, isKept: (key: string) => boolean): object =>
        Object.fromEntries(Object.entries(isRecord(record) ? record : {}).filter(([key]) => isKept(key)));
      const part = (isTests: boolean): string =>
        JSON.stringify({
          ...only(rest, (key) => TEST_KEYS.includes(key) === isTests),
          scripts: only(scripts, (name) => BUILD_SCRIPT.test(name) !== isTests),
        });
      return { source: part(false), tests: part(true) };
    },
    join(parts) {
      const [source, tests] = [JSON.parse(parts.source), JSON.parse(parts.tests)];
      return JSON.stringify({ ...source, ...tests, scripts: { ...source.scripts, ...tests.scripts } }, null, 2);
    },
  },
  {
    files: /^(pyproject\.toml|setup\.cfg)$/,
    split(text) {
      const sections = text.split(/^(?=\[)/m);
      const isTests = (section: string): boolean => /^\[[^\n]*(test|coverage|tox)/.test(section);
      return { source: sections.filter((each) => !isTests(each)).join(""), tests: sections.filter(isTests).join("") };
    },
    join: ({ source, tests }) => `${source}\n${tests}`,
  },
  {
    files: /\.rs$/,
    async split(text, parser) {
      const outline = await outlineOf(parser, "a.rs", text);
      if (!outline) return undefined;
      const parts = { source: "", tests: "" };
      let at = 0;
      for (const { lead, start, end } of outline.items) {
        if (!/^(#\[.*\]\s*)*#\[(cfg\(test\)|(\w+::)*test)\]/.test(text.slice(start, Math.min(end, start + 300))))
          continue;
        parts.source += text.slice(at, lead);
        parts.tests += `${text.slice(lead, end)}\n`;
        at = end;
      }
      return { ...parts, source: parts.source + text.slice(at) };
    },
    join: ({ source, tests }) => `${source}\n${tests}`,
  },
];

/** The documentation whose examples a runner takes for tests. */
const DOCTESTS: [files: RegExp, docs: RegExp, example: string][] = [
  [/\.py$/, /""".*?"""|'''.*?'''/gs, ">>> "],
  [/\.rs$/, /(^[ \t]*\/\/[/!].*\n)+/gm, "```"],
];

/** `text` with the examples of `other` in place of its own. Where their numbers differ, none can be paired. */
function withExamplesOf(other: string, text: string, name: string): string {
  const [, docs, example = ""] = DOCTESTS.find(([files]) => files.test(name)) ?? [];
  if (!docs) return text;
  const examplesIn = (each: string): string[] => each.match(docs)?.filter((doc) => doc.includes(example)) ?? [];
  const theirs = examplesIn(other);
  if (theirs.length !== examplesIn(text).length) return text;
  return text.replace(docs, (doc) => (doc.includes(example) ? (theirs.shift() ?? doc) : doc));
}

interface Context {
  copies: Pick<Copies, "textOf">;
  parser: Parser;
  /** The check's command, with the scripts that it calls by name. */
  commands: string;
}

export async function sortChange(change: Change, { copies, parser, commands }: Context): Promise<SortedChange> {
  const { path, before, after } = change;
  const name = baseName(path);
  const whole = (isTests: boolean): SortedChange => ({
    ...change,
    changesSource: !isTests,
    changesTests: isTests,
    withOldSource: { hash: isTests ? after : before },
    withOldTests: { hash: isTests ? before : after },
  });
  if (isTestFile(path) || TEST_DATA.test(path) || SET_UP.test(name)) return whole(true);
  const [was, is] = [withLf((await copies.textOf(before)) ?? ""), withLf((await copies.textOf(after)) ?? "")];
  if (/^(GNU)?makefile$/i.test(name)) return whole(!changedLines(was, is).every((line) => BUILD_VARIABLE.test(line)));
  if (BUILD_FILE.test(name)) return whole(changedLines(was, is).some((line) => ABOUT_TESTS.test(line)));
  // A check may also run the program itself, which is source.
  const isChecker = /check|verif|\.(sh|ps1|bat|cmd)$/i.test(name) || /\bassert/.test(was);
  if (isChecker && isRunBy(commands, name)) return whole(true);

  const splitter = before && after ? SPLITTERS.find(({ files }) => files.test(name)) : undefined;
  const [old, next] = [await splitter?.split(was, parser), await splitter?.split(is, parser)];
  const isSplit = splitter && old && next && old.tests.trim() !== next.tests.trim();
  const withOldTests = withExamplesOf(
    was,
    isSplit ? splitter.join({ source: next.source, tests: old.tests }) : is,
    name,
  );
  const withOldSource = withExamplesOf(
    is,
    isSplit ? splitter.join({ source: old.source, tests: next.tests }) : was,
    name,
  );
  if (!isSplit && withOldTests === is) return whole(false);
  if (isSplit ? old.source.trim() === next.source.trim() : withOldTests === was) return whole(true);
  return {
    ...change,
    changesSource: true,
    changesTests: true,
    withOldSource: { text: withOldSource },
    withOldTests: { text: withOldTests },
  };
}

/** As a program, or as an interpreter's script. A file that is only an argument, of `grep` or `shellcheck`, is source. */
function isRunBy(commands: string, name: string): boolean {
  const scripts =
    /(?:\b(?:node|tsx|deno run|bun|python[\d.]*|ruby|php|perl|pwsh|(?:ba|z)?sh)(?: +-\S+)* |^|[;&|])(?=[ \t]*@?["']?([^\s"';&|]+))/gm;
  return [...commands.matchAll(scripts)].some(([, script = ""]) => baseName(script) === name);
}

function changedLines(was: string, is: string): string[] {
  const [old, next] = [new Set(was.split("\n")), new Set(is.split("\n"))];
  return [...old, ...next].filter((line) => !(old.has(line) && next.has(line)));
}
