/** Which change to a request an error asks for. It is only a guess until the changed request goes through. */
import { imagesIn } from "../core/context/messages";
import { t } from "../core/l10n";
import { REFUSED } from "../core/log/events";
import type { Failure, Prompt } from "../core/ports/model";
import { escapeRegExp } from "../core/util";
import { ECHO_FIELDS } from "./chat-request";
import { encode } from "./encode";
import type { Facts } from "./failure-facts";
import { apiOf, effortOf, isExternal, REFUSABLE, wireOf } from "./wire";

export type Lesson = Pick<Failure, "cure" | "parameter" | "lesson">;

const OPTIONAL_FIELDS = [
  ...ECHO_FIELDS,
  "extra_content",
  "stream_options",
  "return_progress",
  "parallel_tool_calls",
  "temperature",
  "cache_control",
  "include",
  "store",
  "phase",
];
/** These are ordinary words too, so they count only in quotes or as the blamed field. */
const PLAIN_WORDS = ["include", "store", "phase"];
const WANTS_RESPONSES = /\/responses\b|\bresponses api\b/i;
const WANTED_BACK = /missing[^.]{0,30}(reasoning|signature)|must be passed back|reasoning_content is missing/i;
const BAD_SIGNATURE =
  /invalid[^.]{0,30}signature|signature[^.]{0,30}(invalid|not valid)|encrypted.content[^.]{0,60}(verif|decrypt)|invalid_encrypted_content|thinking[^.]{0,60}cannot be modified|of type .{1,2}reasoning/i;
