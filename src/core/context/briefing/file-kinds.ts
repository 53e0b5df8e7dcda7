/** Sorts files by their paths into code and the rest, and says which of them a task may mean. */
import type { Intent } from "../intent";
import { isTestFile } from "./references";

export type FileKind = "code" | "example" | "built" | "settings" | "test" | "docs" | "changelog" | "binary";

/** How much a match counts in each kind of file. A kind that is left out gets no room. */
export type KindWeights = Partial<Record<FileKind, number>>;

const BINARY =
  /\.(png|jpe?g|gif|ico|webp|svg|pdf|zip|gz|jar|woff2?|ttf|eot|mp[34]|wasm|so|dll|exe|bin|class|snap|sum)$/i;
const CHANGELOG = /(^|\/)(change(s|log)|history|news|release[-_]?notes)(\.(md|rst|txt|rdoc|adoc))?$/i;
const DOCS =
  /\.(mdx?|rst|txt|rdoc|adoc|log|csv|tsv|po)$|(^|\/)(docs?|\.github)\/|(^|\/)(README|LICEN[CS]E|NOTICE|AUTHORS)[^/]*$/;
const TEST_DATA = /(^|\/)(testdata|fixtures|[\w-]+[-_]tests)\//;
const EXAMPLE = /(^|\/)(examples?|samples?|demos?|bench(es|marks?)?|fuzz)\//;
const BUILT = /(^|\/)((\w+[-_])?dist|generated)\/|^(build|out|target)\//;
const SETTINGS = /\.(jsonc?|ya?ml|toml|ini|cfg|conf|xml|properties)$|(^|\/)\.[^/]+$/;

export function kindOfFile(path: string): FileKind {
  if (BINARY.test(path)) return "binary";
  if (CHANGELOG.test(path)) return "changelog";
  if (isTestFile(path) || TEST_DATA.test(path)) return "test";
  if (DOCS.test(path)) return "docs";
  if (BUILT.test(path)) return "built";
  if (EXAMPLE.test(path)) return "example";
  return SETTINGS.test(path) ? "settings" : "code";
}

export const CODE_ONLY: KindWeights = { code: 1 };
/** For a task whose words stand in no code at all. */
export const PROSE_AND_TESTS: KindWeights = { docs: 1, test: 1, changelog: 0.5 };

const MENTIONS_DOCS = /\b(docs?|documentation|readme|guide|manual)\b|ドキュメント|文書|документаци/i;
const MENTIONS_CHANGELOG =
  /\b(change ?log|release notes)\b|変更履歴|リリースノート|(журнал|список|истори)\S* изменений/i;

export function kindsMeantBy({ text, mentionsTests, aboutFailingTests }: Intent): KindWeights {
  return {
    code: 1,
    example: 0.5,
    settings: 0.5,
    built: 0.2,
    ...(mentionsTests && !aboutFailingTests && { test: 0.6 }),
    ...(MENTIONS_DOCS.test(text) && { docs: 0.8 }),
    ...(MENTIONS_CHANGELOG.test(text) && { changelog: 1 }),
  };
}
