import { describe, expect, test } from "vitest";
import { fencesIn } from "../../../../src/core/text/fences";
import { sizeInName } from "../../../../src/model/served-model";
import { AREA, block, diskWorld } from "../../disk-world.mjs";
import { js, say } from "../../world.mjs";

const SHAPES = "def circle(r):\n    return r\n\n\ndef square(s):\n    return s * s\n";
const NEW = "def circle(r):\n    return r * r\n";
const FIXED = SHAPES.replace("return r", "return r * r");
const TASK = "circle() is wrong. Fix it.";
const SMALL = { parameters: 3e9, refused: [] };
const times = (body) => block("src/maths.js", `exports.times = (a, b) => ${body};\n`);

const byText = ({ settings, ...options }) =>
  diskWorld({ files: { "shapes.py": SHAPES }, ...options, settings: { actions: "text", ...settings } });

describe("text actions", { timeout: 30_000 }, () => {
  test.each([
    ["a path line", block("shapes.py", NEW)],
    ["a path in Markdown", `### File: **shapes.py**\n\n\`\`\`python\n${NEW}\`\`\``],
    ["a path on the fence", `\`\`\`python shapes.py\n${NEW}\`\`\``],
    ["a path in a tag", `<file name="shapes.py">\n\`\`\`python\n${NEW}\`\`\`\n</file>`],
    ["a path in a comment", `\`\`\`python\n# shapes.py\n${NEW}\`\`\``],
    ["no path", `Square it:\n\`\`\`python\n${NEW}\`\`\``],
    ["a made-up path", block("circle.py", NEW)],
    ["the old code, then the new", `${block("shapes.py", SHAPES)}\nbecomes\n${block("shapes.py", NEW)}`],
    ["the new code, then the old", `${block("shapes.py", NEW)}\nIt was\n${block("shapes.py", SHAPES)}`],
    ["a heading that looks like a path", `**math.pi**:\n\`\`\`python\n${NEW}\`\`\``],
    ["a diff", block("shapes.py", " def circle(r):\n-    return r\n+    return r * r\n", "diff")],
    [
      "the old code with a comment, after the new",
      `${block("shapes.py", NEW)}\nIt was\n${block("shapes.py", "def circle(r):\n    return r  # wrong\n")}`,
    ],
    [
      "another version with no path",
      `${block("shapes.py", NEW)}\n${block("Or, for a test:", "def circle(r):\n    return 0\n")}`,
    ],
    [
      "a correction with no path",
      `${block("shapes.py", "def circle(r):\n    return 0\n")}\n${block("Here is the corrected code:", NEW)}`,
    ],
    ["an alternative", `${block("Do this:", NEW)}\n${block("Alternatively:", "def circle(r):\n    return 0\n")}`],
    ["a fence opened twice", `\`\`\`python\n${block("shapes.py", NEW, "python")}`],
    ["the same, with the path in a comment", `\`\`\`python\n${block("# shapes.py", NEW, "python")}`],
    ["a block in a quotation", "> shapes.py\n> ```\n> def circle(r):\n>     return r * r\n> ```"],
    ["a block in a list, with CRLF", "1. shapes.py\r\n   ```\r\n   def circle(r):\r\n       return r * r\r\n   ```"],
    [
      "an example of use after it",
      `${block("shapes.py", NEW)}\nUse shapes.py so:\n\`\`\`python\nfrom shapes import circle\nprint(circle(2))\n\`\`\``,
    ],
  ])("%s is one edit in one request", async (_, reply) => {
    const w = byText({ script: [reply] });
    expect(await w.run(TASK)).toMatchObject({ status: "done", requests: 1, report: { edited: ["shapes.py"] } });
    expect([w.disk.read("shapes.py"), w.requests[0].tools]).toEqual([FIXED, undefined]);
  });

  test.each([
    ["Square the radius in circle().", "Here is the updated function:", FIXED],
    ["circle() の半径を二乗", "修正後のコード:", FIXED],
    ["circle() с квадратом радиуса", "Вот исправленная функция:", FIXED],
    ["Kannst du in circle() den Radius quadrieren?", "So:", FIXED],
    ["How would circle() look with a square? Do not change anything.", "Here is the updated function:", SHAPES],
  ])("after “%s”, a block with no path goes to the one shown file that defines it", async (task, lead, expected) => {
    const w = byText({ script: [block(lead, NEW, "python")] });
    expect(await w.run(task)).toMatchObject({ status: "done", requests: 1 });
    expect(w.disk.read("shapes.py")).toBe(expected);
  });

  test.each([
    ["is told not to guess when no file is shown", "Which database is used?", true],
    ["is not when it has one", TASK, false],
    ["is not when it needs none", "Create a .gitignore that ignores dist.", false],
  ])("the model %s", async (_, task, isTold) => {
    const files = { "shapes.py": SHAPES };
    for (let n = 0; n < 60; n++) files[`lib/part${n}.py`] = `def part${n}():\n    return ${n}\n`.repeat(40);
    const w = byText({ files, script: [] });
    await w.run(task);
    expect(w.requests[0].messages.at(-1).content.includes("Never guess")).toBe(isTold);
  });

  test("each block under a path is an edit", async () => {
    const w = byText({ script: [`${block(".gitignore", "dist\n")}\n${block("shapes.py", NEW)}`] });
    expect((await w.run("Create a .gitignore that ignores dist.")).report.edited).toEqual([".gitignore", "shapes.py"]);
  });

  test.each([
    [
      "prose that starts like a test run",
      (a, b) => `${block("shapes.py", a)}\nOK, now pass it on.\n${block("use.py", b)}`,
    ],
    ["one fence", (a, b) => `\`\`\`\nshapes.py\n${a}\nuse.py\n${b}\`\`\``],
  ])("two files are both changed, despite %s", async (_, reply) => {
    const w = byText({ files: { "shapes.py": SHAPES, "use.py": "x = 1\n" }, script: [reply(NEW, "x = 2\n")] });
    await w.run(TASK);
    expect([w.disk.read("shapes.py"), w.disk.read("use.py")]).toEqual([FIXED, "x = 2\n"]);
  });

  test.each([
    ["a name with a space", "my notes.txt", "one\n", "one\ntwo\n", "Fix my notes.txt"],
    ["a body that looks like a path", ".gitignore", "", "debug.log\n", "Ignore debug.log in .gitignore"],
    ["a separate module", "fast.py", undefined, NEW, "Write a fast circle() from shapes.py in fast.py."],
  ])("%s is written as given", async (_, path, before, after, task) => {
    const files = { "shapes.py": SHAPES, ...(before === undefined ? {} : { [path]: before }) };
    const w = byText({ files, script: [block(path, after)] });
    await w.run(task);
    expect([w.disk.read(path), w.disk.read("shapes.py")]).toEqual([after, SHAPES]);
  });

  test("a sentence that starts with RUN is no command", async () => {
    const w = byText({ script: [`${block("shapes.py", NEW)}\nRUN the tests to confirm.`] });
    expect([(await w.run(TASK)).requests, w.commands]).toEqual([1, []]);
  });

  test("where the user wants no change, a block waits until Apply is pressed", async () => {
    const w = byText({ script: [block("shapes.py", NEW)] });
    expect([
      (await w.run("Show circle() with r squared, but do not change any file.")).requests,
      w.disk.read("shapes.py"),
    ]).toEqual([1, SHAPES]);
    const click = { kind: "apply", index: w.events.findIndex(({ type }) => type === "reply"), code: NEW.trimEnd() };
    expect(await w.run("Apply the code block.", { click })).toMatchObject({
      requests: 0,
      files: [{ path: "shapes.py" }],
    });
    expect(w.disk.read("shapes.py")).toBe(FIXED);
  });

  test("a block has edit_file's level, and is reviewed like any edit", async () => {
    const denied = byText({ script: [block("shapes.py", NEW)], settings: { permissions: { edit_file: "deny" } } });
    expect([(await denied.run(TASK)).report.blocked.length, denied.disk.read("shapes.py")]).toEqual([1, SHAPES]);
    const asked = byText({
      script: [block("shapes.py", NEW)],
      settings: { permissions: {} },
      answers: ["alwaysAllow"],
    });
    await asked.run(TASK);
    expect([asked.grants.tools, asked.disk.read("shapes.py")]).toEqual([["edit_file"], FIXED]);
  });

  test("a block that cannot be placed, or causes a new error, goes back", async () => {
    const loose = byText({ script: [block("shapes.py", "return r * r\n")] });
    await loose.run(TASK);
    expect([loose.sent(1), loose.disk.read("shapes.py")]).toEqual([
      expect.stringContaining("Give the whole function"),
      SHAPES,
    ]);
    const erring = byText({ script: [block("shapes.py", NEW)], problems: ["shapes.py:2: bad"] });
    expect((await erring.run(TASK)).requests).toBe(2);
  });

  test("reading, searching and commands are tags or lines", async () => {
    const w = byText({
      files: { "a.txt": "ONE\nTWO\n" },
      script: [
        "READ a.txt:2\n<search>ONE</search>\n<run>echo $((6*7))</run>",
        "<search>a.txt</search>\n```\ninvented\n```",
      ],
    });
    await w.run();
    expect(w.results()).toEqual([
      "a.txt (from line 2)\n```txt\nTWO\n```",
      "a.txt:1: ONE",
      expect.stringContaining("42"),
      "a.txt\n```txt\nONE\nTWO\n```",
    ]);
    expect(w.sent()).not.toContain("invented");
  });

  test("the stream is ended where the model invents a test run, and the block before it is kept", async () => {
    let sent = 0;
    const endless = (_, onDelta, signal) => {
      for (const text of [`${block("shapes.py", NEW)}\n`, "Now:\n```bash\n", ...Array(50).fill("$ pytest\n")])
        if (!signal.aborted && ++sent) onDelta({ text });
      return { cure: "wait", retries: 0 };
    };
    const w = byText({ script: [endless] });
    expect([(await w.run(TASK)).answer, w.disk.read("shapes.py"), sent]).toEqual([block("shapes.py", NEW), FIXED, 3]);
  });

  test.each([
    ["<think>", "</think>"],
    ["<seed:think>", "</seed:think>"],
  ])("a draft after %s neither ends the stream nor is applied", async (open, close) => {
    const withRun = (code) => `${block("shapes.py", code)}\nNow:\n\`\`\`bash\n$ pytest\n`;
    const thinking = (_, onDelta, signal) => {
      for (const text of [`${open}\n`, withRun(NEW.replace("return", "return 1 +")), close, withRun(NEW)])
        if (!signal.aborted) onDelta({ text });
      return { cure: "wait", retries: 0 };
    };
    const w = byText({ script: [thinking] });
    await w.run(TASK);
    expect(w.disk.read("shapes.py")).toBe(FIXED);
  });

  test("a draft before a lone </think> is not applied when the reply is ended early", async () => {
    const draft = block("draft.py", "x = 1\n");
    const thinking = (_, onDelta) => {
      for (const text of [`${draft}\nNo.\n`, "</think>\n", `${block("shapes.py", NEW)}\nNow:\n\`\`\`bash\n$ pytest\n`])
        onDelta({ text });
      return { cure: "wait", retries: 0 };
    };
    const w = byText({ script: [thinking] });
    const { answer } = await w.run(TASK);
    expect([answer, w.disk.read("shapes.py"), w.disk.exists("draft.py")]).toEqual([
      block("shapes.py", NEW),
      FIXED,
      false,
    ]);
  });

  test("a reply that the output limit cut off in a block runs nothing", async () => {
    const w = byText({ script: [{ ...say(`${block("shapes.py", NEW)}\nb.py\n\`\`\`\ndef`), hitLimit: true }] });
    await w.run(TASK);
    expect(w.disk.read("shapes.py")).toBe(SHAPES);
  });

  test("a rename goes back while the old name is in use", async () => {
    const renamed = block("shapes.py", SHAPES.replace("circle", "disc"));
    const w = byText({
      files: { "shapes.py": SHAPES, "use.py": "x = circle(1)\n" },
      script: [renamed, block("use.py", "x = disc(1)\n")],
    });
    expect((await w.run("Rename circle to disc.")).requests).toBe(2);
    expect([w.sent(1), w.disk.read("use.py")]).toEqual([
      expect.stringContaining("circle is still used in use.py"),
      "x = disc(1)\n",
    ]);
  });

  test("a rename that only added the new name is told how to remove the old", async () => {
    const w = byText({
      script: [block("shapes.py", "def disc(r):\n    return r\n"), "<remove>shapes.py circle</remove>"],
    });
    expect((await w.run("Rename circle to disc.")).requests).toBe(2);
    expect(w.sent(1)).toContain("<remove>path name</remove>");
    expect(w.disk.read("shapes.py").match(/def \w+/g)).toEqual(["def square", "def disc"]);
  });

  test("a small model's failed fix is taken back, and the same request is sent warmer", async () => {
    const w = byText({ files: AREA, traits: SMALL, script: [times("a - b"), times("a * b")] });
    const end = await w.run("The tests fail. Fix the code.");
    expect([end.report.task, end.files]).toMatchObject(["verified", [{ path: "src/maths.js", added: 1, removed: 1 }]]);
    expect(w.requests[1]).toEqual({ ...w.requests[0], temperature: 0.9 });
  });

  test("so is one whose reply breaks off in a further block", async () => {
    const broken = `${times("a - b")}\nsrc/area.js\n\`\`\`js\nexports.area = (`;
    const w = byText({ files: AREA, traits: SMALL, script: [broken, times("a * b")] });
    expect((await w.run("The tests fail. Fix the code.")).report.task).toBe("verified");
    expect(w.requests[1]).toEqual({ ...w.requests[0], temperature: 0.9 });
  });

  test("so is a reply that changes nothing, since the model would only go on from its own mistake", async () => {
    const w = byText({ files: AREA, traits: SMALL, script: ["The cause is the rounding.", times("a * b")] });
    expect((await w.run("The tests fail. Fix the code.")).report.task).toBe("verified");
    expect(w.requests[1]).toEqual({ ...w.requests[0], temperature: 0.9 });
  });

  test("a small model that copies the old code despite a reminder is asked afresh, at no further request", async () => {
    const copies = [block("shapes.py", SHAPES), block("shapes.py", "def circle(r):\n    return r\n")];
    const w = byText({ traits: SMALL, script: [...copies, block("shapes.py", NEW)] });
    expect([(await w.run(TASK)).requests, w.disk.read("shapes.py")]).toEqual([3, FIXED]);
    expect(w.requests[2]).toEqual({ ...w.requests[0], temperature: 0.9 });
    expect((await byText({ traits: SMALL, fallback: copies[0] }).run(TASK)).requests).toBe(4);
  });

  describe("a block that was refused, and is sent again,", () => {
    const loose = block("shapes.py", "return r * r\n");

    test("is hidden from a small model, which keeps what it has read", async () => {
      const w = byText({ traits: SMALL, script: ["<list>.</list>", loose, loose, block("shapes.py", NEW)] });
      expect([(await w.run(TASK)).requests, w.disk.read("shapes.py")]).toEqual([4, FIXED]);
      expect(w.requests[3]).toEqual({ ...w.requests[1], temperature: 0.9 });
    });

    test("still ends the task if it never stops", async () => {
      expect(await byText({ traits: SMALL, fallback: loose }).run(TASK)).toMatchObject({
        status: "stalled",
        requests: 5,
      });
    });

    test("stays before a large model", async () => {
      const w = byText({ traits: { refused: [] }, script: [loose, loose] });
      await w.run(TASK);
      expect(w.sent(2).match(/could not be placed/g)).toHaveLength(2);
    });
  });

  test("a task does not end while the file that it asks for exists only in a shell's block", async () => {
    const w = byText({ script: [block("Ignore it:", "dist/\n", "bash"), block(".gitignore", "dist/\n")] });
    expect(await w.run("Create a .gitignore that ignores dist.")).toMatchObject({ status: "done", requests: 2 });
    expect(w.disk.read(".gitignore")).toBe("dist/\n");
  });

  test.each([
    ["Fix circle().", ["shapes.py"]],
    ["Fix circle(), and size.py.", ["shapes.py", "size.py"]],
  ])("a further block that is only offered is applied if the task names its file: %s", async (task, edited) => {
    const offer = `However, if you want a larger one:\n\n${block("size.py", "SIZE = 2\n")}`;
    const files = { "shapes.py": SHAPES, "size.py": "SIZE = 1\n" };
    const end = await byText({ files, script: [`${block("shapes.py", NEW)}\n${offer}`] }).run(task);
    expect(end.report.edited).toEqual(edited);
  });

  test("a reply that asks the user something stays in the chat", async () => {
    const w = byText({ files: AREA, traits: SMALL, script: ["Which rounding? Please tell me.", times("a * b")] });
    await w.run("The tests fail. Fix the code.");
    expect(JSON.stringify(w.requests[1])).toContain("Which rounding?");
  });

  test.each([
    ["a longer fence", "a.js\n```js\na\n\nb.md\n````md\n# T\n```\nx\n```\n````", ["a\n", "# T\n```\nx\n```\n"]],
    ["a string", '```py\nP = """\nb.py\n```py\nx\n```\n', ['P = """\nb.py\n```py\nx\n```\n']],
  ])("a block that is still open keeps %s whole", (_, reply, bodies) => {
    expect(fencesIn(reply).map(({ body }) => body)).toEqual(bodies);
  });

  test("a block that was never closed ends at the next file's path", async () => {
    const files = { "a.js": "export const a = 1;\n", "b.js": "export const b = 1;\n" };
    const reply = "a.js\n```js\nexport const a = 2;\n\nb.js\n```js\nexport const b = 3;\n```";
    const end = await byText({ files, script: [reply] }).run("Change a.js and b.js.");
    expect(end.files).toMatchObject(["a.js", "b.js"].map((path) => ({ path, added: 1, removed: 1 })));
  });

  test.each([
    ["a large model", { traits: { refused: [] } }],
    [
      "an edit that the user approved",
      { traits: SMALL, settings: { permissions: { run_command: "auto" } }, answers: ["allow", "allow"] },
    ],
  ])("the failure is shown instead for %s", async (_, options) => {
    const w = byText({ files: AREA, script: [times("a - b"), times("a * b")], ...options });
    expect((await w.run("The tests fail. Fix the code.")).report.task).toBe("verified");
    expect(w.sent(1)).toMatch(/a - b[\s\S]*WRONG-42/);
  });
});

