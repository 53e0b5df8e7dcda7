/** A prompt as a request for the Responses API. Each request holds the whole chat, and the server is to store none of it. */
import { partsOf, textOf } from "../core/context/messages";
import type { Message, Prompt } from "../core/ports/model";
import { isRecord } from "../core/util";
import { type Body, effortOf, toolsOf, unlessRefused, wireOf, withUserFields } from "./wire";

export function responsesRequest(prompt: Prompt): Body {
  const { model, messages, temperature, wantsOneCall } = prompt;
  const system = messages.find(({ role }) => role === "system");
  // Left unsaid, `strict` would make each optional argument a required one.
  const tools = toolsOf(prompt).map((tool) => ({ type: "function", ...tool, strict: false }));
  const body = {
    model,
    ...(system ? { instructions: textOf(system) } : {}),
    input: messages.flatMap((message) => itemsOf(message, prompt)),
    ...(tools.length ? { tools } : {}),
    stream: true,
    ...unlessRefused(prompt, {
      parallel_tool_calls: tools.length && wantsOneCall ? false : undefined,
      temperature,
      store: false,
      include: ["reasoning.encrypted_content"],
    }),
  };
  return withUserFields(body, translated({ reasoning_effort: effortOf(prompt), ...wireOf(prompt)?.fields }));
}

function itemsOf(message: Message, prompt: Prompt): Body[] {
  const { role, content, calls = [], callId } = message;
  if (role === "system") return [];
  if (role === "tool") return [{ type: "function_call_output", call_id: callId, output: textOf(message) }];
  if (role === "user") {
    const parts = partsOf(content).map((part) =>
      part.type === "text"
        ? { type: "input_text", text: part.text }
        : { type: "input_image", image_url: part.url, detail: "auto" },
    );
    return [{ type: "message", role, content: parts }];
  }
  return [
    ...reasoningOf(message),
    ...(content ? messagesOf(message, prompt) : []),
    ...calls.map((call) => ({ type: "function_call", call_id: call.id, name: call.name, arguments: call.arguments })),
  ];
}

/** Each goes back with its phase. A text that has since been cut goes as one, with the phase of its end. */
function messagesOf(message: Message, prompt: Prompt): Body[] {
  const text = textOf(message);
  const phased = [message.echo?.phases].flat().filter(isRecord);
  const isWhole = !message.isShortened && phased.length > 0 && text.endsWith(String(phased.at(-1)?.text).trim());
  return (isWhole ? phased : [{ text, phase: phased.at(-1)?.phase }]).map(({ text: content, phase }) => ({
    type: "message",
    role: "assistant",
    content,
    ...unlessRefused(prompt, { phase: phase || undefined }),
  }));
}

function reasoningOf({ echo, isShortened, isRewritten }: Message): Body[] {
  const items = [echo?.reasoning_items].flat().filter(isRecord);
  return isShortened ? [] : items.filter((item) => !(isRewritten && item.signature));
}

/** The server may move a model to this API by itself, so the commonest fields work under their chat names too. */
function translated({ reasoning_effort: effort, max_tokens, max_completion_tokens, ...fields }: Body = {}): Body {
  const most = max_completion_tokens ?? max_tokens;
  return { ...(effort ? { reasoning: { effort } } : {}), ...(most ? { max_output_tokens: most } : {}), ...fields };
}
