import { t } from "../l10n";
import type { ChatEvent, ResultEvent } from "../log/events";
import { lastOfType, ofType } from "../log/queries";
import type { Prompt } from "../ports/model";
import { promptOf } from "./request";

/** In the order in which to debug a stuck agent. */
export type Aspect = "returned" | "observation" | "request" | "cuts";

interface Sources {
  /** Reads an output that was cut. */
  saved(id: string): string | undefined;
  /** The body that was sent for a prompt. */
  encode(prompt: Prompt): unknown;
}

/** One aspect of the result or the turn at `index`. */
export function inspect(
  events: readonly ChatEvent[],
  index: number,
  aspect: Aspect,
  { saved, encode }: Sources,
): string {
  const next = events.findIndex((event, at) => at >= index && event.type === "request" && !event.summaryPrompt);
  const request = events[index]?.type === "request" ? events[index] : events[next];
  const before = request ? events.slice(0, events.indexOf(request)) : events;
  const event = events[index];
  const results = event?.type === "result" ? [event] : ofType(before.slice(index), "result");
  const each = (text: (result: ResultEvent) => string): string =>
    results
      .map((result) => (results.length > 1 ? `=== ${result.name} ===\n${text(result)}` : text(result)))
      .join("\n\n") || t("This turn made no calls.");
  const compaction = lastOfType(before, "compaction");

  switch (aspect) {
    case "returned":
      return each(({ savedAs, text }) =>
        savedAs ? (saved(savedAs) ?? t("The whole output is no longer stored.")) : text,
      );
    case "observation":
      return each(({ callId, text }) => compaction?.recut[callId] ?? text);
    case "request":
      return request?.type === "request"
        ? JSON.stringify(encode(promptOf(before, request)), null, 2)
        : t("No request has followed this yet.");
    case "cuts":
      return [each(cutsIn), ...compactionsIn(before)].join("\n\n");
  }
}

function cutsIn({ text }: ResultEvent): string {
  const markers = text.match(/^\[.*(omitted|Continue with offset|more matches|further matches|listing stopped).*\]$/gm);
  return markers?.join("\n") ?? t("Nothing was cut from this result.");
}

function compactionsIn(events: readonly ChatEvent[]): string[] {
  const compaction = lastOfType(events, "compaction");
  if (!compaction) return [t("Nothing had been compacted.")];
  const { tokens, dropBefore, shortenBefore, recut, recap } = compaction;
  const turns = (from: number, to: number): number => ofType(events.slice(from, to), "reply").length;
  return [
    t("The latest compaction went from about {0} to {1} tokens.", tokens.before, tokens.after),
    t(
      "Turns dropped: {0}. Turns shortened: {1}. Newest results cut again: {2}.",
      turns(0, dropBefore),
      turns(dropBefore, shortenBefore),
      Object.keys(recut).length,
    ),
    recap,
  ];
}
