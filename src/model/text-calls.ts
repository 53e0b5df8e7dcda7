/** Recovers calls and reasoning that a server left in the text, at no extra request. */
import type { Call } from "../core/events";
import type { Completion } from "../core/ports";
import { functionName } from "../core/tools/code";
import { isRecord, parseJson } from "../core/util";

interface Found {
  calls: Call[];
  end: number;
}

type Reader = (text: string, at: number) => Found | undefined;

/** Code fences and spans come first, so that what they quote is stepped over. */
const OPENERS =
  /(?<fence>(?<![`~])(`{3,}|~{3,}(?!~))[^\n`]*\n[\s\S]*?(?:^[ \t>]*\2|$(?![\s\S])))|(?<span>`[^`\n]+`)|<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|<\|(?:start|channel)\|>/gm;

export function recoverFromText(completion: Completion, offered: readonly string[]): Completion {
  const { text, reasoning } = splitReasoning(completion.text);
  // gpt-oss leaks channel tokens into the name, too.
  const native = completion.calls.map((call) => ({
    ...call,
    name: call.name.replace(/^functions\.|<\|.*$/g, "").trim(),
  }));
  const recovered = native.length ? { text, calls: native } : callsInText(text, offered);
  return { ...completion, ...recovered, text: recovered.text.trim(), reasoning: completion.reasoning + reasoning };
}

function callsInText(text: string, offered: readonly string[]): { text: string; calls: Call[] } {
  return offered.length ? extractCalls(text, offered) : { text: asCodeAction(text.trim()), calls: [] };
}

/**
 * Asked for code, a model that was trained on tools may still write a tagged call, which would pass for its answer.
 * A reply that is nothing else becomes the block that it stands for, so the history also shows the right form.
 */
function asCodeAction(text: string): string {
  const found = READERS.map((read) => read(text, 0)).find((each) => each?.end === text.length);
  if (!found?.calls.length || found.calls.some(({ name }) => !name)) return text;
  const lines = found.calls.map(({ name, arguments: json }) => {
    const args = parseJson(json);
    const takesText = ["final_answer", "print"].includes(name) && isRecord(args);
    return `${functionName(name)}(${takesText ? JSON.stringify(Object.values(args)[0] ?? "") : json})`;
  });
  // Only the last expression is observed by itself.
  const script = lines.map((line, index) => (index < lines.length - 1 ? `print(${line})` : line)).join("\n");
  return `\`\`\`js\n${script}\n\`\`\``;
}

/** Some templates open `<think>` in the prompt, so only the closing tag arrives. */
function splitReasoning(text: string): { text: string; reasoning: string } {
  const match =
    /^\s*<think>([\s\S]*?)(?:<\/think>|$)/.exec(text) ??
    /^((?:(?!<think>|```)[\s\S])*?)^<\/think>$/m.exec(text.includes("</think>") ? text : "") ??
    /^\s*<\|channel\|>analysis<\|message\|>([\s\S]*?)<\|end\|>/.exec(text);
  const [whole = "", reasoning = ""] = match?.index === 0 ? match : [];
  const rest = text
    .slice(whole.length)
    .replace(/^\s*(<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|return\|>\s*$/g, "");
  return { text: rest, reasoning: reasoning.trim() };
}

function extractCalls(text: string, offered: readonly string[]): { text: string; calls: Call[] } {
  const isOffered = (found: Found | undefined): found is Found =>
    found !== undefined && found.calls.length > 0 && found.calls.every((call) => offered.includes(call.name));
  const bare = readJson(text, 0);
  if (isOffered(bare) && !text.slice(bare.end).trim()) return { text: "", calls: bare.calls };

  const openers = new RegExp(OPENERS);
  const calls: Call[] = [];
  let [kept, from] = ["", 0];
  for (let match = openers.exec(text); match; match = openers.exec(text)) {
    if (match.groups?.fence || match.groups?.span) continue;
    const at = match.index;
    const found = READERS.map((read) => read(text, at)).find(isOffered);
    if (!found) continue;
    calls.push(...found.calls);
    kept += text.slice(from, at);
    from = openers.lastIndex = found.end;
  }
  return { text: kept + text.slice(from), calls };
}

function matchAt(pattern: RegExp, text: string, at: number): { groups: string[]; end: number } | undefined {
  const sticky = new RegExp(pattern, "y");
  sticky.lastIndex = at;
  const match = sticky.exec(text);
  return match ? { groups: match.slice(1), end: sticky.lastIndex } : undefined;
}

/** The JSON object or array that starts at `at`. Its strings may hold any tag, so its end is found by nesting. */
function jsonAt(text: string, at: number): { value: unknown; end: number } | undefined {
  const start = matchAt(/\s*(?=[[{])/, text, at)?.end;
  let [depth, inString] = [0, false];
  for (let index = start ?? text.length; index < text.length; index++) {
    const character = text.charAt(index);
    if (inString && character === "\\") index++;
    else if (character === '"') inString = !inString;
    else if (!inString && "[{".includes(character)) depth++;
    else if (!inString && "]}".includes(character) && --depth === 0) {
      const value = parseJson(text.slice(start, index + 1));
      return value === undefined ? undefined : { value, end: index + 1 };
    }
  }
  return undefined;
}

function callOf(name: unknown, args: unknown): Call {
  return {
    id: "",
    name: typeof name === "string" ? name : "",
    arguments: typeof args === "string" ? args : JSON.stringify(args ?? {}),
  };
}

function readJson(text: string, at: number): Found | undefined {
  const json = jsonAt(text, at);
  if (!json) return undefined;
  const calls = [json.value].flat().map((item) => {
    const call = isRecord(item) ? (isRecord(item.function) ? item.function : item) : {};
    return callOf(call.name, call.arguments ?? call.parameters);
  });
  return { calls, end: json.end };
}

/** Hermes, Qwen, SmolLM, Mistral and Llama: a tag, then `{"name", "arguments"}` or a list of them. */
const readTaggedJson: Reader = (text, at) => {
  const opening = matchAt(/<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>/, text, at);
  const found = opening && readJson(text, opening.end);
  return found && { ...found, end: matchAt(/\s*<\/tool_call>/, text, found.end)?.end ?? found.end };
};

/** A whole block whose JSON is broken is still a call: it gets an error, instead of passing for the answer. */
const readBrokenJson: Reader = (text, at) => {
  const block = matchAt(/<tool_call>\s*(\[?\s*\{\s*"name":\s*"([\w-]+)"[\s\S]*?)<\/tool_call>/, text, at);
  return block && { calls: [callOf(block.groups[1], `${block.groups[0]}</tool_call>`)], end: block.end };
};

/** Qwen's XML, and Llama's `<function=name>{…}</function>`. Values stay text until the tool's schema types them. */
const readXml: Reader = (text, at) => {
  const opening = matchAt(/(?:<tool_call>\s*)?<function=([\w-]+)>/, text, at);
  if (!opening) return undefined;
  const parameter = /\s*<parameter=([\w-]+)>\n?([\s\S]*?)\n?<\/parameter>/;
  const json = jsonAt(text, opening.end);
  const args: Record<string, string> = {};
  let end = json?.end ?? opening.end;
  for (let next = matchAt(parameter, text, end); next; next = matchAt(parameter, text, end)) {
    args[next.groups[0] ?? ""] = next.groups[1] ?? "";
    end = next.end;
  }
  const closing = matchAt(/\s*<\/function>(?:\s*<\/tool_call>)?/, text, end);
  return closing && { calls: [callOf(opening.groups[0], json?.value ?? args)], end: closing.end };
};

/** gpt-oss's harmony tokens, and Mistral's `[TOOL_CALLS]name[ARGS]{…}`. */
const readNamedJson: Reader = (text, at) => {
  const harmony = /(?:<\|start\|>assistant)?(?:<\|channel\|>\w+)? ?to=functions\.([\w-]+)[^{]{0,80}?<\|message\|>/;
  const opening = matchAt(harmony, text, at) ?? matchAt(/\[TOOL_CALLS\]([\w-]+)(?:\[ARGS\])?/, text, at);
  const json = opening && jsonAt(text, opening.end);
  return (
    json && {
      calls: [callOf(opening.groups[0], json.value)],
      end: matchAt(/\s*<\|call\|>/, text, json.end)?.end ?? json.end,
    }
  );
};

const READERS = [readTaggedJson, readXml, readNamedJson, readBrokenJson];
