/** Code actions: the model answers with a js block, whose only powers are the tools. */

import type { ChatEvent } from "../log/events";
import { INVENTED_OUTPUT } from "../text/word-lists";
import { code, describeAsFunctions, functionName, scriptBlocksIn, scriptIn } from "../tools/code";
import { isRecord, parseJson } from "../util";
import type { Protocol } from "./protocol";
import { toolProtocol } from "./tools";

export const VARIABLES_GONE = "The interpreter was restarted, so the variables of earlier code are gone.";

export const codeProtocol: Protocol = {
  kind: "code",
  tools: [code],
  numbersLines: true,
  reminder: "Do it now, in a js block that calls the functions.",
  setup: (prompt, offered) => ({ system: `${prompt}\n${describeAsFunctions(offered)}`, tools: [] }),

  /** Tells the model, once, when the variables that it made have not survived a reload. */
  onTaskStart(chat, interpreter) {
    const isRelevant = (event: ChatEvent): boolean =>
      (event.type === "result" && event.name === code.spec.name) ||
      (event.type === "note" && event.text === VARIABLES_GONE);
    if (!interpreter.hasVariables && chat.events.findLast(isRelevant)?.type === "result")
      chat.add({ type: "note", text: VARIABLES_GONE });
  },

  endOf(text) {
    const blocks = scriptBlocksIn(text);
    return blocks.find(({ end }, index) => INVENTED_OUTPUT.test(text.slice(end, blocks[index + 1]?.start)))?.end;
  },

  async callsIn(text) {
    const script = scriptIn(text);
    const call = { id: "", name: code.spec.name, arguments: JSON.stringify({ code: script }) };
    return { calls: script === undefined ? [] : [call] };
  },

  /** A model that was trained on tools may still write a tagged call. As a block, the history shows the right form. */
  restate(completion) {
    const { text, calls } = completion;
    if (text || calls.some((call) => call.id || !call.name)) return completion;
    const lines = calls.map(({ name, arguments: json }) => {
      const args = parseJson(json);
      const takesText = ["final_answer", "print"].includes(name) && isRecord(args);
      return `${functionName(name)}(${takesText ? JSON.stringify(Object.values(args)[0] ?? "") : json})`;
    });
    // Only the last expression is observed by itself.
    const script = lines.map((line, index) => (index < lines.length - 1 ? `print(${line})` : line)).join("\n");
    return { ...completion, text: `\`\`\`js\n${script}\n\`\`\``, calls: [] };
  },

  answerOf: toolProtocol.answerOf,
};
