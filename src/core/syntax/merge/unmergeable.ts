/** A block cannot be placed without a guess. The message tells the model what to give instead. */
export class Unmergeable extends Error {}

/** The block is not made of whole definitions, so only its lines can say where it goes. */
export class LooseLines extends Unmergeable {
  constructor() {
    super("it holds loose lines. Give the whole function that they belong to, or a diff");
  }
}

export const GIVE_WHOLE_OR_DIFF = 'Give a diff, or the whole file with "(whole file)" after its path';
