import { describe, expect, test } from "vitest";
import { mergeBlocks } from "../../../../src/core/syntax/merge/merge";
import { mentionsOf } from "../../../../src/core/wording/intent";
import { parser } from "../../parser.mjs";

async function merge(path, file, block, task = "Fix it.") {
  const mentions = mentionsOf([{ type: "task", text: task, attachments: [] }]);
  return (await mergeBlocks(parser, path, file, { blocks: [block] }, mentions)).text;
}

const PY = "import math\n\n\ndef circle(r):\n    return math.pi * r\n\n\n# Kept.\ndef square(s):\n    return s * s\n";
const MAIN = '\n\nif __name__ == "__main__":\n    print(circle(1))\n';
const CLASS =
  "class Cart:\n    RATE = 1\n\n    @property\n    def size(self):\n        return 0\n\n    def add(self, x):\n        pass\n";
const JS =
  '/** Sums. */\nexport function sum(xs) {\n  const close = "}";\n  return /[{]/.test(close);\n}\n\nexport const one = () => 1;\n';
const JS_CLASS = "export class Box {\n  open() {\n    return 1;\n  }\n\n  shut() {\n    return 2;\n  }\n}\n";
const JAVA =
  "package a;\n\npublic class A {\n    private int n = 0;\n\n    @Override\n    public int f(int x) {\n        return x;\n    }\n\n    public int f(String x) {\n        return 0;\n    }\n}\n";
const GO =
  'package a\n\nimport (\n\t"fmt"\n)\n\nfunc (c *Cart) Size() int {\n\treturn 0\n}\n\nfunc Show() {\n\tfmt.Println()\n}\n';
const RUST =
  "impl<'a> Cart<'a> {\n    pub fn size(&self) -> usize {\n        0\n    }\n\n    fn name(&self) -> &'a str {\n        \"}\"\n    }\n}\n";
const RUBY = "class Cart\n  def size\n    0\n  end\n\n  def name\n    'a'\n  end\nend\n";

