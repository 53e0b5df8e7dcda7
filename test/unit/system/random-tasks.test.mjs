// Plays random tasks, with a crash or a failed write at any step, and reverts them. SEED and RUNS widen the search.
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isUnder } from "../../../src/core/util";
import { temporaryFor } from "../../../src/system/files/whole-write";
import { project } from "../checkpoint-rig.mjs";
import { withFailure } from "../failing-disk.mjs";

const START = ["a", "b", "src/c", "src/d/e", "data/x", "data/y", "secret", "big"];
const FILES = [...START, "new", "src/new", "out/z"];
const PLACES = [...FILES, "src", "data", "out", "lib"];
/** The snapshot has room for all but `big`. */
const ROOM = 2000;
const textOf = (name) => `${name}\n${"middle\n".repeat(name === "big" ? 400 : name.length)}end of ${name}\n`;
const isStoredAtStart = (name) => !/^(data\/|secret|big)/.test(name);

const [file, place] = [FILES, PLACES].map((names) => fc.constantFrom(...names));
const step = fc.oneof(
  fc.tuple(fc.constantFrom("edit", "userSaves", "savesElsewhere", "savesDuringProgram", "write", "remove"), file),
  fc.tuple(fc.constant("move"), place, place),
  fc.tuple(fc.constant("move"), place, place),
  fc.tuple(fc.constant("copyAndRemove"), file, file),
  fc.tuple(fc.constant("ignore"), fc.subarray(["data/", "secret", "src/", "out/", "a"])),
);
const failure = fc.option(fc.record({ at: fc.nat(6), crash: fc.boolean() }), { nil: undefined, freq: 2 });

/** A shell's command may well fail, as `mv` onto a full folder does. */
function attempt(action) {
  try {
    action();
  } catch (error) {
    if (!/^E[A-Z]+$/.test(error.code)) throw error;
  }
}

async function play(p, task, [kind, name, to], mark, usersLines) {
  const isFile = kind !== "ignore" && name in p.all();
  const old = isFile ? p.read(name) : "";
  if (kind === "edit") return task.edit(name, `${old}edit ${mark}\n`).catch(() => {});
  if (kind === "userSaves")
    return attempt(() => {
      task.userSaves(name, `typed ${mark}\n${old}`);
      usersLines.push(`typed ${mark}\n`);
    });
  // In another editor, which announces nothing. Such a line may end up only in a copy that the revert names.
  const saveElsewhere = () => attempt(() => p.write({ [name]: `typed elsewhere ${mark}\n${old}` }));
  if (kind.startsWith("saves")) usersLines.push(`typed elsewhere ${mark}\n`);
  // Straight after a program it counts as the program's, and after a pause as someone else's.
  if (kind === "savesElsewhere") return mark % 2 ? setTimeout(15).then(saveElsewhere) : saveElsewhere();
  const programs = {
    savesDuringProgram: saveElsewhere,
    write: () => p.write({ [name]: `written ${mark}\n` }),
    remove: () => p.remove(name),
    move: () => p.exists(name) && !isUnder(to, name) && p.move(name, to),
    copyAndRemove() {
      if (!isFile || name === to || p.exists(to)) return;
      p.write({ [to]: old });
      p.remove(name);
    },
    ignore: () => p.write({ ".gitignore": name.join("\n") }),
  };
  await task.run(() => attempt(programs[kind]));
}