const ABOUT_EFFORT = /reasoning.?effort|\breasoning\b(?!.? item)|support thinking|\bthink value/i;
const ABOUT_IMAGES = /(?<![a-z])(images?|vision|multi-?modal|mmproj)(?![a-z])/i;
const NO_VISION =
  /(not|n't) (support|accept)|no endpoints|(not |un)supported|only supported|not an? (multi-?modal|vision)|mmproj|unknown variant/i;
const WANTS_PLAIN_TEXT = /content\b.{0,20}must be a string/;
const ABOUT_ONE_IMAGE =
  /format|mime|media.type|size|dimension|pixel|animated|large|decod|unsupported image\b(?! input)|at most/i;
const REFUSES =
  /unsupported|not supported|unknown|unrecogni[sz]ed|not permitted|not allowed|schema conversion failed|failed to (load|decode|process) image/i;

/** LM Studio answers a route that it does not have with a 200. */
export function lacksRoute({ kind, status, body }: Facts): boolean {
  return kind === "notAnApi" || [404, 405, 501].includes(status) || /unexpected endpoint/i.test(body);
}

export function lessonOf(given: Facts, prompt: Prompt): Lesson | undefined {
  // A model's name may hold any word, such as "vision".
  const unnamed = (text: string): string => (prompt.model.length > 5 ? text.replaceAll(prompt.model, "") : text);
  const facts = { ...given, body: unnamed(given.body), message: unnamed(given.message) };
  // After a passing failure any change would seem to help, so such a server must say plainly that it refuses.
  const mayPass = (facts.status === 0 || facts.status >= 500) && !lacksRoute(facts);
  if (mayPass && !REFUSES.test(facts.body)) return undefined;
  const lessons = [aboutOpening, aboutApi, aboutEffort, aboutImages, aboutReasoning, aboutSchemas, aboutFields].map(
    (read) => read(facts, prompt),
  );
  return lessons.find((each) => each && !prompt.omit.includes(each.parameter ?? ""));
}

/** The first of `fields` that the error blames. */
export function blamedField({ status, param, body }: Facts, fields: string[]): string | undefined {
  if (status !== 400 && status !== 422 && !REFUSES.test(body)) return undefined;
  const isNamed = (field: string): boolean =>
    new RegExp(PLAIN_WORDS.includes(field) ? `['"\`]${field}\\b|: ${field}\\b` : `\\b${escapeRegExp(field)}\\b`).test(
      body,
    );
  return (
    fields.find((field) => param.split(/\W/).includes(field)) ??
    fields.find((field) => isNamed(field) || (field === "stream_options" && body.includes("include_usage")))
  );
}

const omit = (parameter: string, lesson?: string): Lesson => ({ cure: "omit", parameter, lesson });

/** llama.cpp refuses a begun reply while the model's thinking is on. The request before it, which had none, went through. */
function aboutOpening({ status }: Facts, { opening }: Prompt): Lesson | undefined {
  return opening && (status === 400 || status === 422) ? omit(REFUSED.opening) : undefined;
}

function aboutApi(facts: Facts, prompt: Prompt): Lesson | undefined {
  const [chosen, used] = [wireOf(prompt)?.api, apiOf(prompt)];
  const withoutReasoning = omit(
    REFUSABLE.responsesApi,
    t("This model takes tools only without reasoning here, so its reasoning is turned off."),
  );
  if (used === "responses") return chosen === "auto" && lacksRoute(facts) ? withoutReasoning : undefined;
  if (used !== "chat" || !WANTS_RESPONSES.test(facts.body)) return undefined;
  if (chosen === "auto") return omit(REFUSABLE.chatApi, t("The server asks for its Responses API with this model."));
  return facts.body.includes("reasoning_effort") ? withoutReasoning : undefined;
}

/** Ollama turns the field into its own `think`, and complains of that. */
function aboutEffort({ status, param, body }: Facts, prompt: Prompt): Lesson | undefined {
  const effort = effortOf(prompt);
  const isRefusal = status === 400 || status === 422 || REFUSES.test(body);
  if (!effort || !isRefusal || !ABOUT_EFFORT.test(`${param} ${body}`)) return undefined;
  const text = t("This model refuses the reasoning effort “{0}”, so none is sent.", effort);
  return omit(REFUSABLE.effort(effort), text);
}

function aboutImages({ status, body, message }: Facts, { messages }: Prompt): Lesson | undefined {
  if (!messages.some(imagesIn)) return undefined;
  const isAboutImages = ABOUT_IMAGES.test(body) && status <= 500;
  if (WANTS_PLAIN_TEXT.test(message) || (isAboutImages && NO_VISION.test(message) && !ABOUT_ONE_IMAGE.test(message)))
    return omit(REFUSED.images, t("This model cannot see images, so they are left out from now on."));
  return isAboutImages || status === 413 ? { cure: "dropImages" } : undefined;
}

function aboutReasoning({ body }: Facts, { messages }: Prompt): Lesson | undefined {
  if (WANTED_BACK.test(body)) return body.includes("reasoning_content") ? omit(REFUSABLE.absentReasoning) : undefined;
  const hasEcho = messages.some(({ echo, calls }) => echo || calls?.some(({ extra }) => extra));
  return hasEcho && BAD_SIGNATURE.test(body) ? { cure: "dropReasoning" } : undefined;
}

/** Servers name the tool, or give its position, or neither. */
function aboutSchemas({ body }: Facts, { tools, omit: refused }: Prompt): Lesson | undefined {
  const external = tools.map(({ name }) => name).filter(isExternal);
  if (!external.length || !/schema|grammar|function_declarations|invalid_function_parameters/i.test(body))
    return undefined;
  const position = (/function_declarations\[(\d+)/.exec(body) ?? /tools[.[](\d+)/.exec(body))?.[1];
  const words = body.split(/[^\w-]+/);
  const blamed =
    external.find((each) => words.includes(each)) ?? external.find((each) => each === tools[Number(position)]?.name);
  // Each costs a request, and one server's tools often share a fault.
  const name = external.filter((each) => refused.includes(REFUSABLE.schemaOf(each))).length < 2 ? blamed : undefined;
  const text = t("The server refuses the schema of {0}, so the model gets it as text.", name ?? t("an MCP tool"));
  return omit(name ? REFUSABLE.schemaOf(name) : REFUSABLE.externalSchemas, text);
}

function aboutFields(facts: Facts, prompt: Prompt): Lesson | undefined {
  const sent = JSON.stringify(encode({ ...prompt, tools: prompt.tools.map((tool) => ({ ...tool, parameters: {} })) }));
  const users = wireOf(prompt)?.fields ?? {};
  const ours = OPTIONAL_FIELDS.filter((field) => sent.includes(`"${field}":`) && !(field in users));
  const field = WANTED_BACK.test(facts.body) ? undefined : blamedField(facts, ours);
  return field ? omit(field, t("The server refuses {0}, so it is left out from now on.", field)) : undefined;
}