describe("a block of definitions", () => {
  // The last two are what it replaces in the file, and by what.
  test.each([
    ["a function", "a.py", PY, "def circle(r):\n    return 1\n", "math.pi * r", "1"],
    [
      "the old version, then the new",
      "a.py",
      PY,
      "def square(s):\n    return s * s\n\ndef square(s):\n    return 2\n",
      "s * s",
      "2",
    ],
    [
      "a placeholder for the rest",
      "a.py",
      PY,
      "def circle(r):\n    return 1\n\n# ... rest unchanged\n...\n",
      "math.pi * r",
      "1",
    ],
    [
      "an example after it",
      "a.py",
      PY,
      "def circle(r):\n    return 1\n\n# Example\nx = circle(2)\nprint(x)\n",
      "math.pi * r",
      "1",
    ],
    ["all functions, without the main block", "a.py", PY + MAIN, PY.replace("s * s", "2"), "s * s", "2"],
    [
      "a new import",
      "a.py",
      PY,
      "import os\n\ndef square(s):\n    return s * s\n",
      "import math\n",
      "import math\nimport os\n",
    ],
    [
      "a first import",
      "a.py",
      '#!/bin/python\n"""Doc."""\n\ndef f():\n    pass\n',
      "import os\n",
      '"""\n',
      '"""\n\nimport os\n',
    ],
    [
      "one more name from a module",
      "a.py",
      "from m import a, b\n\ndef f():\n    return a + b\n\ndef g():\n    pass\n",
      "from m import c\n",
      "a, b\n",
      "a, b, c\n",
    ],
    [
      "a new function, before the main block",
      "a.py",
      PY + MAIN,
      "def cube(s):\n    return 3\n",
      "s * s\n",
      "s * s\n\n\ndef cube(s):\n    return 3\n",
    ],
    ["a method alone", "a.py", CLASS, "def add(self, x):\n    return x\n", "pass", "return x"],
    [
      "a method without its decorator",
      "a.py",
      CLASS,
      "    def size(self):\n        return 5\n",
      "return 0",
      "return 5",
    ],
    [
      "a class with one of its methods",
      "a.py",
      CLASS,
      "class Cart:\n    # ...\n    def add(self, x):\n        return x\n",
      "pass",
      "return x",
    ],
    [
      "a new method",
      "a.py",
      CLASS,
      "def clear(self):\n    return 9\n",
      "pass\n",
      "pass\n\n    def clear(self):\n        return 9\n",
    ],
    ["spaces into a file of tabs", "a.py", "def f():\n\treturn 1\n", "def f():\n    return 2\n", "1", "2"],
    ["a constant", "a.py", "# Tax\nRATE = 0.08\nLABEL = 'x'\n", "RATE = 0.10\n", "0.08", "0.10"],
    ["brackets in strings and regexes", "a.js", JS, "export const one = () => 2;\n", "=> 1", "=> 2"],
    ["a forgotten export", "a.js", JS, "const one = () => 2;\n", "=> 1", "=> 2"],
    [
      "a function for an exports property",
      "a.js",
      "exports.f = (a) => a;\nexports.g = 1;\n",
      "const f = (a) => -a;\n",
      "=> a",
      "=> -a",
    ],
    [
      "a list of exports that lacks one",
      "a.js",
      "function a() {}\n\nmodule.exports = { a };\n",
      "function b() {}\n\nmodule.exports = { b };\n",
      "module.exports = { a }",
      "function b() {}\n\nmodule.exports = { a, b }",
    ],
    [
      "an import's mended path",
      "a.js",
      'import { f } from "./f.js";\n\nf();\n',
      'import { f } from "./lib/f.js";\n',
      "./f",
      "./lib/f",
    ],
    ["a JavaScript method", "a.js", JS_CLASS, "shut() {\n  return 3;\n}\n", "return 2", "return 3"],
    ["a route", "a.js", 'app.get("/a", () => 1);\napp.get("/b", () => 2);\n', 'app.get("/b", () => 3);\n', "2", "3"],
    ["one overload", "A.java", JAVA, "public int f(String x) {\n    return 7;\n}\n", "return 0", "return 7"],
    ["a Go method", "a.go", GO, "func (c *Cart) Size() int {\n\treturn 4\n}\n", "return 0", "return 4"],
    ["a Go import", "a.go", GO, 'import "os"\n', ")\n\nfunc (c", '\t"os"\n)\n\nfunc (c'],
    ["a Rust method", "a.rs", RUST, "pub fn size(&self) -> usize {\n    4\n}\n", "    0\n", "    4\n"],
    ["a Ruby method", "a.rb", RUBY, "def size\n  4\nend\n", "0", "4"],
    ["a CSS rule", "a.css", ".a {\n  top: 0;\n}\n.b {\n  top: 1px;\n}\n", ".b {\n  top: 2px;\n}\n", "1px", "2px"],
    [
      "CRLF and no final newline",
      "a.py",
      "def f():\r\n    return 1\r\n\r\ndef g():\r\n    return 2",
      "def g():\n    return 3\n",
      "2",
      "3",
    ],
    ["a quotation", "a.py", PY, "return s * s\n", "", ""],
    ["copied line numbers", "a.py", PY, "   9: def square(s):\n  10:     return 2\n", "s * s", "2"],
  ])("%s", async (_, path, file, block, old, wanted) => {
    expect(await merge(path, file, block)).toBe(file.replace(old, wanted));
  });

  test("the whole file is taken as it is written", async () => {
    const whole = `# New heading\n${PY.replace("\n\n\n# Kept", "\n\ndef cube(s):\n    return 3\n\n# Kept")}`;
    expect(await merge("a.py", PY, whole)).toBe(whole);
  });

  test.each(["Rename circle to disc.", "circle の名前を disc に変更してください", "Переименуй circle в disc"])(
    "%s",
    async (task) => {
      const renamed = PY.replace("circle", "disc");
      expect(await merge("a.py", PY, renamed, task)).toBe(renamed);
    },
  );

  test("a look-alike is added when the block does not repeat the rest", async () => {
    expect(await merge("a.py", PY, "def disc(r):\n    return math.pi * r\n", "Add disc, like circle.")).toContain(
      "def circle",
    );
  });

  test("a definition goes only if the task names it, and the block holds the rest", async () => {
    const rest = "import math\n\n\ndef circle(r):\n    return math.pi * r\n";
    expect(await merge("a.py", PY, rest, "Remove square.")).toBe(rest);
    expect(await merge("a.py", PY, rest, "Remove the unused import.")).toBe(PY);
    expect(await merge("a.py", PY, rest)).toBe(PY);
  });

  test.each([
    ["lines from inside a function", "a.py", PY, "return math.pi * r * r\n", /loose lines/],
    ["a local variable", "a.js", JS, 'const close = ")";\n', /loose lines/],
    ["half a function", "a.js", JS, "export function sum(xs) {\n  return 1;\n", /syntax error/],
    [
      "a method of two classes",
      "a.py",
      CLASS + CLASS.replace("Cart", "Bag"),
      "def add(self, x):\n    return x\n",
      /several places/,
    ],
    ["JSON that would break", "a.json", '{\n  "a": 1,\n  "b": 2\n}\n', '"a": 5 6\n', /syntax error/],
    ["prose that fits nowhere", "a.md", "One.\n\nTwo.\n\nThree.\n", "Quite different words\n", /which lines/],
  ])("%s is refused", async (_, path, file, block, reason) => {
    await expect(merge(path, file, block)).rejects.toThrow(reason);
  });
});

