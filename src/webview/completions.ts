import { useEffect, useState } from "preact/hooks";
import type { Completion } from "../core/views/protocol";
import { host, useHostMessage } from "./host";

export interface Suggestion extends Completion {
  /** The text before the caret once it is chosen. */
  completed: string;
}

/** What may follow the @ or / that the caret is in. */
export function useSuggestions(beforeCaret: string): Suggestion[] {
  const [answer, setAnswer] = useState<{ query: string; items: Completion[] }>();
  const match = /(?<![\w@.])@("[^"\n]*|[^\s"]*)$|^\/[\w-]*$/.exec(beforeCaret);
  const query = match?.[0].replace('"', "");
  useHostMessage((message) => message.type === "completions" && setAnswer(message));
  useEffect(() => {
    if (query) host.postMessage({ type: "complete", query });
  }, [query]);
  if (!match || !query || !answer || answer.query[0] !== query[0]) return [];
  // Until the answer comes, the last one is narrowed, so that the list does not blink at each key.
  const suggestions = answer.items
    .filter(({ value }) => value.toLowerCase().includes(query.slice(1).toLowerCase()))
    .map((item) => {
      const written = /\s/.test(item.value) ? `"${item.value}"` : item.value;
      return { ...item, completed: `${beforeCaret.slice(0, match.index + 1)}${written} ` };
    });
  // Enter sends a name that is typed in full. A folder goes on to offer what it holds.
  const isComplete = suggestions.some(({ completed }) => completed.trimEnd() === beforeCaret);
  return isComplete && !query.endsWith("/") ? [] : suggestions;
}
