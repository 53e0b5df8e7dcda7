/** A prompt as a request for chat completions. */
import { partsOf } from "../core/context/messages";
import type { Message, Part, Prompt } from "../core/ports/model";
import { isRecord } from "../core/util";
import { type Body, effortOf, REFUSABLE, toolsOf, unlessRefused, wireOf, withUserFields } from "./wire";

export const ECHO_FIELDS = ["reasoning_content", "reasoning", "reasoning_details"];

export function chatRequest(prompt: Prompt): Body {
  const { model, messages, omit, temperature, opening, wantsOneCall } = prompt;
  const wire = wireOf(prompt);
  const effort = effortOf(prompt);
  const tools = toolsOf(prompt).map((tool) => ({ type: "function", function: tool }));
  // Claude is cached only up to a mark. The first outlives a compaction, and the last serves the next turn.
  const marksCache = /claude/i.test(model) && tools.length + messages.length > 1 && !omit.includes("cache_control");
  const isMarked = (index: number): boolean => Boolean(marksCache) && (index === 0 || index === messages.length - 1);
  const body = {
    model,
    messages: [
      ...messages.map((message, index) => messageOf(message, prompt, isMarked(index))),
      ...(opening ? [{ role: "assistant", content: opening }] : []),
    ],
    ...(tools.length ? { tools } : {}),
    ...unlessRefused(prompt, { parallel_tool_calls: tools.length && wantsOneCall ? false : undefined, temperature }),
    ...(effort ? { reasoning_effort: effort } : {}),
    stream: true,
    ...unlessRefused(prompt, { stream_options: { include_usage: true }, return_progress: wire?.asksProgress }),
  };
  // This is what is left for a model that takes tools here only without reasoning, when Responses is closed to it.
  const noReasoning = omit.includes(REFUSABLE.responsesApi) ? { reasoning_effort: "none" } : {};
  return withUserFields(body, { ...wire?.fields, ...noReasoning });
}

function messageOf(message: Message, prompt: Prompt, isMarked: boolean): Body {
  const { role, callId, calls } = message;
  const content = contentOf(message, isMarked);
  if (role === "tool") return { role, tool_call_id: callId, content };
  if (role !== "assistant") return { role, content };
  const toolCalls = calls?.map((call) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: call.arguments },
    ...unlessRefused(prompt, { extra_content: call.extra }),
  }));
  return {
    role,
    content,
    ...(toolCalls ? { tool_calls: toolCalls } : {}),
    ...(prompt.omit.includes(REFUSABLE.absentReasoning) ? { reasoning_content: "" } : {}),
    ...unlessRefused(prompt, echoOf(message, prompt)),
  };
}

function contentOf({ content }: Message, isMarked: boolean): unknown {
  if (typeof content === "string" && !(isMarked && content)) return content;
  const parts = partsOf(content).map(partOf);
  return isMarked ? parts.with(-1, { ...parts.at(-1), cache_control: { type: "ephemeral" } }) : parts;
}

function partOf(part: Part): Body {
  return part.type === "text" ? part : { type: "image_url", image_url: { url: part.url } };
}

function echoOf({ echo = {}, isShortened, isRewritten }: Message, prompt: Prompt): Body {
  if (isRewritten && wireOf(prompt) && [echo.reasoning_details].flat().some(isBoundToHistory)) return {};
  const fields = Object.entries(echo).filter(([name]) => ECHO_FIELDS.includes(name));
  return Object.fromEntries(fields.map(([name, value]) => [name, isShortened ? stubOf(value) : value]));
}

/** Anthropic's signature covers all that came before it, and is refused once that has changed. Gemini's is not. */
function isBoundToHistory(detail: unknown): boolean {
  if (!isRecord(detail)) return false;
  return typeof detail.format === "string" ? detail.format.startsWith("anthropic") : Boolean(detail.signature);
}

/** DeepSeek refuses a call that has lost its reasoning field, and Gemini one that has lost its signature. */
function stubOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((detail) => detail?.type === "reasoning.encrypted");
  return value && "[Removed to save room.]";
}
