import { describe, expect, test } from "vitest";
import { block, diskWorld } from "../../disk-world.mjs";

const SHAPES = "def circle(r):\n    return r\n\n\ndef square(s):\n    return s * s\n";
const CIRCLE = "def circle(r):\n    return r * r\n";
const FIXED = SHAPES.replace("return r", "return r * r");
const CUBE = "def cube(s):\n    return s ** 3\n";
const TEST = "from shapes import circle\n\ndef test_circle():\n    assert circle(2) == 4\n";
const py = (lead, code) => block(lead, code, "python");
const FIX = py("shapes.py", CIRCLE);

/** Returns the task's world, and the text of each file that it wrote. */
async function play(task, script, files = { "shapes.py": SHAPES }) {
  const w = diskWorld({ files, script, settings: { actions: "text" } });
  const { status, requests, report } = await w.run(task);
  expect(status).toBe("done");
  return { w, requests, written: Object.fromEntries(report.edited.map((path) => [path, w.disk.read(path)])) };
}

describe("the file that a block goes to", { timeout: 30_000 }, () => {
  test.each([
    ["Add a cube() function next to square().", py("shapes.py", `${SHAPES}\n\n${CUBE}`)],
    ["Add a cube() function next to square().", py("/src/shapes.py", CUBE)],
    ["cube関数を追加してください。", py("修正後のshapes.py:", `${SHAPES}\n\n${CUBE}`)],
  ])("is the shown one of that name that defines the same: %s %j", async (task, reply) => {
    const { written, requests } = await play(task, [reply], { "src/shapes.py": SHAPES });
    expect([written, requests]).toEqual([{ "src/shapes.py": `${SHAPES}\n\n${CUBE}` }, 1]);
  });

  test.each([
    ["Add a cube() function to shapes.py.", py("shapes.py", CUBE), /src\/shapes\.py/],
    ["Add a cube() function to shapes.py.", py("Here it is:", CUBE), /No file has changed.*path/s],
    ["cube関数をshapes.pyに追加してください。", py("以下のコードです:", CUBE), /No file has changed.*path/s],
  ])("is asked for where the reply leaves it open: %s %j", async (task, reply, question) => {
    const { w, written } = await play(task, [reply, py("src/shapes.py", CUBE)], { "src/shapes.py": SHAPES });
    expect(w.requests[1].messages.at(-1).content).toMatch(question);
    expect(written).toEqual({ "src/shapes.py": `${SHAPES}\n\n${CUBE}` });
  });

  test.each([
    ["Add a shapes.py with a cube() like square().", "shapes.py", py("shapes.py (whole file)", CUBE), CUBE],
    [
      "Create build.sh, which runs make.",
      "build.sh",
      block("Here is build.sh:", "#!/bin/sh\nmake\n", "bash"),
      "#!/bin/sh\nmake\n",
    ],
    ["Create a Dockerfile.", "Dockerfile", block("Dockerfile", "FROM python\n", "dockerfile"), "FROM python\n"],
    ["Create cube.py.", "cube.py", `${py("cube.py", CUBE.replace("3", "2"))}\n${py("cube.py", CUBE)}`, CUBE],
    ["Create A.md.", "A.md", `${block("A.md", "# A\n\n", "markdown")}\nIt has a heading.`, "# A\n\n"],
  ])("is new: %s", async (task, path, reply, text) => {
    const { written, requests } = await play(task, [reply], { "src/shapes.py": SHAPES });
    expect([written, requests]).toEqual([{ [path]: text }, 1]);
  });

  test.each(["Add a start() that runs with Node.js.", "Add a start() that wraps console.log."])(
    "is no dotted word of the task: %s",
    async (task) => {
      expect((await play(task, [block("Here it is:", "function start() {}\n")])).written).toEqual({});
    },
  );
});

describe("a block with no path that drops most of a function", { timeout: 30_000 }, () => {
  const files = { "shapes.py": "def circle(r):\n    a = r\n    a *= r\n    a *= PI\n    return a\n" };

  test.each([CIRCLE, "def circle(r): pass  # body\n"])("leaves the file alone: %j", async (code) => {
    const { written, requests } = await play("What does circle do?", [py("It is roughly:", code)], files);
    expect([written, requests]).toEqual([{}, 1]);
  });

  test("is asked for again under its path, where a change is wanted", async () => {
    const { w, written } = await play("Simplify circle.", [py("Here it is:", CIRCLE), FIX], files);
    expect(w.requests[1].messages.at(-1).content).toMatch(/path/);
    expect(written).toEqual({ "shapes.py": CIRCLE });
  });
});

