/** Sorts files by their paths into code, tests and the rest. */
import { baseName } from "./names";

export type FileKind = "code" | "example" | "built" | "settings" | "test" | "docs" | "changelog" | "binary";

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

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__)\/|(^|\/)(test_[^/]*|conftest|tests?)\.\w+$|[._-](test|spec)\.\w+$|Tests?\.\w+$/;

export const isTestFile = (path: string): boolean => TEST_FILE.test(path);

/** `cart_test.go` and `CartTest.java` import nothing from the file that they test, but are named after it. */
export function subjectOf(testPath: string): string {
  return baseName(testPath).replace(/^test_|[._-](test|spec)(?=\.\w+$)|Tests?(?=\.\w+$)/, "");
}
