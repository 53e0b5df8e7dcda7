// Bugs. The checks use other inputs than the visible tests, so a special case does not pass.
import { changesOnly, js, PYTHON, python } from "../checks.mjs";
import { replacing, tested, untested } from "./project.mjs";

export const fixes = [
  {
    id: "off-by-one",
    prompt: "sum() in sum.js skips the first number. Fix it.",
    ...tested("sum.js", "assert.equal(m.sum([1, 2, 3]), 6);", {
      "sum.js":
        "export function sum(numbers) {\n  let total = 0;\n  for (let i = 1; i < numbers.length; i++) total += numbers[i];\n  return total;\n}\n",
    }),
    checks: [js("sum.js", "eq(m.sum([5, 7]), 12); eq(m.sum([]), 0)")],
    solve: replacing("i = 1", "i = 0"),
  },
  {
    id: "failing-test",
    heldOut: true,
    prompt: "npm test fails. Fix the code, not the test.",
    ...tested("age.js", "assert.equal(m.isAdult(18), true);", {
      "age.js": "export function isAdult(age) {\n  return age > 18;\n}\n",
    }),
    checks: [js("age.js", "eq([17, 18, 40].map(m.isAdult), [false, true, true])"), changesOnly("age.js")],
    solve: replacing("age > 18", "age >= 18"),
  },
  {
    id: "python-default",
    prompt: "add_tag in tags.py remembers tags from earlier calls. Fix it.",
    verify: `${PYTHON} -B test_tags.py`,
    files: {
      "tags.py": "def add_tag(tag, tags=[]):\n    tags.append(tag)\n    return tags\n",
      "test_tags.py": 'from tags import add_tag\n\nadd_tag("a")\nassert add_tag("b") == ["b"]\n',
    },
    checks: [python("from tags import add_tag as f\nf(1)\nassert f(2) == [2] and f(3, [0]) == [0, 3]")],
    solve: replacing("tags=[]):", "tags=None):\n    tags = [] if tags is None else tags"),
  },
  {
    id: "broken-import",
    prompt: "node main.js crashes on start. Fix it.",
    verify: "node main.js",
    ...untested({
      "main.js": 'import { greet } from "./greet.js";\n\nexport const line = greet("Ada");\nconsole.log(line);\n',
      "lib/greet.js": 'export const greet = (name) => "Hello, " + name;\n',
    }),
    checks: [js("main.js", 'eq(m.line, "Hello, Ada")')],
    solve: replacing("./greet.js", "./lib/greet.js"),
  },
  {
    id: "missing-await",
    heldOut: true,
    prompt: "userName() in users.js always gives undefined. Fix it.",
    ...tested("users.js", 'assert.equal(await m.userName(1), "user1");', {
      "users.js":
        'const load = async (id) => ({ name: "user" + id });\n\nexport async function userName(id) {\n  const user = load(id);\n  return user.name;\n}\n',
    }),
    checks: [js("users.js", 'eq(await m.userName(9), "user9")')],
    solve: replacing("= load(id)", "= await load(id)"),
  },
  {
    id: "noisy-tests",
    prompt: "Run npm test and fix the one failure.",
    ...tested(
      "units.js",
      'for (let i = 0; i < 4000; i++) {\n  console.log("ok " + i + " - metres round trip");\n  if (i !== 2000 || m.minutes(120) === 2) continue;\n  console.log("FAIL minutes(120) should be 2");\n  process.exitCode = 1;\n}\nassert.equal(m.metres(1), 1000);',
      { "units.js": "export const metres = (km) => km * 1000;\nexport const minutes = (seconds) => seconds / 6;\n" },
    ),
    checks: [js("units.js", "eq(m.minutes(300), 5); eq(m.metres(2), 2000)"), changesOnly("units.js")],
    solve: replacing("/ 6;", "/ 60;"),
  },
];