describe("further blocks", { timeout: 30_000 }, () => {
  const OTHER = "def circle(r):\n    return 6 * r\n";

  test.each([
    py("You can test the updated function like this:", TEST),
    py("This can also be modified to give the circumference:", OTHER),
    `If you want the circumference, change it.\n\n${py("Here is the modified version:", OTHER)}`,
    `**Alternatively**, multiply:\n\n${py("shapes.py", OTHER)}`,
  ])("leave the fix alone: %j", async (more) => {
    expect((await play("Fix circle() in shapes.py.", [`${FIX}\n${more}`])).written).toEqual({ "shapes.py": FIXED });
  });

  test("that are only offered are named to the user", async () => {
    const { w, written } = await play("Fix circle().", [`${FIX}\nIf you want a cube:\n\n${py("cube.py", CUBE)}`]);
    expect([written, w.ofType("notice").at(-1).text]).toEqual([
      { "shapes.py": FIXED },
      expect.stringContaining("cube.py is only offered"),
    ]);
  });

  test("are no offer for following a remark", async () => {
    const square = py("shapes.py", "def square(s):\n    return s**2\n");
    const reply = `${FIX}\nIf you want floats, it takes them.\nNext, square():\n${square}`;
    const { written } = await play("Fix circle() and square().", [reply]);
    expect(written).toEqual({ "shapes.py": FIXED.replace("s * s", "s**2") });
  });

  test("that use a new file, or show its output, stay out of it", async () => {
    const examples = [py("Use it so:", "from cube import cube\nprint(cube(2))\n"), block("This prints:", "8\n")];
    const { written } = await play("Create cube.py with a cube().", [[py("cube.py", CUBE), ...examples].join("\n")]);
    expect(written).toEqual({ "cube.py": CUBE });
  });

  test.each([
    ["Исправь circle() и напиши тест.", "test_shapes.py", TEST],
    ["circle() を修正して、テストも書いてください。", "test_shapes.py", TEST],
    ["Fix circle() and write a changelog entry.", "CHANGELOG.md", "- Fixed\n"],
  ])("are written when asked for: %s", async (task, path, text) => {
    expect((await play(task, [`${FIX}\n${block(path, text)}`])).written).toEqual({ "shapes.py": FIXED, [path]: text });
  });

  test("inside a Markdown file do not end it, though they name no language", async () => {
    const text = "# A\n\n## Install\n\n```\nnpm i\n```\n\nRun:\n```\nnpm start\n```\n\nThat is all.\n";
    const { written } = await play("Create README.md.", [`${block("README.md", text, "markdown")}\nIt has two steps.`]);
    expect(written).toEqual({ "README.md": text });
  });
});

describe("a reply goes back", { timeout: 30_000 }, () => {
  test("when its last block is never closed", async () => {
    const { w, written } = await play("Fix circle().", [FIX.slice(0, -3), FIX]);
    expect([w.sent(1), written]).toEqual([
      expect.stringContaining("shapes.py has no closing fence"),
      { "shapes.py": FIXED },
    ]);
  });

  test.each([
    "Create `cube.py` with a cube(), and fix shapes.py.",
    "cube.py を作成して、shapes.py を直してください。",
    "Создай файл cube.py и исправь shapes.py.",
  ])("while a file that was asked for is missing: %s", async (task) => {
    const { w, written } = await play(task, [FIX, py("cube.py", CUBE)]);
    expect([w.sent(1), written]).toEqual([
      expect.stringContaining("Not created yet: cube.py"),
      { "shapes.py": FIXED, "cube.py": CUBE },
    ]);
  });

  test("but not for a file that the new code creates", async () => {
    const reply = py("shapes.py", 'def circle(r):\n    open("out.json", "w").write(str(r))\n');
    expect((await play("Make circle() create out.json with the radius.", [reply])).requests).toBe(1);
  });

  test.each([
    "Fix circle(), and add .env to the ignored names.",
    "Fix circle(), and create a .env loader.",
    "Fix circle(). Do not create cube.py.",
  ])("but not for a name that is only mentioned: %s", async (task) => {
    expect(await play(task, [FIX])).toMatchObject({ requests: 1, written: { "shapes.py": FIXED } });
  });
});
