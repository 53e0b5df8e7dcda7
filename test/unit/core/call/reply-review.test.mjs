import fc from "fast-check";
import { expect, test } from "vitest";
import { applyHunks, hunksBetween } from "../../../../src/core/text/hunks";
import { FileReview } from "../../../../src/core/views/file-review";
import { calls, world } from "../../world.mjs";

const edit = (path, from, to) => ["edit_file", { path, old_string: from, new_string: to }];
const run = (command) => ["run_command", { command }];
const ANSWER = ["final_answer", { text: "All written." }];
const acceptAll = (file) => file.openIds.forEach((id) => void file.accept(id));

async function play(steps, options) {
  const w = world({
    files: { a: "1\n2\n3\n4\n", b: "x\r\ny\r\n" },
    settings: { editApproval: "inline", permissions: { run_command: "auto" }, verifyCommand: "off" },
    script: [calls(...steps)],
    ...options,
  });
  w.end = await w.run();
  return w;
}

test("a reply's edits are one review, in which each builds on those before it", async () => {
  const create = ["write_file", { path: "c", content: "new\n" }];
  const w = await play([
    edit("a", "1", "one"),
    edit("b", "y", "why"),
    edit("a", "one", "ONE"),
    create,
    edit("c", "new", "newer"),
    ANSWER,
  ]);
  expect([w.reviews, w.end.requests]).toEqual([[["a", "b", "c"]], 1]);
  expect(w.files).toEqual({ a: "ONE\n2\n3\n4\n", b: "x\r\nwhy\r\n", c: "newer\n" });
});

test("a command between them sees only the edits before it", async () => {
  const seen = [];
  const files = { a: "1\n", b: "x\n" };
  const print = () => String(seen.push(files.a + files.b));
  const w = await play([edit("a", "1", "2"), run("make"), edit("b", "x", "y"), edit("a", "2", "3")], { files, print });
  expect([seen, w.reviews, files]).toEqual([["2\nx\n"], [["a", "b"], ["a"]], { a: "3\n", b: "y\n" }]);
});

test("an edit is reviewed again once a command has changed its file", async () => {
  const files = { a: "1\n", b: "x\n" };
  const print = () => String(Object.assign(files, { b: "top\nx\n" }));
  const w = await play([edit("a", "1", "2"), run("make"), edit("b", "x", "y")], { files, print });
  expect([w.reviews, files.b]).toEqual([[["a", "b"], ["b"]], "top\ny\n"]);
});

test("after a rejection, what was accepted is written and nothing else runs", async () => {
  const review = (file) => (file.proposal.path === "b" ? file.reject(0, "Not b") : acceptAll(file));
  const w = await play([edit("a", "1", "one"), run("make"), edit("b", "y", "why"), ANSWER], { review });
  expect([w.files, w.commands, w.end.requests]).toEqual([{ a: "one\n2\n3\n4\n", b: "x\r\ny\r\n" }, [], 2]);
  expect(w.results().join("\n")).toMatch(/Changed a[\s\S]*Not run[\s\S]*Not b[\s\S]*Not run/);
});

test("an accepted edit does not outlive the refusal of a command before it", async () => {
  const settings = { editApproval: "inline", permissions: {} };
  const w = await play([edit("a", "1", "one"), run("cp b b.bak"), edit("b", "y", "why")], { settings });
  expect([w.reviews, w.files]).toEqual([[["a", "b"]], { a: "one\n2\n3\n4\n", b: "x\r\ny\r\n" }]);
});

test("typing the old text back is a rejection, and a rejected hunk that comes back is none", async () => {
  const undone = await play([edit("a", "1", "one")], {
    review: (file) => [file.correct(file.accepted), acceptAll(file)],
  });
  expect(undone.results()[0]).toMatch(/^PERMISSION_DENIED.*rejected the edit/);
  const review = (file) => [file.reject(0), file.correct("one\n2\n3\nmine\n"), acceptAll(file)];
  const back = await play([edit("a", "1", "one"), edit("a", "4", "four")], { review });
  expect([back.files.a, back.results()[0].includes("Not written")]).toEqual(["one\n2\n3\nmine\n", false]);
});

test("of two edits to a file, one can be rejected", async () => {
  const review = (file) => [file.reject(0), file.accept(1)];
  const w = await play([edit("a", "1", "one"), edit("a", "4", "four")], { review });
  expect(w.files.a).toBe("1\n2\n3\nfour\n");
  expect(w.results()).toEqual([
    expect.stringMatching(/Not written:[\s\S]*one/),
    expect.stringMatching(/^Reviewed together/),
  ]);
});

test("an edit that fails leaves the others their review", async () => {
  const w = await play([
    edit("a", "absent", "x"),
    edit("a", "1", "one"),
    edit("a", "gone", "x"),
    edit("b", "y", "why"),
  ]);
  expect([w.reviews, w.ofType("result").map(({ outcome }) => outcome)]).toEqual([
    [["a", "b"]],
    ["error", "ok", "error", "ok"],
  ]);
});

test("a correction is written with the file's line ends, and the model sees it before its answer stands", async () => {
  const review = (file) => [file.correct("x\nmine\nmore\n"), acceptAll(file)];
  const w = await play([edit("b", "y", "why"), ANSWER], { review });
  expect([w.files.b, w.end.requests, w.end.report.blocked]).toEqual(["x\r\nmine\r\nmore\r\n", 2, []]);
  expect(w.results()[0]).toMatch(/corrected it by hand[\s\S]*- why\n\+ mine/);
});

test("Stop during the review writes nothing, not even what was accepted", async () => {
  const w = world({
    files: { a: "1\n", b: "x\n" },
    settings: { editApproval: "inline", permissions: {} },
    script: [calls(edit("a", "1", "2"), edit("b", "x", "y"))],
    review: (file) => (file.proposal.path === "a" ? acceptAll(file) : w.stop()),
  });
  expect([(await w.run()).status, w.files]).toEqual(["cancelled", { a: "1\n", b: "x\n" }]);
});

test("hunks decided in any order, some twice, give the text of those accepted first", () => {
  const text = fc.string({ unit: fc.constantFrom("a\n", "b\n", "c\n", "d", "\n"), maxLength: 14 });
  const decisions = fc.array(fc.tuple(fc.nat(6), fc.boolean()));
  fc.assert(
    fc.property(text, text, decisions, (before, after, some) => {
      const file = new FileReview({ before, after });
      const all = [...some, ...file.openIds.map((id) => [id, true])];
      for (const [id, accepts] of all) accepts ? file.accept(id) : file.reject(id);
      const accepted = hunksBetween(before, after).filter((_, index) => all.find(([id]) => id === index)[1]);
      expect(file.verdict.text).toBe(applyHunks(before, accepted));
    }),
    { seed: 14, numRuns: 500 },
  );
});
