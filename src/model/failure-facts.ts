/** What an error says, whichever of the many shapes it comes in. */
import { t } from "../core/l10n";
import { isRecord, oneLine, parseJson } from "../core/util";

export interface RawFailure {
  /** `reported`: the server said what is wrong, in an error response or inside a 200. */
  kind: "reported" | "unreachable" | "cut" | "silent" | "empty" | "garbled" | "endless" | "notAnApi" | "filtered";
  body: string;
  status?: number;
  headers?: Headers;
}

export interface Facts extends RawFailure {
  /** For an error inside a 200, the one that it would have had; 0 if that is not known. */
  status: number;
  /** Each `code` and `type` in the body. */
  codes: string[];
  /** The field that the body blames. */
  param: string;
  /** For the user. */
  message: string;
  waitMs?: number;
  window?: number;
}

/** These hold the request or the model's reply, whose words say nothing of the error. */
const QUOTING_FIELDS = ["failed_generation", "input", "flagged_input"];
const STATUS_OF_CODE: [RegExp, number][] = [
  [/^rate_limit|^insufficient_quota/, 429],
  [/^authentication|^invalid_api_key/, 401],
  [/overloaded|server_error|^api_error|unavailable/, 503],
  [/^invalid_|^bad_?request/i, 400],
];
const WINDOW_SIZES = [
  /"n_ctx\\?": ?(\d+)/,
  /(?:maximum (?:context|prompt) length is|context length (?:of|is) only|model token limit:|max_new_tokens` must be <=|maximum model length (?:is|of)|n_ctx[:=]? ?|maximum number of tokens allowed \(|context size \()\s*(\d+)/i,
  /> (\d+) maximum|(\d+) maximum context length|\blimit:? (\d+),? requested/i,
  /token count of \d+ exceeds the limit of (\d+)/,
];

export function factsOf(failure: RawFailure): Facts {
  const json = parseJson(failure.body);
  const found: Record<string, unknown[]> = { code: [], type: [], param: [], status_code: [] };
  const sift = (name: string, value: unknown): unknown => {
    if (Object.hasOwn(found, name) && typeof value !== "object") found[name]?.push(value);
    return QUOTING_FIELDS.includes(name) ? undefined : value;
  };
  const body = json === undefined ? failure.body : JSON.stringify(json, sift);
  const codes = [found.code, found.type, found.status_code].flat().map(String);
  const implied = STATUS_OF_CODE.find(([pattern]) => codes.some((code) => pattern.test(code)))?.[1];
  const size = WINDOW_SIZES.map((pattern) => pattern.exec(body)?.slice(1).find(Boolean)).find(Boolean);
  return {
    ...failure,
    body,
    status: failure.status ?? Number(codes.find((code) => /^[45]\d\d$/.test(code)) ?? implied ?? 0),
    codes,
    param: String(found.param?.[0] ?? ""),
    message: describe(failure, json),
    waitMs: waitOf(failure),
    window: Number(size) || undefined,
  };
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
