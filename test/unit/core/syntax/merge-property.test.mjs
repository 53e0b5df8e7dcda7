// Invariant 11: a block changes the definitions that it holds, and every other byte stays.
import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeBlocks } from "../../../../src/core/syntax/merge/merge";
import { parser } from "../../parser.mjs";

const NOISE = ["", "\n", "\n\n\n", "  \n"];
const BRACED = [
  '  return "}";',
  "  if (x) {\n    return 1;\n  }\n\n  return 2;",
  "  /* } */\n  return 0;",
  '  return "é日本";',
];
const COMMENTED = ["// f0(x) {\n\n", "/*\nf1(x) {\n*/\n\n"];
const braced = (heading) => (name, body) => `${heading(name)} {\n${body}\n}\n`;

/** Bodies and the text between definitions are chosen to look like the ends and starts of other definitions. */
const LANGUAGES = {
  "a.py": {
    define: (name, body) => `def ${name}(x):\n${body}\n`,
    bodies: [
      '    return "def f0():"',
      "    if x:\n        return [\n  1,\n]\n\n    return 2",
      '    return """\n\ndef f1():\n"""',
      "    return x  # (",
    ],
    between: ["# def f0():\n", "LIMIT = {\n  1: 2,\n}\n", "run(1)\n", "import os\n"],
  },
  "a.js": {
    define: braced((name) => `function ${name}(x)`),
    bodies: [...BRACED, "  return `\nfunction f0() {\n`;", "  return /[}]/;", "  return x / 2 / 3;"],
    between: [...COMMENTED, "const o = {\n  f0() {},\n};\n", "run(1);\n"],
  },
  "a.ts": {
    frame: ["export class A {\n", "}\n"],
    define: braced((name) => `${name}<T>(x: { a: T }): unknown`),
    bodies: BRACED,
    between: [...COMMENTED, "private n = { f0: 1 };\n"],
  },
  "a.go": {
    frame: ["package a\n\n", ""],
    define: braced((name) => `func (c *C) ${name}(x bool) interface{}`),
    bodies: [...BRACED.map((body) => body.replaceAll("  ", "\t")), "\treturn `\n}\n`"],
    between: [...COMMENTED, "var n = 1\n"],
  },
  "a.rs": {
    frame: ["impl<'a> A<'a> {\n", "}\n"],
    define: braced((name) => `fn ${name}(x: &'a str)`),
    bodies: [...BRACED, '  r#"\n}"#', "  '}'"],
    between: [...COMMENTED, "const N: u8 = 1;\n"],
  },
  "A.java": {
    frame: ["class A {\n", "}\n"],
    define: braced((name) => `Object ${name}(boolean x)`),
    bodies: [...BRACED, "  return '}';"],
    between: [...COMMENTED, "int f0(int a, int b) { return 0; }\n"],
  },
  "a.c": {
    define: braced((name) => `static int\n${name}(int x)`),
    bodies: [...BRACED, "#ifdef A\n  return 1;\n#endif"],
    between: [...COMMENTED, "#define OPEN {\n", "int n[] = {1, 2};\n"],
  },
  "a.rb": {
    define: (name, body) => `def ${name}(x)\n${body}\nend\n`,
    bodies: ["  'end'", "  <<TEXT\nend\nTEXT", "  return 1 if x\n\n  2", "  x.each do |y|\n    y\n  end"],
    between: ["# def f0\n", "N = 1\n"],
  },
  "a.php": {
    frame: ["<?php\n", ""],
    define: braced((name) => `function ${name}($x)`),
    bodies: BRACED,
    between: [...COMMENTED, "run(1);\n"],
  },
  "a.sh": {
    define: braced((name) => `${name}()`),
    bodies: ['  echo "}"', "  cat <<EOF\n}\nEOF", "  case $1 in\n    a) ls ;;\n  esac"],
    between: ["# f0() {\n", "N=1\n"],
  },
};

test.each(Object.entries(LANGUAGES))("%s", async (path, { frame = ["", ""], define, bodies, between }) => {
  const body = fc.constantFrom(...bodies);
  const before = fc.constantFrom(...NOISE, ...between);
  // A new comment in a shorter body may stand for the old code, and is refused.
  const next = fc.constantFrom(...bodies.filter((each) => !/\/\*|# /.test(each)));
  const part = fc.record({ before, body, next: fc.option(next, { freq: 2 }) });
  const parts = fc.array(part, { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(parts, fc.constantFrom("\n", "\r\n"), async (parts, eol) => {
    const fileOf = (bodyOf) =>
      frame.join(parts.map((each, i) => each.before + define(`f${i}`, bodyOf(each))).join("")).replaceAll("\n", eol);
    const block = parts.flatMap(({ next }, i) => (next ? define(`f${i}`, next) : [])).join("\n");
    const file = fileOf((each) => each.body);
    const { text } = await mergeBlocks(parser, path, file, { blocks: [block] }, () => false);
    expect(text).toBe(fileOf((each) => each.next ?? each.body));
  });
  await fc.assert(property, { seed: 11, numRuns: 150 });
});
