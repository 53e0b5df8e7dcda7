import type { Completion, Failure, Prompt } from "../core/ports/model";
import { classify } from "./failures";
import { recoverFromText } from "./text-calls";

/** With the calls that the server left in the text. A reply with nothing in it is a failure. */
export function usableReply(answer: Completion, { tools }: Prompt): Completion | Failure {
  const completion = recoverFromText(
    answer,
    tools.map(({ name }) => name),
  );
  const isEmpty = !completion.text && !completion.calls.length && !completion.hitLimit;
  return isEmpty ? classify({ kind: "empty", body: "" }) : completion;
}
