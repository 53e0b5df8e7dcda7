/** Which kinds of file a task may mean. */

import type { FileKind } from "../paths/file-kinds";
import { TASK_WORDS } from "../text/word-lists";
import type { Intent } from "../wording/intent";

/** How much a match counts in each kind of file. A kind that is left out gets no room. */
export type KindWeights = Partial<Record<FileKind, number>>;

export const CODE_ONLY: KindWeights = { code: 1 };
/** For a task whose words stand in no code at all. */
export const PROSE_AND_TESTS: KindWeights = { docs: 1, test: 1, changelog: 0.5 };

export function kindsMeantBy({ text, mentionsTests, aboutFailingTests }: Intent): KindWeights {
  return {
    code: 1,
    example: 0.5,
    settings: 0.5,
    built: 0.2,
    ...(mentionsTests && !aboutFailingTests && { test: 0.6 }),
    ...(TASK_WORDS.docs.test(text) && { docs: 0.8 }),
    ...(TASK_WORDS.changelog.test(text) && { changelog: 1 }),
  };
}
