/** Sorts a task's words into names from the code, and ordinary words that may still lead somewhere. */

import { referencesIn } from "../paths/references";
import { languageOf } from "../syntax/languages";
import { sentencesOf } from "../text/word-lists";
import { escapeRegExp } from "../util";
import type { Intent } from "./intent";
import { termsIn } from "./stems";

export interface Terms {
  /** Written as code: `total()`, `member_discount`, `sendMail`, or any Latin word in a Japanese or Russian task. */
  names: string[];
  words: string[];
}

/** Without such a suffix, `Cart.save` is a method. */
const OTHER_FILE =
  /^\.|\.(md|txt|rst|jsonc?|ya?ml|toml|ini|cfg|conf|xml|html?|csv|tsv|log|sql|vue|svelte|ipynb|env|lock)$/i;
const MAX_NAMES = 12;
const MAX_WORDS = 40;
/** After its first sentence, a task gives background. */
const BACKGROUND_WEIGHT = 0.5;
const COMMON = new Set(
  `the and for with that this these those from into when then than what which why how where who does did not but are was
  were has have had can could should would will its it's you your our all any each every some one two only also again
  please now there here they them their about after before because instead else nothing everywhere out off per via get
  gets use uses used using make makes made fix add change set update remove delete rename create write read run find tell
  show explain describe answer give keep carry continue work works working task code file files function functions class
  method variable constant line lines name names new old wrong right broken bug error fail fails failing failure pass
  passes test tests return returns call calls project repository workspace repo npm node python true false none null
  что как это этот эта для или при все так где почему какой функция функции функцию файл файле файла код коде тест тесты
  исправь исправьте добавь добавьте измени удали сделай чтобы пожалуйста нужно должна должен ошибка ошибку проект объясни
  修正 追加 変更 削除 作成 関数 説明 実装 ファイル コード テスト プロジェクト エラー 失敗`.split(/\s+/),
);

/** Common words that point nowhere alone, but often begin the name of a function. */
const CODE_VERBS = termsIn("remove delete create write read update find run error name line");

export function termsOf({ text, words }: Intent): Terms {
  const paths = referencesIn(text).filter(
    ({ written }) =>
      (written.includes("/") || languageOf(written) || OTHER_FILE.test(written)) && !text.includes(`${written}(`),
  );
  const rest = paths.reduce((remaining, { written }) => remaining.replaceAll(written, " "), text);
  const isForeign = /[\p{Script=Cyrillic}\p{Script=Hiragana}]/u.test(rest);
  const isName = (word: string): boolean =>
    /^[\w$]{2,}$/.test(word) &&
    (new RegExp(
      `\`[^\`\\s]*${escapeRegExp(word)}[^\`\\s]*\`|${escapeRegExp(word)}\\(|\\w\\.${escapeRegExp(word)}\\b|\\b${escapeRegExp(word)}\\.[a-z]`,
    ).test(rest) ||
      (!COMMON.has(word.toLowerCase()) && (isForeign || /_|[a-z][A-Z]|^[A-Z]{3,}$/.test(word))));
  const present = words.filter((word) => rest.includes(word));
  const isTelling = (word: string): boolean =>
    word.length >= (/^[\w\p{Script=Cyrillic}]/u.test(word) ? 3 : 2) &&
    (!COMMON.has(word.toLowerCase()) ||
      new RegExp(`\\bthe ${escapeRegExp(word)} (?:function|method|class)\\b`, "i").test(rest));
  return {
    names: present.filter(isName).slice(0, MAX_NAMES),
    words: present.filter((word) => !isName(word) && isTelling(word)).slice(0, MAX_WORDS),
  };
}

/** The index's terms for a task, each with its weight. */
export function queryOf({ text }: Intent, { names, words }: Terms): Map<string, number> {
  const leading = new Set(termsIn(sentencesOf(text)[0] ?? ""));
  const terms = termsIn([...names, ...words].join(" "));
  const verbs = terms.length ? [...leading].filter((term) => CODE_VERBS.includes(term)) : [];
  return new Map([
    ...verbs.map((term) => [term, BACKGROUND_WEIGHT] as const),
    ...terms.map((term) => [term, leading.has(term) ? 1 : BACKGROUND_WEIGHT] as const),
  ]);
}
