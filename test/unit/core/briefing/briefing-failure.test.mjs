import { describe, expect, test } from "vitest";
import { failedTestsIn } from "../../../../src/core/check/failure-sections";
import { suspectsShown } from "../../../../src/core/log/shown";
import { block, diskWorld } from "../../disk-world.mjs";

const FIX = "The tests fail. Fix the code, not the tests.";
const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");

/** A small model's task, in a workspace whose check always fails with `output`. */
async function failing(files, output, { task = FIX, script = [], settings } = {}) {
  const w = diskWorld({
    files,
    script,
    traits: { refused: [], parameters: 3e9 },
    settings: { actions: "text", verifyCommand: "check", maxTurns: script.length || 1, ...settings },
  });
  w.ports.shell = {
    ...w.ports.shell,
    run: async () => ({ output: { text: output }, state: { is: "exited", code: 1 } }),
  };
  await w.run(task);
  const firstRequest = w.events.findIndex(({ type }) => type === "request");
  w.suspects = suspectsShown(w.events.slice(0, firstRequest)).map(({ path, first }) =>
    w.disk.read(path).split("\n")[first - 1].trim(),
  );
  return w;
}

const JS = {
  "src/cart.js": `const { sum } = require("./maths");\nexports.total = (prices) => sum(prices);\n`,
  "src/maths.js": `exports.sum = (list) => list.reduce((a, b) => a - b, 0);\n${repeat(60, (n) => `exports.other${n} = ${n};\n`)}`,
  "test/cart.test.js": `const { total } = require("../src/cart");
describe("cart", () => {
  it("is empty", () => {
    check(total([]), 0);
  });
  it("adds up", () => {
    check(total([1, 2]), 3);
  });
});
`,
};
const PYTHON = {
  "cart.py": `class Cart:
    def __init__(self, prices):
        self.prices = prices

    def total(self):
        """Adds the prices.

        It takes no
        discount off.
        """
        return -sum(self.prices)
${repeat(30, (n) => `\n    def other${n}(self):\n        return ${n}\n`)}`,
  "test_cart.py": `from cart import Cart
class CartTest(TestCase):
    def test_empty(self):
        self.assertEqual(Cart([]).prices, [])
    def test_adds(self):
        self.assertEqual(Cart([1, 2]).total(), 3)
`,
};
const GO = {
  "cart.go": `package cart\n\nfunc (c Cart) Total() int {\n\treturn -c.sum\n}\n${repeat(20, (n) => `\nfunc other${n}() int {\n\treturn ${n}\n}\n`)}`,
  "cart_test.go": `package cart

func TestEmpty(t *testing.T) {}

func TestAdds(t *testing.T) {
	if got := (Cart{3}).Total(); got != 3 {
		t.Errorf("got %d", got)
	}
}
`,
};
const RUST = {
  "src/lib.rs": `/// assert_eq!(total(2, 2), 4);
pub fn total(a: i32, b: i32) -> i32 {
    a - b
}
#[cfg(test)]
mod checks {
    #[test]
    fn adds() {
        assert_eq!(total(1, 2), 3);
    }
    #[test]
    fn empty() {}
}
${repeat(40, (n) => `fn other${n}() {}\n`)}`,
};
const PYTEST = `=== FAILURES ===
____ CartTest.test_adds ____

    def test_adds(self):
>       self.assertEqual(Cart([1, 2]).total(), 3)
E       AssertionError: -3 != 3

test_cart.py:6: AssertionError
=== 1 failed, 1 passed in 0.1s ===`;
const MOCHA = `  cart\n    ✔ is empty\n    1) adds up\n\n  1) cart\n       adds up:\n\n      AssertionError: -3 == 3\n`;

