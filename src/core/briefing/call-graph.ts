/** Follows the names that code uses to their definitions. It knows no types, so namesakes share a name's weight. */

import { kindOfFile } from "../paths/file-kinds";
import { parentOf } from "../paths/names";
import { codeLinesOf, keyOf, lengthOf, type Piece, textOf } from "../project/pieces";
import type { ProjectFiles } from "../project/project-files";
import { sum, unique } from "../util";
import { identifiersIn } from "../wording/stems";
import type { Indexer } from "./indexer";
import type { Ranked } from "./rank";

/** What is left of a weight after one call. */
const STEP_WEIGHT = 0.8;
const MIN_WEIGHT = 0.03;
const FOCUSED_TEST_LINES = 25;
const VISITS = { max: 150, overdue: 25 };
/** How likely a name means a definition, by where that stands as seen from the use. */
const NEARNESS = { sameClass: 1, sameFile: 0.5, imported: 0.4, sameFolder: 0.2, elsewhere: 0.1 };
/** What it adds that the code on the way names the class of a method. */
const MET_CLASS_NEARNESS = 2;
const MAX_NAMESAKES = 100;
/** A name that is not called and follows no dot is mostly a local variable, if it is one plain word. */
const BARE_NAME_WEIGHT = 0.3;
const LOCAL_VARIABLE = /\n\s+(?:(?:const|let|var|mut) )*([a-z]\w*) :?= /g;
/** Methods that run without being named: constructors, operators, conversions and iteration. */
const IMPLICIT_METHOD =
  /^(__\w+__|constructor|initialize|toString|String|Error|fmt|from_str|from|eq|cmp|partial_cmp|hash|next|default|deref|drop|equals|hashCode|compareTo)$/;
const IMPLICIT_WEIGHT = 0.5;

/** The definitions that one name in some code could mean. */
interface Use {
  weight: number;
  namesakes: { piece: Piece; nearness: number }[];
}

export class CallGraph {
  private readonly codeLines = new Map<string, string[]>();
  private readonly names = new Map<string, Map<string, number>>();
  private readonly uses = new Map<string, Use[]>();

  constructor(
    private readonly indexer: Indexer,
    private readonly files: ProjectFiles,
  ) {}

  /** All that `starts` lead to within `steps` calls, each with the weight of its strongest path, by `keyOf`. */
  async reach(starts: Ranked[], steps: number): Promise<Map<string, Ranked>> {
    // A call on an object may mean a method of any class that is met on the way, so a first walk collects those.
    const met = new Map<string, number>();
    await this.walk(starts, steps, met);
    return this.walk(starts, steps, met);
  }

  /** `met` has each name that was used on the way, with the weight of the code that used it. */
  private async walk(starts: Ranked[], steps: number, met: Map<string, number>): Promise<Map<string, Ranked>> {
    const reached = new Map<string, Ranked>();
    const waiting = new Map(starts.map((start) => [start.piece, { ...start, step: 0 }]));
    const visited = new Set<Piece>();
    while (waiting.size && reached.size < (this.indexer.isOverdue ? VISITS.overdue : VISITS.max)) {
      const { piece, score, step } = [...waiting.values()].reduce((best, each) =>
        each.score > best.score ? each : best,
      );
      waiting.delete(piece);
      visited.add(piece);
      if (!reached.has(keyOf(piece))) reached.set(keyOf(piece), { piece, score });
      if (step === steps) continue;
      for (const name of (await this.namesUsedBy(piece)).keys()) met.set(name, Math.max(score, met.get(name) ?? 0));
      for (const next of (await this.usesOf(piece)).flatMap((use) => meaningsOf(use, met))) {
        const weight = score * next.score * STEP_WEIGHT * focusOf(piece);
        if (weight > (waiting.get(next.piece)?.score ?? MIN_WEIGHT) && !visited.has(next.piece))
          waiting.set(next.piece, { piece: next.piece, score: weight, step: step + 1 });
      }
    }
    return reached;
  }

