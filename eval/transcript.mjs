// What the model saw and said, as text.
import { isDeepStrictEqual } from "node:util";

/** Each request is given from where it departs from the one before, since a retry may carry other files. */
export function transcriptOf(exchanges, { status, answer, reason }) {
  const turns = exchanges.flatMap(({ request, reply }, index) => [
    ...requestLines(request, index + 1, exchanges[index - 1]),
    `=== reply ${index + 1}\n${reply}`,
  ]);
  return [...turns, `=== ${status}\n${answer}`, `=== check\n${reason ?? "passed"}\n`].join("\n");
}

function requestLines({ messages, tools, model, stream, stream_options, ...settings }, number, earlier) {
  const known = earlier?.request.messages ?? [];
  let same = 0;
  while (same < known.length && isDeepStrictEqual(messages[same], known[same])) same++;
  // The last reply is printed just above. An assistant's message that ends a request is a reply begun for the model.
  const repeatsReply = earlier && same === known.length && same < messages.length - 1;
  const added = messages.slice(repeatsReply && messages[same].role === "assistant" ? same + 1 : same);
  return [
    `=== request ${number} ${JSON.stringify(settings)}`,
    ...(same ? [`(${same} of the ${known.length} messages of request ${number - 1})`] : []),
    ...added.map(
      ({ role, content }) => `--- ${role}\n${typeof content === "string" ? content : JSON.stringify(content)}`,
    ),
  ];
}