describe("a failure", { timeout: 20_000 }, () => {
  test.each([
    ["pytest", PYTHON, PYTEST, "-sum(self.prices)", "def test_adds"],
    [
      "unittest",
      PYTHON,
      'FAIL: test_adds (test_cart.CartTest.test_adds)\nTraceback (most recent call last):\n  File "test_cart.py", line 6, in test_adds\nAssertionError: -3 != 3\nRan 2 tests in 0.001s',
      "-sum(self.prices)",
      "def test_adds",
    ],
    [
      "node:test's TAP",
      JS,
      "    ok 1 - is empty\n    not ok 2 - adds up\n      location: 'test/cart.test.js:6:3'\n      error: '-3 == 3'\n    1..2\nnot ok 1 - cart\n  failureType: 'subtestsFailed'",
      "a - b",
      'it("adds up"',
    ],
    [
      "node:test's spec",
      JS,
      "  ✔ is empty (0.8ms)\n  ✖ adds up (1.2ms)\n    AssertionError: -3 == 3\n        at TestContext.<anonymous> (test/cart.test.js:7:12)\n\n✖ cart (3.4ms)\nℹ tests 2",
      "a - b",
      'it("adds up"',
    ],
    [
      "jest",
      JS,
      "FAIL test/cart.test.js\n  ● cart › adds up\n\n    Received: -3\n      at Object.toBe (test/cart.test.js:7:27)\n\nTest Suites: 1 failed",
      "a - b",
      'it("adds up"',
    ],
    [
      "vitest",
      JS,
      ' FAIL  test/cart.test.js > cart > adds up\nAssertionError: expected -3 to be 3\n ❯ test/cart.test.js:7:27\n      3|   it("is empty"\n Test Files  1 failed (1)',
      "a - b",
      'it("adds up"',
    ],
    ["mocha, with no frame", JS, MOCHA, "a - b", 'it("adds up"'],
    ["go test", GO, "--- FAIL: TestAdds (0.00s)\n    cart_test.go:7: got -3\nFAIL", "-c.sum", "func TestAdds"],
    [
      "cargo test",
      RUST,
      "---- checks::adds stdout ----\nthread 'checks::adds' panicked at src/lib.rs:9:9:\n  left: -3\nfailures:",
      "a - b",
      "fn adds",
    ],
  ])("from %s shows the assertion, the one test and the code that it reaches", async (_, files, output, fault, own) => {
    const [code, failure] = (await failing(files, output)).sent(0).split("The failing test:");
    expect(code).toContain(fault);
    expect(failure).toContain(own);
    expect(failure).toContain("-3");
    expect(code + failure).not.toMatch(/empty|other\d/i);
  });

  test("from a Rust doctest shows the definition with its example", async () => {
    const output =
      "---- src/lib.rs - total (line 1) stdout ----\nthread 'main' panicked at src/lib.rs:20:1:\nfailures:";
    const sent = (await failing(RUST, output)).sent(0);
    expect(sent).toMatch(/total\(2, 2\)[^`]*a - b/);
    expect(sent).not.toMatch(/other\d/);
  });

  test("in no known format names no test", () => {
    expect(failedTestsIn(["src/a.ts(3,1): error TS2304: Cannot find name 'x'."])).toEqual([]);
  });

  test("of many tests shows one, and names the others", async () => {
    const many = repeat(40, (n) => `--- FAIL: TestCase${n} (0.00s)\n    cart_test.go:7: wrong-${n}\n`);
    const sent = (await failing(GO, many)).sent(0);
    expect(sent.match(/wrong-\d+/g)).toHaveLength(1);
    expect(sent).toMatch(/Also failing: TestCase\d+, .* and 36 more\./);
  });

  test("leaves a long docstring out for a model that acts by text, and the test out of the files", async () => {
    const w = await failing(PYTHON, PYTEST);
    expect(w.sent(0)).toContain("    def total(self):\n        return -sum(self.prices)");
    expect(w.sent(0)).not.toMatch(/^test_cart.py( \(.*\))?\n```/m);
    expect(w.suspects[0]).toBe("def total(self):");
  });

  test.each([
    ["a model with tools", { settings: { actions: "tools" } }],
    ["a task about changing it", { task: "The tests fail, since totals are negative now. Update the test." }],
  ])("shows the test as a file to %s", async (_, options) => {
    const sent = (await failing(PYTHON, PYTEST, options)).sent(0);
    expect(sent).toMatch(/^test_cart.py\n```/m);
    expect(sent).not.toContain("The failing test:");
  });

  test("does not quote a protected test", async () => {
    const w = await failing(JS, MOCHA, { settings: { protectedPaths: ["test/"] } });
    expect(w.sent(0)).not.toContain("[1, 2]");
  });

  test("suspects first what the passing tests do not reach", async () => {
    const files = {
      "a.py": "def load():\n    return 1\n\ndef save():\n    return 2\n",
      "test_a.py": "def test_one():\n    assert load()\n\ndef test_two():\n    assert load() == save()\n",
    };
    expect((await failing(files, "___ test_two ___\nE  assert 1 == 2\ntest_a.py:5: AssertionError")).suspects).toEqual([
      "def save():",
      "def load():",
    ]);
  });

  test("follows the subclass that an inherited test ran in", async () => {
    const files = {
      "a.py": `def quick():\n    return 1\n\ndef slow():\n    return 2\n${repeat(40, (n) => `x${n} = 0\n`)}`,
      "test_a.py":
        "class Mixin:\n    def test_run(self):\n        assert self.RUN() == 1\n\nclass FirstTest(Mixin):\n    RUN = a.quick\n\nclass SecondTest(Mixin):\n    RUN = a.slow\n",
    };
    const w = await failing(files, "___ SecondTest.test_run ___\nE  assert 2 == 1\ntest_a.py:3: AssertionError");
    expect(w.suspects[0]).toBe("def slow():");
  });

  test("quotes the helper that asserts for a test", async () => {
    const helper =
      "package cart\n\nfunc TestAll(t *testing.T) {\n\tcheck(t)\n}\n\nfunc check(t *testing.T) {\n\tif (Cart{3}).Total() != 3 {\n\t\tt.Error()\n\t}\n}\n";
    const w = await failing({ ...GO, "cart_test.go": helper }, "--- FAIL: TestAll (0.00s)\n    cart_test.go:9: \nFAIL");
    expect(w.sent(0)).toContain("The failing test:\n```\nfunc check(");
  });
});

describe("a try that starts afresh", { timeout: 20_000 }, () => {
  const body = (n) => `def part${n}(x):\n${repeat(30, (line) => `    x = x + ${line}\n`)}    return x\n\n`;
  const filesWith = (count) => ({
    "parts.py": repeat(count, body),
    "test_parts.py": `def test_all():\n    assert ${repeat(count, (n) => `part${n}(0) + `)}0 == 1\n`,
  });
  const OUTPUT = "___ test_all ___\nE  assert 2 == 1\ntest_parts.py:2: AssertionError";
  const wrongFix = block("parts.py", body(0).replace("x + 1\n", "x - 1\n"));
  const partsIn = (text) => text.match(/(?<=def )part\d+/g);

  test("gets other suspects in the place of the first, and the same failure", async () => {
    const w = await failing(filesWith(30), OUTPUT, { script: [wrongFix, "No idea."] });
    const [first, second] = [w.sent(0), w.sent(1)];
    expect(partsIn(second).filter((name) => partsIn(first).includes(name))).toEqual([]);
    expect(second.split("The failing test:")[1]).toBe(first.split("The failing test:")[1]);
    expect(w.requests[1].messages).toHaveLength(2);
  });

  test("gets the same request when it has seen every suspect", async () => {
    const w = await failing(filesWith(2), OUTPUT, { script: [wrongFix, "No idea."] });
    expect(w.requests[1].messages).toEqual(w.requests[0].messages);
    expect(w.ofType("briefing")).toHaveLength(1);
  });

  test("invariant 4: keeps the briefing that an earlier reply was written for", async () => {
    const w = await failing(filesWith(30), OUTPUT, { script: ["<read>test_parts.py</read>", wrongFix, "No idea."] });
    expect(w.ofType("restart")).not.toEqual([]);
    expect(w.requests[2].messages).toEqual(w.requests[1].messages);
  });
});