describe("what a block leaves out stays", () => {
  const OBJECT = "module.exports = {\n  open() {\n    return 1;\n  },\n  shut() {\n    return 2;\n  }\n};\n";
  const DICT = 'CONFIG = {\n    "host": "x",\n    "db": {\n        "port": 1,\n        "user": "u",\n    },\n}\n';
  const SUITE =
    'describe("a", () => {\n  it("b", () => {\n    b(1);\n  });\n  it("c", () => {\n    c(2);\n  });\n});\n';
  const TYPE = "export interface A {\n  id: number;\n  name?: string;\n}\n";
  const DECORATED = "@app.route(\n    '/a',\n)\n@login_required\ndef f():\n    return 1\n\n\ndef g():\n    pass\n";
  const NOISY = PY.replace("    return math", "    print(r)\n    return math");
  const JSON_FILE = '{\n  "name": "a",\n  "scripts": {\n    "test": "x",\n    "lint": "y"\n  }\n}\n';
  const YAML = "a: 1\nb:\n  c: 2\nd: 3\nport: 4\n";

  // The file becomes `file.replace(old, wanted)`.
  test.each([
    ["an object's other methods", "a.js", OBJECT, "module.exports = {\n  open() {\n    return 5;\n  }\n};\n", "1", "5"],
    ["a method given without its object", "a.js", OBJECT, "open() {\n  return 5;\n}\n", "1", "5"],
    [
      "beside a new method",
      "a.js",
      OBJECT,
      "lock() {\n  return 5;\n}\n",
      "  }\n}",
      "  },\n  lock() {\n    return 5;\n  }\n}",
    ],
    ["a dict's other keys", "a.py", DICT, 'CONFIG = {\n    "db": {\n        "port": 2\n    }\n}\n', "1", "2"],
    [
      "a suite's other tests",
      "a.js",
      SUITE,
      'describe("a", () => {\n  it("c", () => {\n    c(3);\n  });\n});\n',
      "2",
      "3",
    ],
    ["an interface's other fields", "a.ts", TYPE, "export interface A {\n  id: string;\n}\n", "number", "string"],
    ["a decorator beside another", "a.py", DECORATED, "@login_required\ndef f():\n    return 2\n", "1", "2"],
    [
      "a definition given as a stub",
      "a.py",
      PY,
      "def circle(r):\n    ...\n\ndef square(s):\n    return 2\n",
      "s * s",
      "2",
    ],
    [
      "a function with a method's name",
      "a.py",
      `def add(a):\n    return a\n\n\n${CLASS}`,
      "def add(self, x):\n    return x\n",
      "pass",
      "return x",
    ],
    [
      "the function around an inner one",
      "a.js",
      "function a() {\n  function b() {\n    return 1;\n  }\n  b();\n}\n",
      "function b() {\n  return 2;\n}\n",
      "1",
      "2",
    ],
    [
      "a Ruby class around a new method",
      "a.rb",
      RUBY,
      "def age\n  4\nend\n",
      "  end\nend",
      "  end\n\n  def age\n    4\n  end\nend",
    ],
    ["all but a diff's lines", "a.py", PY, "@@\n def square(s):\n-    return s * s\n+    return 2\n", "s * s", "2"],
    [
      "the main block, when a print is removed",
      "a.py",
      NOISY + MAIN,
      PY,
      "    print(r)\n",
      "",
      "Remove the print from circle.",
    ],
    [
      "a function that the removal only mentions",
      "a.py",
      NOISY,
      "def circle(r):\n    return math.pi * r\n",
      "    print(r)\n",
      "",
      "Remove the print in circle, as in square.",
    ],
    [
      "the same in Japanese",
      "a.py",
      NOISY,
      "def circle(r):\n    return math.pi * r\n",
      "    print(r)\n",
      "",
      "square と同じく circle から print を削除して",
    ],
    [
      "decorators, when something else is removed",
      "a.py",
      DECORATED,
      "def f():\n    return 2\n",
      "1",
      "2",
      "Remove the constant.",
    ],
    [
      "a function whose name the task mentions",
      "a.py",
      PY,
      "def label(r):\n    return 'c'\n",
      /$/,
      "\n\ndef label(r):\n    return 'c'\n",
      "Add label, which gives the name of the circle.",
    ],
    [
      "a method beside its overload",
      "A.java",
      JAVA,
      "public int f(long x) {\n    return 7;\n}\n",
      /}\n$/,
      "\n    public int f(long x) {\n        return 7;\n    }\n}\n",
      "Add an overload of f.",
    ],
    ["JSON's other keys", "a.json", JSON_FILE, '{\n  "scripts": {\n    "test": "z"\n  }\n}\n', '"x"', '"z"'],
    ["JSON around a bare key", "a.json", JSON_FILE, '"lint": "z",\n', '"y"', '"z"'],
    ["what a placeholder stands for", "a.yaml", YAML, "a: 1\n# ... rest unchanged\nd: 3\n", "", "", "Remove port."],
    [
      "what follows a quotation",
      "a.ini",
      "a = 1\nb = 2\nport = 3\nc = 4\n",
      "a = 1\nb = 2\n",
      "",
      "",
      "Remove the port.",
    ],
  ])("%s", async (_, path, file, block, old, wanted, task) => {
    expect(await merge(path, file, block, task)).toBe(file.replace(old, wanted));
  });

  test.each([
    ["a second variable", "a.js", "const A = 1, B = 2;\n", "const A = 5;\n", /leaves out B/],
    ["dots in a body", "a.py", PY, "def circle(r):\n    check(r)\n    ...\n", /stands for code/],
    [
      "a list that may replace or add",
      "a.html",
      "<ul>\n<li>One</li>\n<li>Two</li>\n</ul>\n",
      "<ul>\n<li>Ten</li>\n</ul>\n",
      /which lines/,
    ],
    ["a text with nothing in common", "a.md", "Hello\n", "Привет\n", /\(whole file\)/],
    ["a script with nothing in common", "a.py", "print(1)\n", "for word in words():\n    show(word)\n", /loose lines/],
    [
      "a remark above an attribute that goes",
      "a.rs",
      "// Too slow.\n#[test]\n#[ignore]\nfn f() {}\n",
      "#[test]\nfn f() { g(); }\n",
      /whether the comment above stays/,
    ],
    [
      "the old code without its docstring",
      "a.py",
      'def f():\n    """One."""\n    return 1\n',
      "def f():\n    return 1\n",
      /docstring/,
    ],
    [
      "the old code without its exports",
      "a.js",
      "export let a;\nexport let b;\n",
      "let a;\nlet b;\n",
      /without its export/,
    ],

    ["dots for a value", "a.json", JSON_FILE, '{"name":"...","scripts":{"build":"z"}}\n', /stands for code/],
    ["dots in braces for a value", "a.yaml", YAML, "a: { ... }\n", /stands for code/],
    ["another YAML document", "a.yaml", YAML, "---\na: 2\ne: 5\n", /new document/],
    ["a second init", "a.go", 'package a\n\nfunc init() { add("a") }\n', "func init() { setUp() }\n", /give both/],
    ["a diff that fits nowhere", "a.py", PY, "@@\n-absent\n+x\n", /diff/],
  ])("or the block is refused: %s", async (_, path, file, block, reason) => {
    await expect(merge(path, file, block)).rejects.toThrow(reason);
  });

  test("unless the task asks for it to go", async () => {
    expect(await merge("a.py", DICT, DICT.replace('    "host": "x",\n', ""), "Drop host.")).not.toContain("host");
    expect(await merge("a.json", JSON_FILE, '{ "name": "a" }\n', "Delete the scripts.")).toBe('{\n  "name": "a"\n}\n');
    expect(await merge("a.py", DECORATED, "def f():\n    return 1\n", "Remove login_required from f.")).toBe(
      DECORATED.replace("@login_required\n", ""),
    );
    expect(await merge("a.py", DECORATED, "def f():\n    return 1\n", "Fix f.")).toBe(DECORATED);
    expect(await merge("a.py", "@cache\ndef f():\n    pass\n", "def f():\n    pass\n")).toBe("def f():\n    pass\n");
  });
});

