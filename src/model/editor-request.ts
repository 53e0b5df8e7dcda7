/** A prompt as what `vscode.lm` takes, in plain data, so that the inspector can show it without the editor. */
import { textOf } from "../core/context/messages";
import type { Message, Prompt } from "../core/ports/model";
import { isRecord, parseJson } from "../core/util";
import { type Body, toolsOf, unlessRefused, wireOf, withUserFields } from "./wire";

export type EditorPart =
  { text: string } | { callId: string; name: string; input: object } | { callId: string; result: string };

export interface EditorRequest {
  model: string;
  messages: { role: "user" | "assistant"; parts: EditorPart[] }[];
  tools: { name: string; description: string; inputSchema: object }[];
  modelOptions: Body;
}

/** That API has only two roles: the system prompt and the results are the user's. */
export function editorRequest(prompt: Prompt): EditorRequest {
  const messages: EditorRequest["messages"] = [];
  for (const message of prompt.messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = messages.at(-1);
    if (last?.role === role) last.parts.push(...partsOf(message));
    else messages.push({ role, parts: partsOf(message) });
  }
  return {
    model: prompt.model,
    messages,
    tools: toolsOf(prompt).map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters })),
    modelOptions: withUserFields(unlessRefused(prompt, { temperature: prompt.temperature }), wireOf(prompt)?.fields),
  };
}

function partsOf(message: Message): EditorPart[] {
  const text = textOf(message);
  if (message.callId) return [{ callId: message.callId, result: text }];
  const calls = (message.calls ?? []).map((call) => {
    const input = parseJson(call.arguments);
    return { callId: call.id, name: call.name, input: isRecord(input) ? input : {} };
  });
  return text ? [{ text }, ...calls] : calls;
}
