import { describe, expect, test } from "vitest";
import { estimateTokens } from "../../../../src/core/context/tokens";
import { readIntent } from "../../../../src/core/wording/intent";
import { AREA, diskWorld } from "../../disk-world.mjs";

const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");
const steps = (from) => repeat(300, (n) => `def step${from + n}(x):\n    return x + ${n}\n\n`);

async function briefed(files, task, options) {
  const w = diskWorld({ files, ...options });
  await w.run(task, options?.run);
  return w;
}

test.each([
  ["What does add() do?", "question"],
  ["Explain how to add and remove items.", "question"],
  ["Why do the tests fail?", "question"],
  ["Which function calls sendMail? Answer with its name only.", "question"],
  ["The job died. Find the FATAL line and tell me the cause.", "question"],
  ["この関数は何をしていますか？", "question"],
  ["項目を追加する方法を教えて", "question"],
  ["Как исправить эту ошибку?", "question"],
  ["Can you fix the failing test?", "change", true],
  ["make the failing test pass", "change", true],
  ["The tests fail.", "change", true],
  ["Find out why it crashes and fix it", "change"],
  ["In tax.py, change RATE to 0.10. Change nothing else.", "change"],
  ["Add a test for total", "change"],
  ["テストが落ちています。直してください。", "change", true],
  ["偶数を返す関数を追加して", "change"],
  ["Тесты падают, почини код", "change", true],
  ["Give an overview of the cart.", "question"],
  ["Write a summary of shapes.py", "question"],
  ["Make a list of the functions", "question"],
  ["Is it safe to rename circle?", "question"],
  ["Can I just remove it?", "question"],
  ["Можно ли удалить circle?", "question"],
  ["Don't change anything, just give an example.", "question"],
  ["circle を削除しても大丈夫？", "question"],
  ["テストが落ちる理由を知りたい", "question"],
  ["If the tests fail, update the snapshots?", "question"],
  ["What does this mean?\nTypeError: set is not a function", "question"],
  ["When r is negative, raise an error.", "change"],
  ["The total is wrong, can you take a look?", "change"],
  ["Find the bug and patch it", "change"],
  ["Could circle() return a float instead?", "change"],
  ["Что-то сломалось в корзине, почини", "change"],
  ["Когда список пуст, сделай исключение", "change"],
  ["In shapes.py change pi to 3", "change"],
  ["Write a summary in NOTES.md", "change"],
  ["直してもらえますか？", "change"],
  ["Fix the typo in test.txt, which is broken.", "change"],
  ["Fix the failing test. Do not run the tests.", "change"],
  ["Explain this project. Exclude the tests.", "question"],
  ["An order can be saved empty. Refuse that.", "change"],
  ["Fix circle(). Don't change anything about square().", "change"],
  ["Исправь circle(), больше ничего не меняй.", "change"],
  ["circle() を修正してください。他は何も変更しないでください。", "change"],
  ["Fix the import, and don't change the tests.", "change"],
  ["When r is negative circle() should raise ValueError.", "change"],
  ["Когда r отрицательный, circle() должна бросать ValueError.", "change"],
  ["When is circle() called", "question"],
  ["Suggest a fix for circle(), but don't apply it.", "question"],
  ["circle() is wrong. Propose a fix, but do not edit the file.", "question"],
  ["circle() の改善案を提案してください。ファイルは変更しないでください。", "question"],
  ["Предложи, как исправить circle(), но не меняй файл.", "question"],
  ["Why does circle() take the radius and return it unchanged?", "question"],
  ["Can we remove square() safely?", "question"],
  ["shapes.py をレビューしてください。", "question"],
  ["Could you please explain circle()?", "question"],
  ["Can you point out the bug in circle()?", "question"],
  ["Когда вызывается circle(), и что она возвращает", "question"],
  ["Suggest a name for circle() and rename it. Don't change square().", "change"],
  ["Can you clean up circle()?", "change"],
  ["Fix circle() without changing its signature, and suggest a name.", "change"],
  ["Исправь circle(), не меняя сигнатуру, и предложи имя.", "change"],
  ["circle() を修正してください。square() は変更しないでください。改善点があれば提案してください。", "change"],
  ["Show suggestions under the search box.", "unclear"],
  ["Continue.", "unclear"],
])("%s is read as %s", (text, kind, aboutFailingTests = false) => {
  expect(readIntent(text)).toMatchObject(kind === "question" ? { kind } : { kind, aboutFailingTests });
});

