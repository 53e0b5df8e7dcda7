/** Reads a command line into the simple commands that it would run. Nothing here decides anything. */
import { forEachChild, parse, type Redirect, type SyntaxNode, type Word as WordNode } from "unbash";
import type { Shell } from "../ports/shell";
import { readPowerShell } from "./powershell/syntax";
import { emptyScript, type Script, type Word } from "./script";

/** Syntax that only arranges commands or spells words. Anything else, known or not, makes a script opaque. */
const PLAIN = new Set<SyntaxNode["type"]>([
  "Script",
  "Statement",
  "AndOr",
  "Pipeline",
  "Negation",
  "Subshell",
  "BraceGroup",
  "CompoundList",
  "Command",
  "Redirected",
  "Redirect",
  "FileDescriptor",
  "Word",
  "Literal",
  "SingleQuoted",
  "DoubleQuoted",
  "Glob",
  "SimpleExpansion",
]);

const REASONS: Partial<Record<SyntaxNode["type"], string>> = {
  Assignment: "an assignment",
  CommandExpansion: "a substitution",
  ProcessSubstitution: "a substitution",
};

export function parseScript(source: string, dialect: Shell["dialect"] = "posix"): Script {
  const script = emptyScript(dialect);
  try {
    if (dialect === "powershell") readPowerShell(source, script);
    else {
      const tree = parse(source);
      visit(tree, script);
      script.startsPlainly = startsPlainly(tree);
    }
  } catch {
    script.unparsed = true;
  }
  if (script.unparsed) script.opaque = "syntax that could not be parsed";
  return script;
}

function visit(node: SyntaxNode, script: Script): void {
  if (!PLAIN.has(node.type)) script.opaque ??= REASONS[node.type] ?? "complex shell syntax";
  if (node.type === "Script" && node.errors?.length) script.unparsed = true;
  if (node.type === "Assignment" && node.value.type === "Word") script.variables.set(node.name, node.value.value);
  if (node.type === "Command" && node.name) {
    const words = [node.name, ...node.args].map((each) =>
      each.type === "Word" ? wordOf(each) : { value: each.text, expands: true, glob: false },
    );
    script.commands.push(words);
  }
  if (node.type === "Redirect" && node.target && !isHarmless(node)) {
    script.opaque ??= "a redirect to or from a file";
    script.redirects.push({ target: wordOf(node.target), writes: node.operator !== "<" });
  }
  if (node.type === "HereDoc") script.inputs.push(node.body.text);
  if (node.type === "HereString" && node.target) script.inputs.push(node.target.value);
  if (node.type === "Function" && forks(node.body, node.name.value, false)) script.forksItself = true;
  forEachChild(node, (child) => visit(child, script));
}

function startsPlainly(node: SyntaxNode): boolean {
  if (node.type === "Command") return true;
  if (!/^(Script|Statement|AndOr)$/.test(node.type) || (node.type === "Statement" && node.background)) return false;
  let first: SyntaxNode | undefined;
  forEachChild(node, (child) => {
    first ??= child;
  });
  return first !== undefined && startsPlainly(first);
}

function isHarmless({ operator, target }: Redirect): boolean {
  const duplicates = (operator === ">&" || operator === "<&") && /^(\d+|-)$/.test(target?.text ?? "");
  return duplicates || target?.text === "/dev/null";
}

function some(node: SyntaxNode, test: (node: SyntaxNode) => boolean): boolean {
  let found = test(node);
  forEachChild(node, (child) => {
    found ||= some(child, test);
  });
  return found;
}

function wordOf(node: WordNode): Word {
  return {
    value: node.value,
    expands: node.text.startsWith("~") || some(node, ({ type }) => /Expansion|Substitution|ExtendedGlob/.test(type)),
    glob: some(node, ({ type }) => type === "Glob"),
  };
}

function forks(node: SyntaxNode, name: string, inParallel: boolean): boolean {
  // A call that passes something new on, as in a walk of folders, is ordinary recursion.
  if (node.type === "Command" && node.name?.value === name && inParallel)
    return node.args.every(({ text }) => /^"?\$[\d@*]"?$|^[^$`]*$/.test(text));
  const parallel = inParallel || node.type === "Pipeline" || (node.type === "Statement" && Boolean(node.background));
  let found = false;
  forEachChild(node, (child) => {
    found ||= forks(child, name, parallel);
  });
  return found;
}
