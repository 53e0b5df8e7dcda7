/** What the user asked for. It decides whether code that a block leaves out was meant to go. */
export interface Purpose {
  /** The words of the task, as they were written. */
  words: readonly string[];
  /** Those that say what is to be removed: `debug` and `print` in "remove the debug print from circle". */
  toRemove: readonly string[];
  adds: boolean;
  renames: boolean;
  /** It asks for a second function of the same name. */
  overloads: boolean;
  /** It is about comments or documentation. */
  comments: boolean;
  /** It asks for code that calls or prints something, which would otherwise be taken for an example. */
  demonstrates: boolean;
}

/** A block cannot be placed without a guess that could lose code. The message tells the model what to give instead. */
export class Unmergeable extends Error {}

export function mayDropName({ toRemove, renames, words }: Purpose, name: string): boolean {
  return toRemove.includes(name) || (renames && words.includes(name));
}