async function scenario(steps, failingStep, duringTask, duringRevert) {
  const start = { ".gitignore": "data/\nsecret\n", ...Object.fromEntries(START.map((name) => [name, textOf(name)])) };
  const p = project(start, { room: ROOM });
  // A file that is made within the same tick as one that was deleted can get both its inode and its birth time.
  await setTimeout(12);
  const task = await p.begin();
  const usersLines = [];
  let hasCrashed = false;
  for (const [mark, each] of steps.entries()) {
    const work = () => play(p, task, each, mark, usersLines);
    // Our own writes are what may fail. A program's half-done work is just another program.
    if (duringTask && mark === failingStep % steps.length && each[0] === "edit")
      hasCrashed = (await withFailure(duringTask, work)) && duringTask.crash;
    else await work();
    hasCrashed ||= duringTask?.crash && mark === failingStep % steps.length;
    if (hasCrashed) break;
  }
  const removeTemporaries = () => {
    for (const name of Object.keys(p.all())) if (/\.myagent-\w+\.tmp$/.test(name)) p.remove(name);
  };
  // As the agent does before a late survey.
  if (hasCrashed) for (const name of FILES) attempt(() => fs.rmSync(temporaryFor(p.path(name)), { force: true }));
  const survey = hasCrashed ? await p.afterCrash() : await task.end();
  if (!survey) {
    const changed = Object.entries(p.all()).filter(([name, text]) => text !== start[name] && !text.startsWith("typed"));
    expect(changed).toEqual([]);
    return;
  }

  const afterTask = Object.values(p.all());
  let reverted;
  const revert = async () => {
    reverted = await p.revert(survey);
  };
  const hasFailed = duringRevert ? await withFailure(duringRevert, revert) : await revert();
  if (hasFailed && duringRevert.crash) await revert();
  removeTemporaries();
  const end = p.all();
  const contents = Object.values(end);

  const copies = p.outer.exists("replaced") ? fs.readdirSync(p.outer.path("replaced"), { recursive: true }) : [];
  const inCopies = copies
    .map((name) => p.outer.path(`replaced/${name}`))
    .flatMap((copy) => (fs.statSync(copy).isFile() ? fs.readFileSync(copy, "latin1") : []));

  const { unchecked, leftAlone } = survey;
  const named = [
    ...reverted.left.flatMap(({ path, reason }) => [path, ...(/ from (\S+),/.exec(reason)?.slice(1) ?? [])]),
    ...leftAlone.user,
    ...leftAlone.others,
    ...unchecked.changedIgnored,
  ];
  // What the user typed in a moved file goes back with it.
  for (const { path, movedFrom } of survey.changes)
    if (movedFrom && leftAlone.user.some((name) => isUnder(name, path))) named.push(movedFrom);
  // A save in an ignored file, at a time when no program ran, is never seen, and so stays.
  const isNamed = (name) =>
    named.some((each) => isUnder(name, each)) || Boolean(end[name]?.startsWith("typed elsewhere"));
  for (const name of new Set([...Object.keys(start), ...Object.keys(end)]))
    if (start[name] !== end[name]) expect(isNamed(name), `${name} differs, and is not named`).toBe(true);
  for (const name of START) {
    const holds = (text) => text.includes(start[name]);
    // Only what no snapshot held, and the task itself destroyed, may be gone. So may what the revert has said that it could not bring back.
    const isLeft = reverted.left.some(({ path }) => path === name) || leftAlone.others.includes(name);
    const mustRemain = afterTask.some(holds) || (isStoredAtStart(name) && !isLeft);
    if (mustRemain) expect(contents.some(holds), `the content of ${name} is gone`).toBe(true);
  }
  for (const line of usersLines.filter((each) => afterTask.some((text) => text.includes(each))))
    expect(
      [...contents, ...(line.includes("elsewhere") ? inCopies : [])].some((text) => text.includes(line)),
      `the user's "${line}" is gone`,
    ).toBe(true);
}

/** Each of these lost a file's content. */
const FOUND_EARLIER = [
  ["move src/d/e a", "savesElsewhere src/d/e"],
  ["move a data/y", "move data a"],
  ["copyAndRemove data/x src/new", "move data out/z"],
];

test.skipIf(process.platform === "win32")(
  "after any task and its revert, no content is lost, and every difference from the start is named",
  async () => {
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 1, maxLength: 6 }),
      fc.nat(5),
      failure,
      failure,
      scenario,
    );
    const examples = FOUND_EARLIER.map((steps) => [steps.map((each) => each.split(" ")), 0, undefined, undefined]);
    await fc.assert(property, {
      examples,
      seed: Number(process.env.SEED ?? 13),
      numRuns: Number(process.env.RUNS ?? 250),
    });
  },
  Number(process.env.RUNS ?? 250) * 500,
);
