import { isTestFile } from "../context/briefing/references";
import { type ChatEvent, currentTask, type EndEvent, ofType } from "../events";
import type { Log } from "../ports";
import type { Ending } from "../task";
import { unique } from "../util";
import { verdictOf } from "./check/state";
import type { Integrity } from "./integrity";

/**
 * Every task ends here. The report rests on what was recorded, never on the model's word.
 * Without `integrity`, as after a crash, only the edits are known.
 */
export function endTask(chat: Log, ending: Ending, integrity?: Integrity): EndEvent {
  const end = endOf(chat.events, ending, integrity);
  chat.add(end);
  return end;
}

function endOf(all: readonly ChatEvent[], { isChecked, ...ending }: Ending, integrity?: Integrity): EndEvent {
  const events = currentTask(all);
  const results = ofType(events, "result");
  const edited = unique(results.flatMap((result) => result.edit?.path ?? []));
  return {
    type: "end",
    ...ending,
    turns: ofType(events, "reply").length,
    requests: ofType(events, "request").filter((request) => !request.dryRun).length,
    report: {
      task: verdictOf(all, isChecked),
      blocked: results.flatMap((result) => result.blocked ?? []),
      edited,
      sideEffects: integrity?.sideEffects ?? [],
      editedTests: unique([...edited, ...(integrity?.sideEffects ?? [])]).filter(
        (path) => isTestFile(path) && !path.endsWith(".pyc"),
      ),
      unconfined: results.filter((result) => result.ran).length,
      unchecked: integrity?.unchecked ?? { ignored: [], tooLarge: [], incomplete: results.length > 0 },
    },
    files: integrity?.files ?? [],
    changes: integrity?.changes ?? results.flatMap((result) => result.edit?.change ?? []),
  };
}
