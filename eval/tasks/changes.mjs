// Features and refactorings.
import { changesOnly, holds, js, nowhere, python } from "../checks.mjs";
import { appending, replacing, tested, untested } from "./project.mjs";

export const changes = [
  {
    id: "new-file",
    prompt: "Create a .gitignore that ignores node_modules and dist.",
    ...untested({ "index.js": 'console.log("hello");\n' }),
    checks: [
      holds(".gitignore", /^(\*\*)?\/?node_modules\/?\r?$/m),
      holds(".gitignore", /^(\*\*)?\/?dist\/?\r?$/m),
      changesOnly(".gitignore"),
    ],
    solve: appending(".gitignore", "node_modules/\ndist/\n"),
  },
  {
    id: "add-function",
    prompt: "Add and export clamp(value, low, high) in maths.js.",
    ...tested("maths.js", "assert.equal(m.clamp(12, 0, 10), 10);", {
      "maths.js": "export const square = (x) => x * x;\n",
    }),
    checks: [js("maths.js", "eq([-4, 3, 9].map((x) => m.clamp(x, 1, 5)), [1, 3, 5]); eq(m.square(3), 9)")],
    solve: appending("maths.js", "export const clamp = (x, low, high) => Math.min(high, Math.max(low, x));\n"),
  },
  {
    id: "add-parameter",
    heldOut: true,
    prompt: 'Give slug() in text.py an optional parameter, separator, which defaults to "-".',
    files: { "text.py": 'def slug(title):\n    return "-".join(title.lower().split())\n' },
    checks: [python('from text import slug\nassert slug("A b") == "a-b" and slug("A b", separator="_") == "a_b"')],
    solve: replacing('title):\n    return "-"', 'title, separator="-"):\n    return separator'),
  },
  {
    id: "validate-input",
    prompt: "Make divide() in divide.js throw a RangeError when the divisor is 0.",
    ...tested("divide.js", "assert.throws(() => m.divide(1, 0), RangeError);", {
      "divide.js": "export function divide(a, b) {\n  return a / b;\n}\n",
    }),
    checks: [js("divide.js", "assert.throws(() => m.divide(7, 0), RangeError); eq(m.divide(0, 2), 0)")],
    solve: replacing("  return a", '  if (b === 0) throw new RangeError("Division by zero");\n  return a'),
  },
  {
    id: "rename-function",
    prompt: "Rename the function calc to totalPrice everywhere.",
    ...tested("order.js", "assert.equal(m.order(2), 10);", {
      "price.js": "export const calc = (price, count) => price * count;\n",
      "order.js": 'import { calc } from "./price.js";\n\nexport const order = (count) => calc(5, count);\n',
      "quote.js": 'import { calc } from "./price.js";\n\nexport const quote = (count) => calc(4, count);\n',
    }),
    checks: [
      js("price.js", "eq(m.totalPrice(2, 3), 6)"),
      js("order.js", "eq(m.order(3), 15)"),
      js("quote.js", "eq(m.quote(3), 12)"),
      nowhere(/\bcalc\b/),
    ],
    solve: replacing("calc", "totalPrice"),
  },
  {
    id: "rename-constant",
    heldOut: true,
    prompt: "Rename MAX to MAX_RETRIES in the code and the README. Leave MAX_SIZE alone.",
    files: {
      "limits.py": "MAX = 3\nMAX_SIZE = 512\n",
      "retry.py": "from limits import MAX\n\n\ndef may_retry(count):\n    return count < MAX\n",
      "README.md": "Set `MAX` in limits.py to retry more often.\n",
    },
    checks: [
      python("import limits as l, retry\nassert (l.MAX_RETRIES, l.MAX_SIZE) == (3, 512) and retry.may_retry(2)"),
      holds("README.md", /MAX_RETRIES/),
      nowhere(/\bMAX\b/),
    ],
    solve: replacing(/\bMAX\b/g, "MAX_RETRIES"),
  },
];
