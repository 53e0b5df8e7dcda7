/** Text actions: files are shown as a path and a fenced block, and the model answers in kind. */
import { intentOf } from "../context/intent";
import type { Call } from "../events";
import { applyBlock } from "../tools/apply-block";
import { finalAnswer } from "../tools/final-answer";
import { BUILT_IN_TOOLS } from "../tools/index";
import { signatureOf } from "../tools/tool";
import { oneLine } from "../util";
import { type Actions, needsAttention, type ReadContext } from "./actions";
import { changesNothing, targetOf } from "./block-target";
import { blocksIn, endOfActions, requestsIn } from "./text-reply";
import { toolActions } from "./tools";

export const textActions: Actions = {
  kind: "text",
  tools: [finalAnswer],
  numbersLines: false,
  reminder:
    "Write the file's path on a line, then a fenced block with the complete new version of each function that you change.",

  setup(prompt, offered) {
    const external = offered.filter(({ name }) => !BUILT_IN_TOOLS.some(({ spec }) => spec.name === name));
    const list = external.map((spec) => `${signatureOf(spec)} // ${oneLine(spec.description, 200)}`);
    const howToCall = "To use one of these tools, reply with one line: its name, a space, and its arguments as JSON.";
    return { system: [prompt, ...(list.length ? [howToCall, ...list] : [])].join("\n"), tools: [] };
  },

  endOf: (text, events) =>
    endOfActions(
      text,
      BUILT_IN_TOOLS.map(({ spec }) => spec),
      intentOf(events).kind !== "question",
    ),

  async callsIn(text, context) {
    const requests = requestsIn(
      text,
      context.tools.map(({ spec }) => spec),
    );
    return [...(await editsIn(text, context)), ...requests.map(({ call }) => call)];
  },

  answerOf(reply, results) {
    const onlyEdits =
      reply.inText && results.every((result) => result.name === applyBlock.spec.name && !needsAttention(result));
    return onlyEdits ? reply.text : toolActions.answerOf(reply, results);
  },
};

/** One call for each file that the reply's blocks change. In the answer to a question, a block is only an illustration. */
export async function editsIn(text: string, context: ReadContext): Promise<Call[]> {
  const intent = intentOf(context.events);
  const byFile = new Map<string, string[]>();
  for (const block of intent.kind === "question" ? [] : blocksIn(text)) {
    const path = await targetOf(block, intent, context);
    if (path && !(await changesNothing(path, block, intent, context)))
      byFile.set(path, [...(byFile.get(path) ?? []), block.code]);
  }
  return [...byFile].map(([path, blocks]) => ({
    id: "",
    name: applyBlock.spec.name,
    arguments: JSON.stringify({ path, blocks }),
  }));
}
