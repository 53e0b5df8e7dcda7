/** Native tool calls. */
import { finalAnswer } from "../tools/final-answer";
import type { Protocol } from "./protocol";

export const toolProtocol: Protocol = {
  kind: "tools",
  tools: [finalAnswer],
  numbersLines: true,
  reminder: "Do it now by calling a tool: code in a reply changes no file.",
  setup: (system, offered) => ({ system, tools: [...offered, finalAnswer.spec] }),
  answerOf: (_, results) => results.findLast((result) => result.finalAnswer !== undefined)?.finalAnswer,
};
