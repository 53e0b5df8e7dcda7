/** One table says what each way of failing means, and what helps. */
import type { Remedy } from "../core/events";
import { t } from "../core/l10n";
import type { Failure } from "../core/ports";
import { isRecord, oneLine, parseJson } from "../core/util";

export interface RawFailure {
  /** `reported`: the server said what is wrong, in an error response or inside a 200. */
  kind: "reported" | "unreachable" | "cut" | "silent" | "empty" | "garbled" | "endless" | "notAnApi" | "filtered";
  body: string;
  status?: number;
  headers?: Headers;
}

interface Facts extends RawFailure {
  status: number;
  /** The optional field of our request that the body complains of. */
  parameter?: string;
  waitMs?: number;
}

interface Row {
  when(facts: Facts): boolean;
  cure: Failure["cure"];
  retries: number;
  remedy: Remedy;
  advice(): string;
}

/** A longer wait is the user's decision. */
const LONGEST_WAIT_MS = 120_000;

const OVERFLOW =
  /maximum (context|prompt) length|context length (of|is) only|model token limit|max_new_tokens` must be|context[ _](length|size|window)[^.]{0,40}exceed|exceed[^.]{0,80}(context|maximum number of tokens|max_model_len|maximum model length)|\bn_ctx\b|request too large|(prompt|input) is too long|too many (input )?tokens|longer than the maximum model length|reduce the length/i;
const OUT_OF_CREDIT = /quota|credit|billing|insufficient[ _](balance|funds)|per[ -](day|month)|monthly/i;
const NO_TOOLS =
  /not support(ed)? (for )?(tool|function)|(tools?|tool use|function calling)\b[^.]{0,30}(not|n't) (supported|enabled)|support tool use|enable-auto-tool-choice|requires --jinja/i;
const BAD_KEY = /api key not valid|(invalid|incorrect) api[ _]key/i;
const WANTED_BACK = /missing[^.]{0,30}(reasoning|signature)|must be passed back/i;
const NO_IMAGES = /image|vision|multimodal|mmproj/i;
const WINDOW_SIZES = [
  /"n_ctx\\?": ?(\d+)/,
  /(?:maximum (?:context|prompt) length is|context length (?:of|is) only|model token limit:|max_new_tokens` must be <=|maximum model length (?:is|of)|n_ctx[:=]? ?|maximum number of tokens allowed \(|context size \()\s*(\d+)/i,
  /> (\d+) maximum|(\d+) maximum context length|\blimit:? (\d+),? requested/i,
];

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
    (f) => f.kind === "filtered",
    "retry",
    () => t("The provider's content filter ended the reply. Reword the task."),
  ),
  wait(
    (f) => f.kind === "unreachable" && /ECONNRESET|EPIPE|EAI_AGAIN|hang up/.test(f.body),
    2,
    () => t("The connection keeps breaking. Check the server and the network."),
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
    (f) => f.kind === "notAnApi" || (f.status > 200 && f.status < 400),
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
  {
    // In a 429, "too many tokens" is about the minute, not about this request.
    when: (f) => f.status === 413 || (f.status === 429 ? /request too large/i : OVERFLOW).test(f.body),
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
  stop(
    (f) => NO_TOOLS.test(f.body),
    "useTextActions",
    () => t("This model or server has no tool support. Text actions work without it."),
  ),
  {
    when: (f) => f.parameter !== undefined && !WANTED_BACK.test(f.body),
    cure: "omit",
    retries: 5,
    remedy: "retry",
    advice: () => t("The server refuses the request's fields."),
  },
  wait(
    (f) => f.status === 408 || (f.status >= 500 && f.status !== 501),
    3,
    () => t("The server is failing. Try again in a while, or check its log."),
  ),
  stop(
    (f) => f.status === 404 || f.status === 405,
    "setUp",
    () => t("Check the model's name and the base URL; it usually ends in /v1."),
  ),
];

const OTHERWISE = stop(
  () => true,
  "retry",
  () => t("The server refused the request. Check the model and the server's log."),
);

/** `optional` names the fields of the request that it could do without. */
export function classify(failure: RawFailure, optional: readonly string[] = []): Failure {
  const json = parseJson(failure.body);
  const names = (field: string): boolean =>
    (field === "image_url" ? NO_IMAGES : new RegExp(`\\b${field}\\b`)).test(failure.body);
  const parameter =
    optional.find(names) ??
    (/include_usage/.test(failure.body) ? optional.find((field) => field === "stream_options") : undefined);
  const facts: Facts = { ...failure, status: failure.status ?? statusIn(json), parameter, waitMs: waitOf(failure) };
  const { cure, retries, remedy, advice } = TABLE.find((row) => row.when(facts)) ?? OTHERWISE;
  const size = WINDOW_SIZES.map((pattern) => pattern.exec(failure.body)?.slice(1).find(Boolean)).find(Boolean);
  return {
    cure,
    retries,
    remedy,
    message: describe(failure, json),
    advice: advice(),
    lacksTools: remedy === "useTextActions" || undefined,
    waitMs: facts.waitMs,
    window: Number(size) || undefined,
    parameter: cure === "omit" ? parameter : undefined,
  };
}

/** An error inside a 200 may carry the status that it would have had. */
function statusIn(json: unknown): number {
  if (!isRecord(json)) return 0;
  if (/overloaded|server_error/.test(String(json.type))) return 503;
  return Number(json.code) || statusIn(json.error);
}

function waitOf({ headers, body }: RawFailure): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const [, hours = 0, minutes = 0, amount, unit] =
    /(?:"retryDelay":\s*"|(?:try again|retry) in )(?:(\d+)h)?(?:(\d+)m(?!s))?([\d.]+) ?(ms|s)/i.exec(body) ?? [];
  const waits = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    (Number(hours) * 60 + Number(minutes)) * 60_000 + Number(amount) * (unit === "ms" ? 1 : 1000),
  ];
  const ms = waits.find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(0, ms);
}

function describe({ kind, status, body }: RawFailure, json: unknown): string {
  const page = /<title>([^<]*)/i.exec(body)?.[1];
  const words = oneLine(wordsIn(json) ?? page ?? body, 600);
  if (kind === "silent") return t("The request timed out: the server was silent for {0} s.", body);
  if (kind === "cut") return t("The reply broke off before its end.");
  if (kind === "empty") return t("The server sent an empty reply.");
  if (kind === "unreachable") return t("Could not reach the server: {0}", words);
  if (kind === "endless") return t("The response went past the limit of 256 MB, or 64 MB in one piece.");
  if (kind === "garbled") return t("The reply could not be read: {0}", words);
  return status ? t("The server answered {0}: {1}", String(status), words) : t("The server said: {0}", words);
}

function wordsIn(json: unknown): string | undefined {
  if (typeof json === "string") return json;
  if (Array.isArray(json)) return wordsIn(json[0]);
  if (!isRecord(json)) return undefined;
  const upstream = isRecord(json.metadata) ? wordsIn(json.metadata.raw) : undefined;
  const words = wordsIn(json.error) ?? wordsIn(json.message) ?? wordsIn(json.detail) ?? wordsIn(json.msg);
  return upstream ? `${words}: ${upstream}` : words;
}