test.each([
  [
    "a.rs",
    "use std::io::Read;\n\nfn f(r: Read) {}\nfn g() {}\n",
    "use std::io::{Read, Write};\n",
    "Read;",
    "{Read, Write};",
  ],
  ["a.py", PY, "from __future__ import annotations\n", /^/, "from __future__ import annotations\n"],
  [
    "a.go",
    GO,
    'import "os"\n\nfunc Show() {\n\tos.Exit(1)\n}\n',
    /import \([^)]*\)([\s\S]*)fmt.Println\(\)/,
    'import "os"$1os.Exit(1)',
  ],
  [
    "utils/json.py",
    "def f():\n    return 1\n",
    "import json\n\ndef f():\n    return json.dumps(1)\n",
    /[\s\S]*/,
    "import json\n\ndef f():\n    return json.dumps(1)\n",
  ],
  ["a.js", 'require("x").equal(1, 2);\n', 'require("x").equal(2, 2);\n', "1", "2"],
  ["a.jsx", "function A() {\n  return <p>a</p>;\n}\n", "function A() {\n  return <p>1) a</p>;\n}\n", ">a", ">1) a"],
  ["a.ts", "class A {\n  f = () => 1;\n  g = 2;\n}\n", "f = () => 3;\n", "1", "3"],
])("a block leaves %s in working order", async (path, file, block, old, wanted) => {
  expect(await merge(path, file, block)).toBe(file.replace(old, wanted));
});

