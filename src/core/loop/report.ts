import { type ChatEvent, currentTask, type EndEvent, ofType } from "../events";
import { unique } from "../util";
import type { Integrity } from "./integrity";
import type { Ending } from "./task";

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__)\/|(^|\/)(test_[^/]*|conftest|test)\.\w+$|[._-](test|spec)\.\w+$|Tests?\.\w+$/;

/**
 * The latest task's `end` event. It rests on what was recorded, never on the model's word.
 * Without `integrity`, as after a crash, only the edits are known.
 */
export function endOf(
  all: readonly ChatEvent[],
  { verdict = "unverified", ...ending }: Ending,
  integrity?: Integrity,
): EndEvent {
  const events = currentTask(all);
  const results = ofType(events, "result");
  const edited = unique(results.flatMap((result) => result.edit?.path ?? []));
  return {
    type: "end",
    ...ending,
    turns: ofType(events, "reply").length,
    requests: ofType(events, "request").filter((request) => !request.dryRun).length,
    report: {
      task: verdict,
      blocked: results.flatMap((result) => result.blocked ?? []),
      edited,
      sideEffects: integrity?.sideEffects ?? [],
      editedTests: unique([...edited, ...(integrity?.sideEffects ?? [])]).filter(
        (path) => TEST_FILE.test(path) && !path.endsWith(".pyc"),
      ),
      unconfined: results.filter((result) => result.ran).length,
      unchecked: integrity?.unchecked ?? { ignored: [], tooLarge: [], incomplete: results.length > 0 },
    },
    files: integrity?.files ?? [],
    changes: integrity?.changes ?? results.flatMap((result) => result.edit?.change ?? []),
  };
}