describe("the briefing", { timeout: 20_000 }, () => {
  test.each(["assert.equal(price(), 2);", "const got = price();\nassert.equal(got, 2);"])(
    "puts what the failing line reaches before the rest: %j",
    async (failing) => {
      const through = (name) => `import { n } from "./${name}-data.js";\nexport function ${name}() { return n; }\n`;
      const imports = ["stock", "price"].map((name) => `import { ${name} } from "./${name}s.js";\n`).join("");
      const files = {
        "package.json": '{ "type": "module", "scripts": { "test": "node test.js" } }',
        "test.js": `import assert from "node:assert";\n${imports}assert.equal(stock(), 1);\n${failing}\n`,
        "stocks.js": through("stock"),
        "prices.js": through("price"),
        "stock-data.js": "export const n = 1;\n",
        "price-data.js": "export const n = 1;\n",
      };
      const w = await briefed(files, "The tests fail. Fix the code.");
      expect(w.attached().slice(0, 2)).toEqual(["test.js", "prices.js"]);
      expect(w.attached()).toEqual(expect.arrayContaining(["price-data.js", "stocks.js"]));
    },
  );

  test("brings the files of a folder that the task names", async () => {
    const files = {
      "src/parcel/limits.js": "export const most = 3;\n",
      "src/letter/limits.js": "export const most = 1;\n",
    };
    expect((await briefed(files, "Allow heavier parcels.")).attached()).toEqual(["src/parcel/limits.js"]);
  });

  test.each(["The tests fail. Fix the code.", "テストが通るようにしてください", "Почини падающий тест"])(
    "%s brings the failure and the code behind it",
    async (task) => {
      const w = await briefed(AREA, task);
      expect(w.attached()).toEqual(["test/area.test.js", "src/area.js", "src/maths.js", "npm test"]);
      expect(w.sent(0)).toMatch(new RegExp(`a \\+ b[\\s\\S]*WRONG-42[\\s\\S]*${task}$`));
      expect(w.sent(0)).not.toContain("node:internal");
    },
  );

  test.each([
    "Why is member_discount so large?",
    "member_discountが大きいのはなぜ？",
    "Почему member_discount такой большой?",
  ])("%s brings one definition of a long file", async (task) => {
    const rules = `import os\n${steps(0)}RATE = 0.85\n\ndef member_discount(total):\n    return total * RATE\n\n${steps(300)}`;
    const w = await briefed({ "lib/rules.py": rules, ".env": "member_discount=hush\n" }, task, {
      settings: { protectedPaths: [".env"] },
    });
    expect(w.sent()).toContain(
      "```py\nimport os\n\nRATE = 0.85\n\ndef member_discount(total):\n    return total * RATE\n```",
    );
    expect(w.sent()).not.toMatch(/hush|step1/);
    expect(w.searches).toBeLessThanOrEqual(2);
  });

  test.each([
    ["a bare file name", "Tidy up maths.js", ["src/maths.js"]],
    ["a name inside Japanese", "colour.jsとmaths.jsを比べて", ["src/colour.js", "src/maths.js"]],
    ["a function and its users", "What does times() do?", ["src/maths.js", "src/area.js"]],
    ["a plain word that the code defines", "Which colour is used?", ["src/colour.js"]],
    ["every use of a name to rename", "Rename times to product.", ["src/area.js", "src/maths.js"]],
    [
      "the tests that a question is about",
      "Why does the test fail?",
      ["test/area.test.js", "src/area.js", "src/maths.js"],
    ],
    ["nothing for a task that points nowhere", "Do the work.", []],
  ])("finds %s", async (_, task, wanted) => {
    const w = await briefed(AREA, task, { settings: { verifyCommand: "off" } });
    expect(w.attached().toSorted()).toEqual(wanted.toSorted());
  });

  test("ordinary words find a file, also in Russian", async () => {
    const w = await briefed({ "a.py": "# Скидка для друзей\nx = 1\n", "b.py": "y = 2\n" }, "Где считают скидку?");
    expect(w.attached()).toEqual(["a.py"]);
  });

  test.each(["Why is Cart.save slow?", "Explain the update function."])("%s finds its method", async (task) => {
    const cart = "class Cart:\n    def save(self):\n        pass\n    def update(self):\n        pass\n";
    expect((await briefed({ "a.py": cart, "b.py": "x = 1\n" }, task)).attached()).toEqual(["a.py"]);
  });

  test("it says where a file is that an import misses", async () => {
    const w = await briefed({ "src/a.js": 'import "./b.js";\n', "lib/b.js": "go();\n" }, "Why does a.js crash?");
    expect(w.sent()).toContain(`"./b.js" does not exist. From src/a.js, that file is "../lib/b.js".`);
  });

  test("a named file that does not fit is shown from its start", async () => {
    const w = await briefed({ "big.py": steps(0).repeat(5) }, "Explain big.py");
    expect(w.attached()).toEqual([expect.stringMatching(/^big.py \(only lines 1-\d+ of 4500/)]);
  });

  test("a long log is shown by the lines that hold the task's rare words", async () => {
    const log = repeat(3000, (n) => (n === 1700 ? "FATAL disk full\n" : `INFO job ${n}\n`));
    const w = await briefed({ "job.log": log }, "Find the FATAL line in job.log.");
    expect(w.attached()).toEqual(["job.log (only lines 1681-1710 of 3000)"]);
  });

  test("a small workspace goes whole when the task is about all of it", async () => {
    expect((await briefed(AREA, "Describe this project.")).attached().toSorted()).toEqual(Object.keys(AREA).toSorted());
  });

  test("it stays within its share of the window", async () => {
    const files = Object.fromEntries(
      [..."abcdefgh"].map((name) => [`${name}.txt`, repeat(40, (n) => `${name} line ${n}\n`)]),
    );
    const w = await briefed(files, `Compare ${Object.keys(files).join(", ")}`, {
      traits: { window: 4096, refused: [] },
    });
    expect(w.attached()).toEqual(["a.txt", "b.txt", "c.txt", "d.txt"]);
    expect(
      estimateTokens(
        w
          .ofType("briefing")[0]
          .attachments.map(({ text }) => text)
          .join(""),
      ),
    ).toBeLessThan(4096 * 0.3);
  });

  test("a protected file stays out even when it is named or imported, and so does all if reads ask", async () => {
    const settings = { protectedPaths: ["maths.js"] };
    expect((await briefed(AREA, "Explain area.js and maths.js", { settings })).attached()).toEqual(["src/area.js"]);
    expect(
      (await briefed(AREA, "Explain area.js", { settings: { permissions: { read_file: "ask" } } })).attached(),
    ).toEqual([]);
  });

  test("a file is attached again only once it has changed, and the past is not rewritten", async () => {
    const w = await briefed(AREA, "Explain maths.js");
    await w.run("Explain maths.js again");
    expect(w.ofType("briefing")).toHaveLength(1);
    w.disk.write({ "src/maths.js": "exports.times = 7;\n" });
    await w.run("Explain maths.js now");
    expect(w.sent()).toContain("times = 7");
    expect(w.requests[2].messages.slice(0, 2)).toEqual(w.requests[0].messages);
  });
});
