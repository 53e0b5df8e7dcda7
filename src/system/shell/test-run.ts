/** Follows one run of a project's tests: has the runner report by test, and notices when it stays to watch for changes. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import stripAnsi from "strip-ansi";
import type { TestResults } from "../../core/log/events";
import type { CommandRequest } from "../../core/ports/shell";
import { readTestResults } from "../../core/text/test-results";
import { quietly } from "../files/disk";
import type { Launch } from "./launch";

/** Of more output, the end is read. Of a larger report, the output is read instead. */
const MAX_CHARACTERS = 16 * 1024 * 1024;
/** A watcher is ended after so long a silence: soon once it has given its totals, else when it surely has none to give. */
const QUIET_MS = { afterTotals: 1000, withoutTotals: 15_000 };
const WATCH_OPTION = /(^|\s)(--watch(All)?(=true)?|nodemon|ptw|vitest watch)(\s|$)/;
const WATCH_PROMPT = /(waiting|watching) for (\w+ )?changes|watch usage|press \S+ to (quit|show help)/i;

/** A file by which a runner tells that it watches, for a package manager that is set not to print its script. */
const WATCH_MARK = "watching";

/** Jest and Vitest take a report's path only as an argument. Node loads this before them, so the command stays as it is. */
const PRELOAD = `const [, runner] = /[\\\\/](jest|vitest)(?:\\.m?js)?$/.exec(process.argv[1] ?? "") ?? [];
if (runner && !process.env.MYAGENT_REPORTING && !process.argv.some((word) => /^--(json|outputFile|reporter)/.test(word))) {
  process.env.MYAGENT_REPORTING = "1";
  const file = require("node:path").join(__dirname, process.pid + ".json");
  const options = runner === "jest" ? ["--json", "--outputFile=" + file] : ["--reporter=default", "--reporter=json", "--outputFile.json=" + file];
  if (process.argv.some((word) => /^--watch(All)?(=true)?$/.test(word)))
    require("node:fs").writeFileSync(require("node:path").join(__dirname, "${WATCH_MARK}"), "");
  process.argv.splice(2, 0, ...options);
}
`;

export class TestRun {
  readonly launch: Launch;
  /** Resolves if the runner has finished, and only waits for files to change. */
  readonly watching: Promise<void>;
  private onWatching = (): void => {};
  private output = "";
  private timer?: NodeJS.Timeout;

  /** `folder` is an empty one for the reports. */
  constructor(
    private readonly request: CommandRequest,
    launch: Launch,
    private readonly folder: string,
  ) {
    // Python takes a file of the same size, written in the same second, for the one that it has compiled.
    const env = {
      ...launch.env,
      CI: launch.env.CI || "true",
      PYTHONDONTWRITEBYTECODE: "1",
      ...this.askForReports(launch),
    };
    this.launch = { ...launch, env, writable: [...(launch.writable ?? []), folder] };
    this.watching = new Promise((resolve) => {
      this.onWatching = resolve;
    });
  }

  write(text: string): void {
    this.output += text;
    if (this.output.length > 2 * MAX_CHARACTERS) this.output = this.output.slice(-MAX_CHARACTERS);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.onSilence(), QUIET_MS.afterTotals).unref();
  }

  /** Once the command has ended. */
  finish(): TestResults | undefined {
    clearTimeout(this.timer);
    const results = this.results();
    quietly(() => fs.rmSync(this.folder, { recursive: true, force: true }));
    return results;
  }

  private onSilence(): void {
    // A package manager begins by printing the script that it runs.
    const start = `${this.request.command}\n${this.output.slice(0, 500)}`;
    const isMarked = fs.existsSync(path.join(this.folder, WATCH_MARK));
    if (!isMarked && !WATCH_OPTION.test(start) && !WATCH_PROMPT.test(stripAnsi(this.output.slice(-500)))) return;
    if (this.results()) this.onWatching();
    else this.timer = setTimeout(this.onWatching, QUIET_MS.withoutTotals).unref();
  }

  private results(): TestResults | undefined {
    const { folder, launch } = this;
    const reports = (quietly(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [])
      .filter((entry) => entry.isFile() && /\.(xml|json)$/.test(entry.name))
      .map(({ name }) => path.join(folder, name))
      .filter((file) => fs.statSync(file).size <= MAX_CHARACTERS)
      .map((file) => fs.readFileSync(file, "utf8"));
    const cwd = quietly(() => fs.realpathSync(launch.cwd)) ?? launch.cwd;
    return readTestResults(stripAnsi(this.output).replaceAll("\r\n", "\n"), reports, cwd + path.sep);
  }

  private askForReports({ cwd, env }: Launch): Record<string, string> {
    const quoted = (name: string): string => `"${path.join(this.folder, name).replaceAll("\\", "/")}"`;
    const wanted: Record<string, string> = {
      PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ""} --junitxml=${quoted("pytest.xml")}`,
    };
    if (/\b(jest|vitest)\b/.test(quietly(() => fs.readFileSync(path.join(cwd, "package.json"), "utf8")) ?? "")) {
      fs.writeFileSync(path.join(this.folder, "preload.cjs"), PRELOAD);
      wanted.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ""} --require ${quoted("preload.cjs")}`.trim();
    }
    // Go's JSON report is made from these same lines, and would take their place before the user's eyes.
    if (this.request.runsTests === "forCheck" && /\bgo test\b/.test(this.request.command))
      wanted.GOFLAGS = `${env.GOFLAGS || storedGoFlags(env)} -v`.trim();
    return wanted;
  }
}

/** What `go env -w` has stored, which the variable would otherwise hide. */
function storedGoFlags(env: Record<string, string>): string {
  const usual = process.platform === "darwin" ? "Library/Application Support" : ".config";
  const file = env.GOENV || path.join(env.APPDATA || env.XDG_CONFIG_HOME || path.join(os.homedir(), usual), "go/env");
  return /^GOFLAGS=(.*)/m.exec(quietly(() => fs.readFileSync(file, "utf8")) ?? "")?.[1] ?? "";
}
