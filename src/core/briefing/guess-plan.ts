/** Plans the guesses about one set of suspects. A small model mends a line far more often than it finds one. */
import type { Attachment, PlannedGuess } from "../log/events";
import type { Source } from "../project/pieces";
import type { ProjectFiles } from "../project/project-files";
import { lineFinder } from "../text/positions";
import { termsIn } from "../wording/stems";

const MAX_LINES = 20;
const MAX_LINE_LENGTH = 120;
/** These leave it to the model to find the place, so they can mend a line of any kind. */
const OPEN_GUESSES: PlannedGuess[] = [{}, {}];
/** Reading a set takes as long as about so many guesses, so a set with few lines gets a second go at them. */
const MIN_GUESSES = 8;

const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
/** A comparison, logic or arithmetic, a number or a boolean. Without spaces, `<` and `*` mostly belong to types. */
const DECIDES_OR_COMPUTES = /\s[-+*/%<>]=?\s|[=!]=|&&|\|\||\+\+|--|\b(and|or|not|true|false|\d[\w.]*)\b/i;

export async function planGuesses(attachments: Attachment[], files: ProjectFiles): Promise<PlannedGuess[]> {
  const failure = new Set(attachments.flatMap(({ seen, text }) => (seen ? [] : termsIn(text))));
  const lines: { code: string; rank: number; shared: number }[] = [];
  for (const { seen, shown = [] } of attachments) {
    const source = seen && (await files.source(seen.path));
    const codeLines = source ? withoutComments(source) : [];
    for (const { first, last, rank } of shown)
      for (const code of codeLines.slice(first - 1, last))
        if (rank !== undefined && isWorthAsking(code))
          lines.push({ code, rank, shared: termsIn(code).filter((term) => failure.has(term)).length });
  }
  const best = lines.sort((a, b) => a.rank - b.rank || b.shared - a.shared).slice(0, MAX_LINES);
  const firstGo = [...best.map(({ code }) => ({ code, isCold: true })), ...OPEN_GUESSES];
  const secondGo = best.map(({ code }) => ({ code }));
  return [...firstGo, ...secondGo].slice(0, Math.max(firstGo.length, MIN_GUESSES));
}

function isWorthAsking(code: string): boolean {
  return code.length <= MAX_LINE_LENGTH && !code.includes("`") && DECIDES_OR_COMPUTES.test(code.replace(STRING, '""'));
}

/** Each line up to its comment, which a guess then cannot lose. */
function withoutComments({ lines, outline, pieces }: Source): string[] {
  if (!outline) return [];
  const code = [...lines];
  const lineAt = lineFinder(outline.text);
  for (const { start, end } of outline.comments.toReversed()) {
    const before = outline.text.slice(outline.text.lastIndexOf("\n", start) + 1, start);
    code.fill("", lineAt(start), lineAt(end) + 1)[lineAt(start)] = before;
  }
  for (const { docstring } of pieces) if (docstring) code.fill("", docstring.first - 1, docstring.last);
  return code.map((line) => line.trim());
}
