// The one-token changes that a project's source allows, in the order that a seed gives them.
import { createHash } from "node:crypto";
import { innerTests, readTree } from "./source.mjs";

const bothWays = (...pairs) => new Map(pairs.flatMap((pair) => [pair, pair.toReversed()]));

const OPERATORS = {
  comparison: bothWays(["<", "<="], [">", ">="], ["==", "!="], ["===", "!=="]),
  arithmetic: bothWays(["+", "-"], ["*", "/"], ["+=", "-="], ["*=", "/="]),
  logic: bothWays(["&&", "||"], ["and", "or"]),
};
const BOOLEANS = bothWays(["true", "false"], ["True", "False"]);

// The grammars' names for nodes. Elsewhere `<` opens a list of types, and `*` is a pointer.
const OPERATION = /^(binary|comparison|boolean_operator)|assignment/;
const BOOLEAN = /^(true|false|boolean|boolean_literal)$/;
const INTEGER = /^(number|integer|(int|integer|number|decimal_integer)_literal)$/;
const NOT_RUN = /comment|string|^(attribute_item|type_annotation|literal_type|ERROR)$/;

function changeOf({ type, text, parent }) {
  if (BOOLEAN.test(type) && BOOLEANS.has(text)) return { kind: "boolean", to: BOOLEANS.get(text) };
  if (INTEGER.test(type) && /^(0|[1-9]\d{0,8})$/.test(text))
    return { kind: "constant", to: text === "1" ? "0" : String(Number(text) + 1) };
  const kind = Object.keys(OPERATORS).find((each) => OPERATORS[each].has(type));
  return kind && OPERATION.test(parent.type) ? { kind, to: OPERATORS[kind].get(type) } : undefined;
}

/** Each is { path, line, kind, original, faulty }, where the last two are the whole line. */
export function candidatesIn(path, text) {
  const lines = text.split("\n");
  return readTree(path, text, (root) => {
    const tests = innerTests(root);
    const found = [];
    for (const waiting = [root]; waiting.length; ) {
      const node = waiting.pop();
      if (NOT_RUN.test(node.type) || tests.some(({ start, end }) => node.startIndex >= start && node.endIndex <= end))
        continue;
      for (const child of node.children.toReversed()) waiting.push(child);
      const change = node.childCount === 0 && changeOf(node);
      if (!change) continue;
      const { row, column } = node.startPosition;
      const original = lines[row];
      const faulty = original.slice(0, column) + change.to + original.slice(column + node.text.length);
      found.push({ path, line: row + 1, kind: change.kind, original, faulty });
    }
    return found;
  });
}

/** The kinds take turns, since one table of numbers would otherwise supply most faults. */
export function inSeededOrder(candidates, seed) {
  const hashOf = ({ path, line, faulty }) =>
    createHash("sha256").update(`${seed}\0${path}\0${line}\0${faulty.trim()}`).digest("hex");
  const shuffled = candidates
    .map((candidate) => ({ candidate, hash: hashOf(candidate) }))
    .sort((a, b) => (a.hash < b.hash ? -1 : 1));
  const turns = {};
  for (const entry of shuffled) {
    entry.turn = turns[entry.candidate.kind] ?? 0;
    turns[entry.candidate.kind] = entry.turn + 1;
  }
  return shuffled.sort((a, b) => a.turn - b.turn).map(({ candidate }) => candidate);
}

export function planted(text, { line, faulty }) {
  return text
    .split("\n")
    .with(line - 1, faulty)
    .join("\n");
}
