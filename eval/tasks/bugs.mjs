// One-line bugs that the task does not describe, so that a small model's first fix is often wrong.
// They show what becomes of a failed attempt, which the main tasks are too easy for.
import { changesOnly, js } from "../checks.mjs";
import { replacing, tested } from "./project.mjs";

/** `cases` are calls with their results. The agent's test has all but the last. */
function bug(id, source, [wrong, right], cases) {
  const lines = cases.map(([call, result]) => `assert.deepEqual(m.${call}, ${result});`);
  return {
    id,
    prompt: "The tests fail. Fix the code.",
    ...tested(`${id}.js`, lines.slice(0, -1).join("\n"), { [`${id}.js`]: `${source}\n` }),
    checks: [js(`${id}.js`, lines.join(" ")), changesOnly(`${id}.js`)],
    solve: replacing(wrong, right),
  };
}

export const bugs = [
  bug(
    "chunks",
    `export function chunks(items, size) {
  const groups = [];
  for (let i = 0; i + size <= items.length; i += size) groups.push(items.slice(i, i + size));
  return groups;
}`,
    ["i + size <=", "i <"],
    [
      ["chunks([1, 2, 3], 2)", "[[1, 2], [3]]"],
      ["chunks([], 2)", "[]"],
      ["chunks([1], 3)", "[[1]]"],
    ],
  ),
  bug(
    "median",
    `export function median(values) {
  const sorted = [...values].sort();
  const half = Math.floor(sorted.length / 2);
  return sorted.length % 2 ? sorted[half] : (sorted[half - 1] + sorted[half]) / 2;
}`,
    ["sort()", "sort((a, b) => a - b)"],
    [
      ["median([10, 9, 2])", "9"],
      ["median([1, 3])", "2"],
      ["median([100, 20, 3, 4])", "12"],
    ],
  ),
  bug(
    "spans",
    `export function merge(spans) {
  const merged = [];
  for (const [start, end] of spans) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = end;
    else merged.push([start, end]);
  }
  return merged;
}`,
    ["last[1] = end", "last[1] = Math.max(last[1], end)"],
    [
      ["merge([[1, 9], [2, 3]])", "[[1, 9]]"],
      ["merge([[1, 2], [4, 5]])", "[[1, 2], [4, 5]]"],
      ["merge([[1, 5], [2, 3], [4, 8]])", "[[1, 8]]"],
    ],
  ),
  bug(
    "brackets",
    `export function isBalanced(text) {
  let depth = 0;
  for (const mark of text) {
    if (mark === "(") depth++;
    if (mark === ")") depth--;
  }
  return depth === 0;
}`,
    ['")") depth--', '")" && --depth < 0) return false'],
    [
      ['isBalanced(")(")', "false"],
      ['isBalanced("(())")', "true"],
      ['isBalanced("())(")', "false"],
    ],
  ),
  bug(
    "runs",
    `export function encode(text) {
  let code = "";
  let count = 1;
  for (let i = 1; i < text.length; i++) {
    if (text[i] === text[i - 1]) count++;
    else {
      code += count + text[i - 1];
      count = 1;
    }
  }
  return code;
}`,
    ["i < text", "i <= text"],
    [
      ['encode("aab")', '"2a1b"'],
      ['encode("")', '""'],
      ['encode("ccc")', '"3c"'],
    ],
  ),
  bug(
    "clock",
    `export function addMinutes([hour, minute], minutes) {
  const total = (hour * 60 + minute + minutes) % 1440;
  return [Math.floor(total / 60), total % 60];
}`,
    ["+ minutes) % 1440", "+ (minutes % 1440) + 1440) % 1440"],
    [
      ["addMinutes([0, 10], -20)", "[23, 50]"],
      ["addMinutes([23, 50], 20)", "[0, 10]"],
      ["addMinutes([1, 0], -90)", "[23, 30]"],
    ],
  ),
  bug(
    "streak",
    `export function longestRise(values) {
  let best = 0;
  let length = 0;
  for (let i = 0; i < values.length; i++) {
    length = values[i] > values[i - 1] ? length + 1 : 0;
    best = Math.max(best, length);
  }
  return best;
}`,
    ["+ 1 : 0", "+ 1 : 1"],
    [
      ["longestRise([5, 1, 2, 3])", "3"],
      ["longestRise([])", "0"],
      ["longestRise([3, 2])", "1"],
    ],
  ),
  bug(
    "prune",
    `export function dropNegatives(values) {
  for (let i = 0; i < values.length; i++) {
    if (values[i] < 0) values.splice(i, 1);
  }
  return values;
}`,
    ["splice(i,", "splice(i--,"],
    [
      ["dropNegatives([1, -1, -2, 3])", "[1, 3]"],
      ["dropNegatives([0])", "[0]"],
      ["dropNegatives([-1, -1, -1])", "[]"],
    ],
  ),
];
