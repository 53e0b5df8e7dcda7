// Prints a chat's events in a terminal.
import { stripVTControlCharacters } from "node:util";

const RESULT_LINES = 12;

/** Returns a listener for the extension's `onEvent`. */
export function transcriptPrinter() {
  const start = Date.now();
  let turn = 0;
  const printers = {
    briefing: ({ attachments }) => print("  + ", `Attached: ${attachments.map(({ label }) => label).join(", ")}`),
    call: ({ call }) => printCall(call),
    reply({ text, calls, inText, usage }) {
      const seconds = Math.round((Date.now() - start) / 1000);
      const tokens = usage ? `, ${usage.prompt} tokens in, ${usage.completion} out` : "";
      console.log(`\nTurn ${++turn} (at ${seconds} s${tokens})`);
      if (text.trim()) print("  ", text);
      if (!inText) calls.forEach(printCall);
    },
    result({ name, outcome, text }) {
      const lines = text.trimEnd().split("\n");
      const hidden = lines.length - RESULT_LINES;
      print("  < ", `${name}: ${outcome}`);
      print("    | ", lines.slice(0, RESULT_LINES).join("\n"));
      if (hidden > 0) print("    ", `(${hidden} more lines)`);
    },
    notice: ({ text }) => print("  ! ", text),
  };
  return (event) => printers[event.type]?.(event);
}

export function printResult({ status, answer, turns, requests, report }) {
  console.log(`\nResult: ${status} (turns: ${turns}, requests: ${requests}, ${report.task})`);
  print("  ", answer);
  const lists = { Edited: report.edited, "Also changed": report.sideEffects, Blocked: report.blocked };
  for (const [title, items] of Object.entries(lists)) if (items.length) print("", `${title}: ${items.join(", ")}`);
}

function printCall(call) {
  print("  > ", `${call.name} ${call.arguments}`);
}

function print(prefix, text) {
  console.log(stripVTControlCharacters(text).trimEnd().replace(/^/gm, prefix));
}