  /** Each with how surely it stands for a definition. */
  async namesUsedBy(piece: Piece): Promise<Map<string, number>> {
    const known = this.names.get(spanOf(piece));
    if (known) return known;
    const code = textOf(await this.codeOf(piece.path), piece);
    const sure = new Set(code.match(/[\w$]+(?=!?\s*\()|(?<=\.|::|@)[\w$]+|\b\w*[A-Z_][\w$]*/g));
    // A local variable hides a definition of the same name.
    for (const [, local = ""] of code.matchAll(LOCAL_VARIABLE)) sure.delete(local);
    const names = new Map(unique(identifiersIn(code)).map((name) => [name, sure.has(name) ? 1 : BARE_NAME_WEIGHT]));
    this.names.set(spanOf(piece), names);
    return names;
  }

  private async usesOf(user: Piece): Promise<Use[]> {
    const known = this.uses.get(spanOf(user));
    if (known) return known;
    const imported = await this.files.importedBy(user.path);
    await this.indexer.add([user.path, ...imported]);
    const nearnessOf = ({ path, owner }: Piece): number => {
      if (path === user.path) return owner === user.owner ? NEARNESS.sameClass : NEARNESS.sameFile;
      if (imported.includes(path)) return NEARNESS.imported;
      return parentOf(path) === parentOf(user.path) ? NEARNESS.sameFolder : NEARNESS.elsewhere;
    };
    const isVisible = (piece: Piece): boolean =>
      keyOf(piece) !== keyOf(user) &&
      (piece.path === user.path || imported.includes(piece.path)
        ? user.isTest || !piece.isTest
        : !piece.isTest && kindOfFile(piece.path) === "code");
    const named = [...(await this.namesUsedBy(user))].map(([name, weight]) => ({
      // A function's heading holds its own name, which is seldom a call of a namesake.
      weight: name === user.name && user.kind === "function" ? weight * BARE_NAME_WEIGHT : weight,
      namesakes: this.indexer.index
        .definitionsNamed(name)
        .slice(0, MAX_NAMESAKES)
        .filter(isVisible)
        .map((piece) => ({ piece, nearness: nearnessOf(piece) })),
    }));
    const uses = [...named.filter(({ namesakes }) => namesakes.length), ...(await this.implicitUsesOf(user))];
    this.uses.set(spanOf(user), uses);
    return uses;
  }

  private async implicitUsesOf({ kind, name, path }: Piece): Promise<Use[]> {
    if (kind === "function" || !name) return [];
    const pieces = (await this.files.source(path))?.pieces ?? [];
    return pieces
      .filter((piece) => piece.owner === name && (IMPLICIT_METHOD.test(piece.name) || piece.name === name))
      .map((piece) => ({ weight: IMPLICIT_WEIGHT, namesakes: [{ piece, nearness: 1 }] }));
  }

  private async codeOf(path: string): Promise<string[]> {
    const source = await this.files.source(path);
    const lines = this.codeLines.get(path) ?? (source ? codeLinesOf(source) : []);
    this.codeLines.set(path, lines);
    return lines;
  }
}

/** A long test calls much that has nothing to do with its failure. */
const focusOf = (piece: Piece): number =>
  piece.isTest ? Math.min(1, Math.sqrt(FOCUSED_TEST_LINES / lengthOf(piece))) : 1;

const spanOf = (piece: Piece): string => `${keyOf(piece)}-${piece.last}`;

/** The nearest namesake gets the name's whole weight, and shares it with those that are about as near. */
function meaningsOf({ weight, namesakes }: Use, met: ReadonlyMap<string, number>): Ranked[] {
  const odds = namesakes.map(
    ({ piece, nearness }) => (nearness + (met.get(piece.owner) ?? 0) * MET_CLASS_NEARNESS) ** 2,
  );
  const scale = Math.sqrt(Math.max(...odds) * sum(odds));
  return namesakes.map(({ piece }, at) => ({ piece, score: (weight * (odds[at] ?? 0)) / scale }));
}
