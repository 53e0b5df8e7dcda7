/** JSON as people save it: with comments, trailing commas, a BOM or a legacy encoding. */
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { t } from "../../core/l10n";
import { decode } from "../files/encoding";

export const MAX_CONFIG_BYTES = 1024 * 1024;

/** `problem` names the first line that is wrong. */
export async function parseUserJson(bytes: Uint8Array): Promise<{ source: string; json: unknown; problem?: string }> {
  const source = (await decode(bytes))?.text ?? "";
  const errors: ParseError[] = [];
  const json: unknown = parse(source, errors, { allowTrailingComma: true });
  const [error] = errors;
  const line = source.slice(0, error?.offset).split(/\r\n?|\n/).length;
  return {
    source,
    json,
    problem: error && t("Line {0} is not valid JSON ({1}).", line, printParseErrorCode(error.error)),
  };
}