describe("a comment where code is gone", () => {
  const SUM = "function sum(xs) {\n  let n = 0;\n  for (const x of xs) n += x;\n  log(n);\n  return n;\n}\n";
  const APPS = 'APPS = [\n    "admin",\n]\n';

  test.each([
    ["a.js", SUM, "function sum(xs) { /* ... */ }\n"],
    ["a.js", SUM, "function sum(xs) {\n  let n = 1; // und so weiter\n}\n"],
    ["a.js", SUM, "function sum(xs) {\n  if (!xs) return 0;\n  // keep the current logic\n}\n"],
    ["a.js", SUM, "function sum(xs) {\n  // そのまま\n  return n * 2;\n}\n"],
    ["a.py", PY, "def circle(r):\n    pass  # as it was\n"],
    ["a.java", JAVA, "public int f(int x) { /* unchanged */ }\n"],
    ["a.py", APPS, 'APPS = [\n    # your apps\n    "rest",\n]\n'],
  ])("is refused, whatever it says: %s %#", async (path, file, block) => {
    await expect(merge(path, file, block)).rejects.toThrow(/may stand for code/);
  });

  test.each([
    ["a remark on a fix", "a.js", SUM.replace("  let n = 0;", "  // Start at one.\n  let n = 1;")],
    ["code that is commented out", "a.js", SUM.replace("log", "// log")],
    ["a shorter version with no comment", "a.js", "function sum(xs) {\n  return total(xs);\n}\n"],
    ["a remark on a new item", "a.py", APPS.replace("]", '    # New.\n    "rest",\n]')],
  ])("differs from %s", async (_, path, block) => {
    expect(await merge(path, path === "a.js" ? SUM : APPS, block)).toBe(block);
  });
});

