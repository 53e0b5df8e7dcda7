/** Divides a test runner's output into its failing tests. */

export interface FailedTest {
  /** The test's own name or title, without its suite or parameters. */
  name: string;
  /** The heading, and what the runner says beneath it. */
  lines: string[];
  /** It is an example in the documentation of the definition called `name`. */
  isDoctest?: boolean;
}

interface Format {
  heading: RegExp;
  /** From what the heading's first group holds, and the lines beneath it. */
  nameOf(title: string, lines: string[]): string;
}

const DOCTEST = / \(line \d+\)$/;

const lastPart = (title: string, separator: string): string => title.split(separator).at(-1) ?? title;

const FORMATS: Record<string, Format> = {
  pytest: {
    heading: /^_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(.+?) _+$/,
    nameOf: (title) => lastPart(title.replace(/\[.*/, "").trim(), "."),
  },
  unittest: { heading: /^(?:FAIL|ERROR): (\w+) \(/, nameOf: (title) => title },
  nodeTap: { heading: /^\s*not ok \d+ (?:- )?(.+)/, nameOf: (title) => title.replace(/\\([#\\])/g, "$1") },
  nodeSpec: { heading: /^\s*✖ (.+) \([\d.]+m?s\)$/, nameOf: (title) => title },
  jest: { heading: /^\s*● (?!Console$)(.+)/, nameOf: (title) => lastPart(title, " › ") },
  vitest: { heading: /^\s*FAIL\s.*? > (.+)/, nameOf: (title) => lastPart(title, " > ") },
  // The title runs over one line for each suite, and ends in a colon.
  mocha: {
    heading: /^ {2}\d+\) (.+)/,
    nameOf: (title, lines) => ([title, ...lines].find((line) => line.endsWith(":")) ?? `${title}:`).trim().slice(0, -1),
  },
  go: { heading: /^\s*--- FAIL: (\S+)/, nameOf: (title) => title.replace(/\/.*/, "") },
  cargo: {
    heading: /^---- (.+) stdout ----$/,
    nameOf: (title) => lastPart(lastPart(title, " - ").replace(DOCTEST, ""), "::"),
  },
};

/** What follows the last failure: totals, coverage, or tests that did not fail. */
const SECTION_END =
  /^(={3,} .* ={3,}$|-+ Captured|Ran \d+ tests?|failures:$|test result:|FAIL(\s|$)|ok\s|Test Suites:|\s*Test Files |\s*(ok \d|# Subtest|1\.\.\d|[✔▶ℹ] |PASS |=== RUN|--- PASS))/;
/** A suite fails along with its tests, and says no more than that. */
const ONLY_A_SUITE = /failureType: 'subtestsFailed'/;
const MAX_HEADING = 500;

/** In the order of the output. Empty for output in no known format, such as a compiler's. */
export function failedTestsIn(output: string[]): FailedTest[] {
  const sections: { format: Format; title: string; lines: string[] }[] = [];
  let open: string[] | undefined;
  for (const line of output) {
    // One run has one format, so a test's message cannot pass for another runner's heading.
    const formats = sections[0] ? [sections[0].format] : Object.values(FORMATS);
    const format = line.length <= MAX_HEADING ? formats.find(({ heading }) => heading.test(line)) : undefined;
    if (format) {
      open = [line];
      sections.push({ format, title: format.heading.exec(line)?.[1] ?? "", lines: open });
    } else if (SECTION_END.test(line)) open = undefined;
    else open?.push(line);
  }
  const tests = sections.map(({ format, title, lines }) => ({
    name: format.nameOf(title, lines.slice(1)),
    lines,
    isDoctest: DOCTEST.test(title),
  }));
  const telling = tests.filter(
    ({ lines }) => lines.slice(1).some((line) => line.trim()) && !lines.some((line) => ONLY_A_SUITE.test(line)),
  );
  return telling.length ? telling : tests;
}
