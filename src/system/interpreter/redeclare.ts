import { Parser } from "acorn";

/** A reply's blocks run as one script, so a name may be declared twice within it too. */
const Lenient = Parser.extend(
  (Base) =>
    class extends (Base as unknown as new () => object) {
      raiseRecoverable(): void {}
    } as unknown as typeof Parser,
);

/**
 * Turns top-level `const`, `let` and `class` into `var`, so that a later step may declare the same name again.
 * Lines stay where they are. Code that does not parse is left for the interpreter to complain about.
 */
export function allowRedeclaring(source: string): string {
  const edits: { at: number; remove: number; insert: string }[] = [];
  try {
    for (const node of Lenient.parse(source, { ecmaVersion: "latest", allowAwaitOutsideFunction: true }).body) {
      if (node.type === "ClassDeclaration") {
        edits.push(
          { at: node.start, remove: 0, insert: `var ${node.id.name} = ` },
          { at: node.end, remove: 0, insert: ";" },
        );
      }
      if (node.type !== "VariableDeclaration" || node.kind === "var") continue;
      edits.push({ at: node.start, remove: node.kind.length, insert: "var" });
      for (const { init, end } of node.declarations)
        if (!init) edits.push({ at: end, remove: 0, insert: " = undefined" });
    }
  } catch {
    return source;
  }
  return edits.reduceRight(
    (text, { at, remove, insert }) => text.slice(0, at) + insert + text.slice(at + remove),
    source,
  );
}
