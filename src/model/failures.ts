/** One table says what each way of failing means, and what helps. */

import { t } from "../core/l10n";
import type { Remedy } from "../core/log/events";
import type { Failure, Prompt } from "../core/ports/model";
import { certificateAdvice } from "../core/settings/certificates";
import { type Facts, factsOf, type RawFailure } from "./failure-facts";
import { blamedField, type Lesson, lacksRoute, lessonOf } from "./lessons";
import { wireOf } from "./wire";

interface Case extends Facts {
  lesson?: Lesson;
  /** The field of `myagent.requestBody` that the server complains of. */
  userField?: string;
  /** The most tokens that the user lets a reply have, or 0. */
  replyLimit: number;
}

interface Row {
  when(facts: Case): boolean;
  cure: Failure["cure"];
  retries: number;
  remedy: Remedy;
  advice(facts: Case): string;
}

/** A longer wait is the user's decision. */
const LONGEST_WAIT_MS = 120_000;

const OVERFLOW =
  /maximum (context|prompt) length|context length (of|is) only|model token limit|max_new_tokens` must be|context[ _](length|size|window)[^.]{0,40}exceed|exceed[^.]{0,80}(context|maximum number of tokens|max_model_len|maximum model length)|\bn_ctx\b|request too large|(prompt|input) is too long|too many (input )?tokens|longer than the maximum model length|reduce the length|exceeds token limit|token count of \d+ exceeds/i;
const OUT_OF_CREDIT = /quota|credit|billing|insufficient[ _](balance|funds)|per[ -](day|month)|monthly/i;
const NO_TOOLS =
  /not support(ed)? (for )?(tool|function)|(tools?|tool use|function calling)\b[^.]{0,30}(not|n't) (supported|enabled)|support tool use|enable-auto-tool-choice|requires --jinja/i;
const BAD_KEY = /api key not valid|(invalid|incorrect) api[ _]key/i;
const MODERATED = /moderation|guardrail|flagged|content.(filter|policy)/i;
/** The server could not parse what the model wrote. Another reply may well be better. */
const MALFORMED_CALL = /tool_use_failed|failed to call a function|output_parse_failed/i;
/** These come before the request has left. */
const NOT_CONNECTED = /^(connect|getaddrinfo) |certificate|\b(TLS|SSL)\b|EPROTO/;

const stop = (when: Row["when"], remedy: Remedy, advice: Row["advice"]): Row => ({
  when,
  cure: "stop",
  retries: 0,
  remedy,
  advice,
});
const wait = (when: Row["when"], retries: number, advice: Row["advice"]): Row => ({
  when,
  cure: "wait",
  retries,
  remedy: "retry",
  advice,
});

/** The first row that applies decides. */
const TABLE: Row[] = [
  stop(
    (f) => f.kind === "silent",
    "retry",
    () => t("Check the server, or raise myagent.timeout for a slow model."),
  ),
  stop(
    (f) => f.kind === "endless",
    "retry",
    () => t("Check the server's log, and give the model a limit on its output there."),
  ),
  stop(
    (f) =>
      f.kind === "filtered" || ((f.status === 403 || f.codes.includes("content_filter")) && MODERATED.test(f.body)),
    "retry",
    () => t("The provider's content filter ended the reply. Reword the task."),
  ),
  wait(
    (f) => f.kind === "unreachable" && /ECONNRESET|EPIPE|EAI_AGAIN|read ETIMEDOUT|hang up/.test(f.body),
    2,
    () => t("The connection keeps breaking. Check the server and the network."),
  ),
  stop(
    (f) => f.kind === "unreachable" && certificateAdvice(f.body) !== undefined,
    "retry",
    (f) => certificateAdvice(f.body) ?? "",
  ),
  stop(
    (f) => f.kind === "unreachable",
    "setUp",
    () => t("Check that the server is running, and the base URL and proxy settings."),
  ),
  wait(
    (f) => f.kind === "cut" || f.kind === "garbled",
    2,
    () => t("The connection keeps breaking. Check the server and the network."),
  ),
  wait(
    (f) => f.kind === "empty",
    1,
    () => t("Check the server's log: the model may have failed to load, or its window may be too small."),
  ),
  stop(
    (f) => (f.kind === "notAnApi" && !f.lesson) || (f.status > 200 && f.status < 400),
    "setUp",
    () => t("That is not a chat-completions API. Check the base URL; it usually ends in /v1."),
  ),
  stop(
    (f) => f.status === 401 || f.status === 403 || (f.status === 400 && BAD_KEY.test(f.body)),
    "setApiKey",
    () => t("Check the API key, and that it may use this model."),
  ),
  stop(
    (f) => f.status === 402,
    "setUp",
    () => t("The account is out of quota or credit. Add some, or choose another endpoint."),
  ),
  // A smaller prompt cannot help where the reply is to have most of the window.
  stop(
    (f) => f.window !== undefined && f.replyLimit > f.window / 2 && /max_(completion_|output_)?tokens/.test(f.body),
    "openSettings",
    () => t("Check {0} in myagent.requestBody.", "max_tokens"),
  ),
  {
    // In a 429, "too many tokens" is about the minute, not about this request.
    when: (f) =>
      f.codes.includes("context_length_exceeded") ||
      (f.lesson?.cure === "dropImages"
        ? f.window !== undefined
        : f.status === 413 || (f.status === 429 ? /request too large/i : OVERFLOW).test(f.body)),
    cure: "shrink",
    retries: 3,
    remedy: "openSettings",
    advice: () =>
      t("The request is still too long. Start a new chat, or set myagent.contextWindow to the model's real window."),
  },
  stop(
    (f) => (f.waitMs ?? 0) > LONGEST_WAIT_MS,
    "retry",
    () => t("The server asks for a long wait. Try again later."),
  ),
  // Gemini words a per-minute limit like an exhausted quota, but says when to come back.
  stop(
    (f) =>
      f.status === 429 &&
      OUT_OF_CREDIT.test(f.body) &&
      (f.waitMs === undefined || /insufficient_quota|PerDay/.test(f.body)) &&
      !/per min/i.test(f.body),
    "setUp",
    () => t("The account is out of quota or credit. Add some, or choose another endpoint."),
  ),
  wait(
    (f) => f.status === 429,
    4,
    () => t("The rate limit has not lifted. Try again in a while."),
  ),
  wait(
    (f) => MALFORMED_CALL.test(f.body),
    2,
    () => t("The model keeps writing calls that the server cannot read. Try text actions, or another model."),
  ),
  {
    when: (f) => f.lesson !== undefined,
    cure: "omit",
    retries: 5,
    remedy: "retry",
    advice: () => t("The server refuses the request's fields."),
  },
  stop(
    (f) => f.userField !== undefined,
    "openSettings",
    (f) => t("Check {0} in myagent.requestBody.", f.userField ?? ""),
  ),
  stop(
    (f) => NO_TOOLS.test(f.body),
    "useTextActions",
    () => t("This model or server has no tool support. Text actions work without it."),
  ),
  stop(lacksRoute, "setUp", () => t("Check the model's name and the base URL; it usually ends in /v1.")),
  // Without any status, it is a failure in the middle of a reply.
  wait(
    (f) => [0, 408, 409, 425, 498].includes(f.status) || f.status >= 500,
    3,
    () => t("The server is failing. Try again in a while, or check its log."),
  ),
];

const OTHERWISE = stop(
  () => true,
  "retry",
  () => t("The server refused the request. Check the model and the server's log."),
);

/** `prompt` is that of the request that failed. */
export function classify(failure: RawFailure, prompt?: Prompt): Failure {
  const fields = (prompt && wireOf(prompt)?.fields) ?? {};
  const replyLimit = Number(fields.max_tokens ?? fields.max_completion_tokens ?? fields.max_output_tokens) || 0;
  const facts: Case = { ...factsOf(failure), replyLimit };
  if (prompt && (facts.kind === "reported" || facts.kind === "notAnApi")) {
    facts.lesson = lessonOf(facts, prompt);
    facts.userField = blamedField(facts, Object.keys(fields));
  }
  const { cure, retries, remedy, advice } = TABLE.find((row) => row.when(facts)) ?? OTHERWISE;
  return {
    cure,
    ...(cure === "omit" ? facts.lesson : {}),
    retries,
    remedy,
    message: facts.message,
    advice: advice(facts),
    lacksTools: remedy === "useTextActions" || undefined,
    isUnsent: (facts.kind === "unreachable" && NOT_CONNECTED.test(facts.body)) || undefined,
    waitMs: facts.waitMs,
    window: facts.window,
  };
}
