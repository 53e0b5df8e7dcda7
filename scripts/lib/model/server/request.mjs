// Checks the body of a chat request, and puts it in the form that templates expect.

/** An error that is told to the client, in llama.cpp's form. */
export class ApiError extends Error {
  constructor(message, { code = 400, type = "invalid_request_error", ...details } = {}) {
    super(message);
    this.body = { code, message, type, ...details };
  }
}

const ROLES = ["system", "developer", "user", "assistant", "tool"];

export function parseRequest(text) {
  const body = parseJson(text);
  check(isObject(body), "The body must be a JSON object.");
  check(Array.isArray(body.messages) && body.messages.length > 0, '"messages" must be a list that is not empty.');
  const tools = body.tools ?? [];
  check(Array.isArray(tools) && tools.every(isNamedFunction), '"tools" must be a list of functions with names.');
  const stop = [body.stop ?? []].flat();
  check(
    stop.every((each) => typeof each === "string" && each),
    '"stop" must be a text or a list of texts, none of them empty.',
  );

  const number = (name, isValid, wanted) => {
    const value = body[name] ?? undefined;
    check(value === undefined || (typeof value === "number" && isValid(value)), `"${name}" must be ${wanted}.`);
    return value;
  };
  const count = (name) => number(name, (value) => Number.isInteger(value) && value > 0, "a whole number above 0");
  const sampling = {
    temperature: number("temperature", (value) => value >= 0, "a number, 0 or more"),
    topP: number("top_p", (value) => value >= 0 && value <= 1, "a number from 0 to 1"),
  };
  const messages = body.messages.map(parseMessage);
  // As in llama.cpp, a last message of the model's own is the start of the reply.
  const isBegun = messages.length > 1 && messages.at(-1).role === "assistant" && !messages.at(-1).tool_calls;
  const opening = isBegun ? messages.pop().content : undefined;
  return {
    chat: { messages, opening, tools: tools.length > 0 ? tools : undefined },
    mayCall: tools.length > 0 && body.tool_choice !== "none",
    sampling: Object.fromEntries(Object.entries(sampling).filter(([, value]) => value !== undefined)),
    maxTokens: count("max_completion_tokens") ?? count("max_tokens"),
    stop,
    stream: body.stream === true,
  };
}

function parseMessage(message) {
  check(ROLES.includes(message?.role), `A message's "role" must be one of ${ROLES.join(", ")}.`);
  const calls = message.tool_calls ?? [];
  check(Array.isArray(calls) && calls.every(isNamedFunction), '"tool_calls" must be a list of functions with names.');
  return {
    ...message,
    role: message.role === "developer" ? "system" : message.role,
    content: textOf(message.content ?? ""),
    tool_calls: calls.length > 0 ? calls.map(withParsedArguments) : undefined,
  };
}

function textOf(content) {
  if (typeof content === "string") return content;
  check(Array.isArray(content), 'A message\'s "content" must be a text or a list of parts.');
  check(
    content.every((part) => typeof part?.text === "string"),
    "This server takes only text: image input is not supported.",
  );
  return content.map((part) => part.text).join("\n");
}

/** The API sends arguments as JSON text, and templates take an object. */
function withParsedArguments(call) {
  const given = call.function.arguments ?? {};
  return { ...call, function: { ...call.function, arguments: parseJson(given) ?? given } };
}

function check(isFine, message) {
  if (!isFine) throw new ApiError(message);
}

const isNamedFunction = (value) => typeof value?.function?.name === "string";

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined if it is not JSON. */
export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