describe("auto", () => {
  const auto = (options) => byText({ ...options, settings: { actions: "auto" } });
  const told = (w) => w.ofType("notice").filter(({ text }) => text.includes("myagent.actions")).length;
  const refusal = { cure: "stop", retries: 0, lacksTools: true, message: "No tools.", remedy: "useTextActions" };

  test.each([
    ["is small", { traits: SMALL, fallback: block("shapes.py", NEW) }, 1],
    ["has no tool support", { fallback: (body) => (body.tools ? refusal : block("shapes.py", NEW)) }, 2],
    ["talks where it should call", { fallback: block("shapes.py", NEW) }, 3],
  ])("picks text for a model that %s, says so once, and remembers", async (_, options, requests) => {
    const w = auto(options);
    expect([(await w.run(TASK)).requests, w.disk.read("shapes.py")]).toEqual([requests, FIXED]);
    await w.run("What now?");
    expect([told(w), w.requests.at(-1).tools]).toEqual([1, undefined]);
  });

  test("a setting that insists is obeyed", async () => {
    const w = byText({ traits: SMALL, fallback: refusal, settings: { actions: "tools" } });
    expect(await w.run(TASK)).toMatchObject({ status: "error", requests: 1, remedy: "useTextActions" });
  });

  test.each([
    ["qwen3:4b", 4e9],
    ["SmolLM2-135M-Instruct", 135e6],
    ["gemma-3n-E4B-it-Q4_K_M", 4e9],
    ["Qwen3-Coder-30B-A3B", 30e9],
    ["mixtral-8x7b", 56e9],
    ["qwen2.5-7b-instruct-1m", 7e9],
    ["gpt-4o-mini", undefined],
    ["llama-4bit", undefined],
  ])("%s has %s parameters", (name, size) => {
    expect(sizeInName(name)).toBe(size);
  });
});

test("code actions stop at output that the model invents", async () => {
  const sources = [];
  const interpreter = { hasVariables: true, run: async (source) => sources.push(source) && { printed: "real" } };
  const script = [`${js("first()").text}\nThen:\n${js("second()").text}\nOutput:\nfake\n${js("third()").text}`];
  const w = diskWorld({ settings: { actions: "code" }, interpreter, script });
  await w.run();
  expect([sources, w.sent().includes("fake")]).toEqual([["first()\n;second()"], false]);
});
