/** Text actions: files are shown as a path and a fenced block, and the model answers in kind. */

import type { Call } from "../log/events";
import { needsAttention } from "../log/queries";
import { existingFile } from "../paths/references";
import type { Workspace } from "../ports/workspace";
import { applyBlock } from "../tools/apply-block";
import { finalAnswer } from "../tools/final-answer";
import { BUILT_IN_TOOLS } from "../tools/index";
import { readFile } from "../tools/read-file";
import { searchFiles } from "../tools/search-files";
import { signatureOf } from "../tools/tool";
import { isRecord, oneLine, parseJson } from "../util";
import { intentOf } from "../wording/intent";
import { editsIn } from "./block-edits";
import type { Protocol } from "./protocol";
import { endOfActions, requestsIn } from "./text-reply";
import { toolProtocol } from "./tools";

export const textProtocol: Protocol = {
  kind: "text",
  tools: [finalAnswer],
  numbersLines: false,
  reminder:
    "Write the file's path on a line, then a fenced block with the complete new version of each function that you change.",
  // Kept out of the system prompt, where it makes a model ask for files and test runs that it does not need.
  hintWithoutFiles:
    "No file is shown yet. Never guess what a file holds: if you need one, your whole reply is one tag.",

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
    const { calls, offered } = await editsIn(text, context);
    return { calls: [...calls, ...requests.map(({ call }) => asMeant(call, context.workspace))], offered };
  },

  answerOf(reply, results) {
    const onlyEdits =
      reply.inText && results.every((result) => result.name === applyBlock.spec.name && !needsAttention(result));
    return onlyEdits ? reply.text : toolProtocol.answerOf(reply, results);
  },
};

/** A small model that "searches" for a file's path wants to read that file. */
function asMeant(call: Call, workspace: Workspace): Call {
  const args = call.name === searchFiles.spec.name && parseJson(call.arguments);
  const path = isRecord(args) && existingFile(workspace, String(args.pattern));
  return path ? { ...call, name: readFile.spec.name, arguments: JSON.stringify({ path }) } : call;
}
