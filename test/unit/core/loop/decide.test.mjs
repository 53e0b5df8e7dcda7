import { expect, test } from "vitest";
import { decide } from "../../../../src/core/loop/decide";

const verdictOn = (is, more) => ({ task: "unverified", grounds: { is, ...more }, checks: [] });
const failing = (relevance, more) => [{ run: { command: "npm test" }, relevance, hasChanges: true, ...more }];
const bent = (mayChangeTests) => ({ verdict: verdictOn("bent", { paths: ["a.test.js"] }), mayChangeTests });
const TALKS = { note: "You announced a step.", warning: "Nothing changed." };
const OBJECTS = { objections: ["Not formatted."] };
const SPENT = ["unfinished", "check", "restart"];

const KNOWN = { isStopped: false, isDiscardedGuess: false, disputesTest: false, returns: [], answer: "Done." };
const ALL_WELL = {
  news: null,
  workLeft: null,
  failures: [],
  proof: { verdict: verdictOn("proven") },
  stopHooks: { objections: [] },
  verdictAfterHooks: undefined,
  repeatedCalls: null,
  repeatsCodeAt: null,
};

/** Gives each finding only when it is asked for, as the loop does. */
function play(differences) {
  const world = { ...KNOWN, ...ALL_WELL, ...differences };
  const facts = Object.fromEntries(Object.entries(world).filter(([name]) => !(name in ALL_WELL)));
  const asked = [];
  let step = decide(facts);
  for (; step.kind === "find"; step = decide(facts)) {
    asked.push(step.fact);
    facts[step.fact] = world[step.fact];
  }
  return { step, asked, result: step.reason ?? step.ending?.status ?? step.kind };
}

test.each([
  ["an answer with nothing against it", {}, "done"],
  ["results that the model has yet to see", { answer: undefined }, "goOn"],
  ["Stop, whatever else holds", { isStopped: true, failures: failing("related") }, "cancelled"],
  ["a reply that repeats itself", { cutOff: "repetition" }, "stalled"],
  ["a reply without end", { cutOff: "endless" }, "stalled"],
  ["a hook that ends the task", { hookAbortReason: "No." }, "error"],
  ["a wrong guess, which the budget does not count", { isDiscardedGuess: true, returns: SPENT }, "goOn"],
  ["a message from the user", { news: "message", failures: failing("related") }, "goOn"],
  ["a folder's rules that are new", { news: "rules", returns: SPENT }, "rules"],
  ["talk", { workLeft: TALKS, failures: failing("related") }, "unfinished"],
  [
    "talk after two reminders",
    { workLeft: TALKS, failures: failing("related"), returns: ["unfinished", "unfinished"] },
    "done",
  ],
  [
    "a lost reply over a failing check",
    { workLeft: { ...TALKS, prefersRestart: true }, failures: failing("related") },
    "check",
  ],
  ["a lost reply with no check", { workLeft: { ...TALKS, prefersRestart: true } }, "unfinished"],
  ["a failure of the task's own", { failures: failing("related"), returns: ["check", "check"] }, "check"],
  ["a failure that the model has been shown", { failures: failing("related", { isRepeat: true }) }, "done"],
  ["a failure that the model disputes", { failures: failing("related"), disputesTest: true }, "done"],
  ["a failure in other code", { failures: failing("unrelated") }, "done"],
  ["a failure that may be either", { failures: failing("unknown") }, "check"],
  ["that failure a second time", { failures: failing("unknown"), returns: ["check"] }, "done"],
  ["that failure where nothing changed", { failures: failing("unknown", { hasChanges: false }) }, "done"],
  ["a bent check", { proof: bent(false) }, "bent"],
  ["a bent check a second time", { proof: bent(false), returns: ["bent"] }, "done"],
  ["a change to tests that was asked for", { proof: bent(true) }, "done"],
  ["a Stop hook's objection, which has its own count", { stopHooks: OBJECTS, returns: SPENT }, "hook"],
  ["its objection to answers that are alike", { stopHooks: OBJECTS, repeatedCalls: "a reply" }, "hook"],
  ["its fourth objection", { stopHooks: OBJECTS, returns: ["hook", "hook", "hook"] }, "done"],
  ["a circle", { answer: undefined, repeatedCalls: "read_file" }, "stalled"],
  ["code that changes nothing, again", { workLeft: TALKS, repeatsCodeAt: 4 }, "restart"],
  ["the same with a failure to show", { failures: failing("related"), repeatsCodeAt: 4 }, "check"],
])("%s", (_, differences, result) => {
  expect(play(differences).result).toBe(result);
});

test.each([
  [{ workLeft: TALKS }, "done"],
  [{ failures: failing("related") }, "done"],
  [{ proof: bent(false) }, "done"],
  [{ answer: undefined, repeatsCodeAt: 4 }, "goOn"],
])("one budget holds for every reason: %j", (differences, result) => {
  expect(play({ ...differences, returns: SPENT }).result).toBe(result);
});

test("nothing is run whose result could not change the step", () => {
  expect(play({ workLeft: TALKS }).asked).not.toContain("failures");
  expect(play({ failures: failing("related") }).asked).not.toContain("proof");
  expect(play({ proof: bent(false) }).asked).not.toContain("stopHooks");
  expect(play({ stopHooks: { ...OBJECTS, changedFiles: true } }).asked).not.toContain("verdictAfterHooks");
});

test("the end names what is left, and takes the verdict from after a hook's change", () => {
  const verdict = verdictOn("failed");
  const { step } = play({
    workLeft: TALKS,
    failures: failing("unrelated"),
    stopHooks: { objections: [], changedFiles: true },
    verdictAfterHooks: verdict,
    returns: SPENT,
  });
  expect(step).toMatchObject({
    ending: { verdict },
    warnings: ["Nothing changed.", "npm test fails in the same way as before this task."],
  });
});
