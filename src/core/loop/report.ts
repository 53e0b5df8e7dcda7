import { editedIn } from "../check/state";
import { verdictOfLog } from "../check/verdict";
import type { Survey } from "../log/changes";
import type { Ending } from "../log/ending";
import type { ChatEvent, EndEvent, Log } from "../log/events";
import { currentTask, editsOf, ofType, standingEvents } from "../log/queries";
import { isTestFile } from "../paths/file-kinds";
import { unique } from "../util";
import { intentOf } from "../wording/intent";

/**
 * Every task ends here. The report rests on what was recorded, never on the model's word.
 * Without `survey`, as after a crash, only the edits are known.
 */
export function endTask(chat: Log, ending: Ending, survey?: Survey): EndEvent {
  const end = endOf(chat.events, ending, survey);
  chat.add(end);
  return end;
}

function endOf(all: readonly ChatEvent[], { verdict, ...ending }: Ending, survey?: Survey): EndEvent {
  const events = currentTask(all);
  const results = ofType(events, "result");
  const edited = unique(editedIn(standingEvents(all)));
  const isUnsurveyed = !survey && results.length > 0;
  const { kind, asksForPlan, mentionsTests } = intentOf(all);
  const isReadOnly = ofType(events, "task")[0]?.mode === "readOnly";
  const wantsWords = isReadOnly || kind === "question" || (kind === "unclear" && !mentionsTests && !results.length);
  return {
    type: "end",
    isAnswer: (wantsWords && !edited.length && !survey?.files.length) || undefined,
    isPlan: isReadOnly ? kind !== "question" || asksForPlan : undefined,
    ...ending,
    turns: ofType(events, "reply").filter(({ cutOff }) => cutOff !== "stopped").length,
    requests: ofType(events, "request").filter((request) => !request.dryRun).length,
    report: {
      ...(verdict ?? verdictOfLog(all)),
      blocked: results.flatMap((result) => result.blocked ?? []),
      edited,
      sideEffects: survey?.sideEffects ?? [],
      editedTests: unique([...edited, ...(survey?.sideEffects ?? [])]).filter(
        (path) => isTestFile(path) && !path.endsWith(".pyc"),
      ),
      unconfined: results.filter(({ ran }) => ran && !ran.confined).length,
      confined: results.filter(({ ran }) => ran?.confined).length,
      leftAlone: survey?.leftAlone,
      unchecked: survey?.unchecked ?? {
        ignored: [],
        tooLarge: [],
        incomplete: isUnsurveyed,
        ranPrograms: results.some(({ ran }) => ran),
      },
    },
    files: survey?.files ?? [],
    changes: survey?.changes ?? results.flatMap(editsOf).flatMap(({ change }) => change ?? []),
    isUnsurveyed: isUnsurveyed || undefined,
  };
}