test("a new Ruby method is public", async () => {
  const file = "class A\n  def a\n    1\n  end\n\n  private\n\n  def b\n    2\n  end\nend\n";
  const method = "  def c\n    3\n  end\n";
  expect(await merge("a.rb", file, `class A\n${method}end\n`)).toBe(file.replace("  private", `${method}\n  private`));
});

test("a second init joins the first, if the block has both", async () => {
  const first = 'func init() { add("a") }\n';
  const both = `${first}\nfunc init() { setUp() }\n`;
  expect(await merge("a.go", `package a\n\n${first}`, both)).toBe(`package a\n\n${both}`);
});

test("a TOML value keeps the comment on its line", async () => {
  const file = '[deps]\nserde = "1" # pinned\nlog = "2"\n';
  expect(await merge("a.toml", file, '[deps]\nserde = { version = "1" }\n')).toBe(
    file.replace('"1"', '{ version = "1" }'),
  );
});

describe("a block for a file without definitions", () => {
  const INI = "[a]\nhost = x\nport = 1\nretries = 3\n";
  test.each([
    ["the whole file", "a.ini", INI, INI.replace("3", "5"), "Fix it.", INI.replace("3", "5")],
    ["one setting", "a.ini", INI, "port = 8080\n", "Fix it.", INI.replace("1", "8080")],
    ["a new setting", "a.ini", INI, "debug = 1\n", "Add debug.", `${INI}debug = 1\n`],
    ["a line left out", "a.ini", INI, "[a]\nhost = y\nretries = 3\n", "Fix it.", INI.replace("x", "y")],
    [
      "a line removed on request",
      "a.ini",
      INI,
      INI.replace("port = 1\n", ""),
      "Remove the port.",
      INI.replace("port = 1\n", ""),
    ],
    ["a line to add", ".gitignore", "node_modules\n", "dist\n", "Add dist.", "node_modules\ndist\n"],
    [
      "a new JSON key",
      "a.json",
      '{\n  "a": 1\n}\n',
      '{\n  "a": 1,\n  "b": 2\n}\n',
      "Add b.",
      '{\n  "a": 1,\n  "b": 2\n}\n',
    ],
    [
      "a placeholder",
      "a.yaml",
      "a: 1\nb: 2\nc: 3\nd: 4\n",
      "a: 9\n# ... rest unchanged\n",
      "Fix it.",
      "a: 9\nb: 2\nc: 3\nd: 4\n",
    ],
  ])("%s", async (_, path, file, block, task, wanted) => {
    expect(await merge(path, file, block, task)).toBe(wanted);
  });
});

test.each([
  ["calc", "calc(5)", "total"],
  ["calc, tax", "calc(5) + tax", "total, tax"],
])("a renamed import goes from { %s }", async (names, use, expected) => {
  const file = `import { ${names} } from "./price.js";\n\nexport const order = () => ${use};\n`;
  const order = `export const order = () => ${use.replace("calc", "total")};\n`;
  const block = `import { total } from "./price.js";\n\n${order}`;
  expect(await merge("a.js", file, block)).toBe(`import { ${expected} } from "./price.js";\n\n${order}`);
});
