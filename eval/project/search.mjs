// Tries faults one by one, and keeps those that the project's tests catch.
import fs from "node:fs";
import path from "node:path";
import { candidatesIn, inSeededOrder, planted } from "./candidates.mjs";
import { runTests } from "./tests.mjs";

const CLEAN_LIMIT_SECONDS = 600;
const TRIES_PER_FAULT = 40;

/** What the compilers of Rust, Go, TypeScript, C#, Java, Kotlin and C say. No test has caught such a fault. */
const NOT_COMPILED =
  /^error: could not compile|\[(build|setup) failed\]|\berror (TS|CS)\d+|COMPILATION ERROR|Compilation (failed|error)|^\S+:\d+(:\d+)?: error: /m;

/**
 * Resolves to { faults, limitSeconds }: up to `count` faults, and the time after which the tests have hung. The search
 * is kept in `file` as it goes, and goes on from there while the project, the command and the seed are the same.
 */
export async function findFaults(project, { seed, count, file, onTry = () => {} }) {
  const key = { sha256: project.sha256, command: project.command, seed };
  const search = readSearch(file, key) ?? { ...key, tried: 0, faults: [] };
  const candidates = [];
  if (search.faults.length < count)
    for (const [name, text] of Object.entries(project.sources)) candidates.push(await candidatesIn(name, text));
  const waiting = inSeededOrder(candidates.flat(), seed).slice(search.tried, count * TRIES_PER_FAULT);
  if (waiting.length) search.limitSeconds = Math.ceil(20 + 5 * (await requirePassing(project)));

  for (const candidate of waiting) {
    if (search.faults.length >= count) break;
    const isTaken = search.faults.some(({ path, line }) => path === candidate.path && line === candidate.line);
    const output = isTaken ? undefined : await failureWith(candidate, project, search.limitSeconds);
    if (output !== undefined) {
      // Else something that an earlier try left behind would pass for a fault that was caught.
      await requirePassing(project);
      search.faults.push({ id: `fault-${search.faults.length + 1}`, ...candidate, output });
    }
    search.tried++;
    saveSearch(file, search);
    onTry(output !== undefined);
  }
  if (!search.faults.length) {
    // What is installed is no part of the key, and is what the user will mend.
    fs.rmSync(file, { force: true });
    throw new Error(
      `"${project.command}" caught none of ${search.tried} faults. The tests must run the source in their own folder, ` +
        "not a package that is installed or built elsewhere.",
    );
  }
  return { faults: search.faults.slice(0, count), limitSeconds: search.limitSeconds };
}

async function requirePassing(project) {
  const { outcome, output, seconds } = await runTests(project, CLEAN_LIMIT_SECONDS);
  if (outcome === "passed") return seconds;
  const what = outcome === "hung" ? `takes over ${CLEAN_LIMIT_SECONDS} s` : "fails";
  throw new Error(`"${project.command}" ${what} in a copy of ${project.folder} with no fault:\n${output.slice(-2000)}`);
}

/** The tests' output, if they catch this fault twice. Once could be chance. */
async function failureWith(candidate, project, limitSeconds) {
  const [file, text] = [path.join(project.copy, candidate.path), project.sources[candidate.path]];
  const isCaught = ({ outcome, output }) => outcome === "failed" && !NOT_COMPILED.test(output);
  fs.writeFileSync(file, planted(text, candidate));
  try {
    if (!isCaught(await runTests(project, limitSeconds))) return undefined;
    const again = await runTests(project, limitSeconds);
    return isCaught(again) ? again.output : undefined;
  } finally {
    fs.writeFileSync(file, text);
  }
}

function readSearch(file, key) {
  const search = fs.existsSync(file) && JSON.parse(fs.readFileSync(file, "utf8"));
  return search && Object.keys(key).every((name) => search[name] === key[name]) ? search : undefined;
}

function saveSearch(file, search) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.partial`, `${JSON.stringify(search, null, 2)}\n`);
  fs.renameSync(`${file}.partial`, file);
}
