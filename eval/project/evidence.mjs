// Where a fault's line turns up: in what the model saw, in what it said, and in the file that it left.
import { planted } from "./candidates.mjs";

const MAX_LINES = 4;

/** Without blank lines and spacing, which a model may change. */
function linesOf(text) {
  return text
    .split("\n")
    .map((line) => line.replace(/\s+/g, ""))
    .filter(Boolean);
}

/** A line may come after its number or a diff's sign. */
function timesIn(text, wanted) {
  const lines = linesOf(text);
  return lines.filter((_, start) => wanted.every((line, index) => lines[start + index]?.endsWith(line))).length;
}

/** Line `line` of `text`, after as many of the lines above as tell it from the rest: `return false` is everywhere. */
function passageAt(line, text, others) {
  const above = linesOf(text.split("\n").slice(0, line).join("\n"));
  const everything = [text, ...others].join("\n");
  let length = 1;
  while (length < MAX_LINES && timesIn(everything, above.slice(-length)) > 1) length++;
  return above.slice(-length);
}

/** A reply in JSON, or a tool's call, has its code in strings. */
function withStrings(text) {
  const strings = (text.match(/"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"/g) ?? []).map((quoted) =>
    JSON.parse(quoted.replace(/\p{Cc}/gu, " ")),
  );
  return [text, ...strings].join("\n");
}

function textOf({ content }) {
  return Array.isArray(content) ? content.map(({ text }) => text ?? "").join("\n") : (content ?? "");
}

/** `after` is the faulty file as the agent left it. */
export function evidenceOf(fault, sources, exchanges, after) {
  const { [fault.path]: clean, ...rest } = sources;
  const original = passageAt(fault.line, clean, Object.values(rest));
  const faulty = passageAt(fault.line, planted(clean, fault), Object.values(rest));
  const shown = exchanges.map(({ request }) =>
    request.messages.some((message) => message.role !== "assistant" && timesIn(textOf(message), faulty) > 0),
  );
  const replies = exchanges.map(({ request, reply }) => {
    const last = request.messages.at(-1);
    return last.role === "assistant" ? `${textOf(last)}${reply}\n${reply}` : reply;
  });
  const isAsOften = (line) => timesIn(after, linesOf(line)) === timesIn(clean, linesOf(line));
  return {
    restored: isAsOften(fault.original) && isAsOften(fault.faulty),
    shownFirst: shown[0] ?? false,
    shownEver: shown.includes(true),
    originalInReply: replies.some((reply) => timesIn(withStrings(reply), original) > 0),
  };
}
