/**
 * The English, Japanese and Russian words by which a task or a reply shows what it means.
 * `\b` knows only ASCII letters, so Russian words are bounded by `word`.
 */

const word = (alternatives: string): string => String.raw`(?<!\p{L})(?:${alternatives})(?!\p{L})`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "iu");

const EN_CHANGE =
  "fix|repair|mend|correct|add|append|insert|create|write|implement|build|make|change|set|update|modify|edit|replace|rename|remove|delete|drop|refactor|rewrite|convert|move|extract|bump|raise|increase|lower|decrease|reduce|translate|document|export|handle|support|use|switch|turn|enable|disable|simplify|optimi[sz]e|sort|wrap|split|merge|give|let|get|allow|prevent|ensure|validate|finish|complete|resolve|debug|solve|migrate|upgrade";
const EN_VERB = String.raw`(?:${EN_CHANGE})\b(?![(.]\S|\(| (?:nothing|me|us|sure|sense)\b)`;
const EN_ASKS =
  "what|which|why|how|where|when|who|whether|explain|describe|summari[sz]e|tell me|show me|give me|walk me";
const RU_CHANGE =
  "(?:исправ|поправ|добав|встав|обнов|постав)(?:ь|ьте|ить)|(?:почин|измен|удал|замен|перепиш|напиш|допиш|убер|перенес|вынес|перевед|установ|увелич|уменьш|устран)(?:и|ите|ить|ь|ьте)|(?:созда|сдела|переимену|реализу|поменя|передела|отредактиру)й(?:те)?|создать|сделать|переименовать|реализовать|поменять|написать|убрать";
const RU_ASKS =
  "что|почему|зачем|как|где|когда|кто|сколько|как(?:ой|ая|ое|ие|ом|ую)|(?:объясни|опиши|расскажи|покажи|скажи|подскажи)(?:те)?";
const JA_CHANGE =
  "修正|追加|追記|変更|削除|作成|実装|置換|更新|改名|リネーム|リファクタリング|リファクタ|設定|対応|移動|翻訳|解消|解決";

export const TASK_WORDS = {
  /** Tried on one sentence at a time, as is `asks`. */
  changes: anyOf(
    // An order: the verb opens the sentence, or follows "and" or "please" with no question word before it.
    String.raw`^(?:(?:(?!\b(?:${EN_ASKS})\b).)*(?:,|:|\b(?:and|then|please|also|now|just|(?:can|could|would|will) you|you to|need to|want to|let's|help me))\s+)?${EN_VERB}`,
    String.raw`\b(?:and|then) (?:${EN_CHANGE}) (?:it|them|that|this)\b`,
    `^(?!${word(RU_ASKS)}).*${word(RU_CHANGE)}|${word(`и (?:${RU_CHANGE})`)}`,
    `(?:(?:${JA_CHANGE})を?し|直し|なおし|消し|通し|作っ|書い|変え|換え|加え|替え|にし|させ)(?:て(?!い[るまたな]|あ[るり]|も[い良よ])|なさい|たい|ろ)`,
    `(?:${JA_CHANGE})(?:せよ|する。?$|を?お願い|。?$)`,
  ),
  asks: anyOf(
    String.raw`[?？]\s*$|^(?:please )?(?:${EN_ASKS}|list|find|compare|review|is|are|does)\b|\b(?:tell me|explain)\b`,
    `^${word(`${RU_ASKS}|найди|перечисли`)}|${word("объясни|расскажи|скажи")}`,
    "教えて|説明して|要約して|(?:です|ます|でしょう|の)か。?$|とは|なぜ|どうして",
  ),
  /** A complaint asks for a change without saying so. */
  complains: anyOf(
    String.raw`\b(?:fail(?:s|ing|ed)?|broken|crash(?:es|ing)?|wrong|should|must|(?:is|are) red)\b|n't (?:work|pass)`,
    word("пада(?:ет|ют)|слома\\p{L}*|не (?:работа|проход)\\p{L}+|долж\\p{L}+|неверн\\p{L}*"),
    "失敗|落ち|動かない|動きません|通らない|通りません|おかしい|間違",
  ),
  tests: anyOf(String.raw`\b(?:tests?|specs?|pytest|unittest|jest|vitest|test suite)\b`, "テスト", word("тест\\p{L}*")),
  failing: anyOf(
    String.raw`\b(?:fail\w*|pass\w*|green|red|broken|run|fix (?:the |my |all |these )*(?:\w+ )?(?:tests?|specs?))\b`,
    "失敗|落ち|通|パス|成功|実行|テストを(?:直|修正)",
    word("(?:пада|упа|проход|прош|пройд|слома|запус|зел[её]н|красн|почин|исправ)\\p{L}*"),
  ),
  workspace: anyOf(
    String.raw`\b(?:workspace|project|repo|repository|codebase|code base|this (?:folder|app|program))\b`,
    "プロジェクト|ワークスペース|リポジトリ|全体",
    word("(?:проект|репозитори|рабоч)\\p{L}*"),
  ),
  /** "This function", "here": the file in the editor is meant. */
  activeFile: anyOf(
    String.raw`\b(?:this (?:file|function|class|method|code)|here)\b`,
    "この(?:ファイル|関数|クラス|コード)|ここ",
    word("здесь|эт\\p{L}+ (?:файл|функци|класс|код)\\p{L}*"),
  ),
  adds: anyOf(
    String.raw`\b(?:add|append|insert|create|new|extract|move)\b`,
    "追加|追記|作成|作っ|加え|新し|移動",
    word("(?:добав|созда|встав|допиш|вынес|перенес)\\p{L}*"),
  ),
  removes: anyOf(
    String.raw`(?<!n't |not |never )\b(?:remove|delete|drop|get rid of)\b`,
    "削除(?!しな|せず)|消して|取り除",
    `(?<!не )${word("(?:удал|убер|убра)\\p{L}*")}`,
  ),
  renames: anyOf(String.raw`\brenam|\bthe name\b`, "リネーム|改名|名前?を", word("переимен\\p{L}*")),
  comments: anyOf(
    String.raw`comment|docstring|jsdoc|\bdocument|\btypo|\bheader\b`,
    "コメント|ドキュメント",
    "коммент|документ",
  ),
  demonstrates: anyOf(
    String.raw`\b(?:print|example|demo|main|(?:add|write) (?:\w+ )?tests?|call it)\b`,
    "出力|表示|使用例|テストを(?:追加|書)",
    "вывед|вывод|пример",
  ),
};

export const REPLY_WORDS = {
  /** Tried on a reply's last sentence. */
  announces: anyOf(
    String.raw`^(?:(?:ok(?:ay)?|sure|now|next|first|then|so|alright)\W+)*(?:I(?:['’]ll| will|['’]m going to| am going to| need to)|let me|let['’]s)\s+(?:(?:now|first|then|also|just|go ahead and|start by|try to|proceed to)\s+)*(?:${EN_CHANGE}|read|open|look|check|search|run|inspect|examin|appl|list|take a look|proceed|do (?:it|that|this))(?!.*\b(?:if|once|when|after|whenever) you\b)`,
    "^(?:では|それでは|次に|まず|これから|続いて|今から).*(?:ます|ましょう)[。:：]?$|(?:てみます|ていきます)[。:：]?$",
    `^(?:сейчас|теперь|далее|сначала|давай(?:те)?),? (?:я |мы )?${word("(?:исправ|добав|обнов|посмотр|провер|измен|замен|удал|запу[щс]|откро|прочита|созда|внес|напиш|сдела)\\p{L}?(?:ю|у|м|им|ем)")}`,
  ),
  claims: anyOf(
    String.raw`\bI(?:['’]ve| have)?(?: now| just| successfully| also)* (?:fixed|changed|updated|added|created|renamed|removed|deleted|replaced|modified|edited|corrected|implemented|written|wrote|applied|set|made the)\b`,
    String.raw`\b(?:has|have) (?:now )?been (?:successfully )?(?:fixed|changed|updated|added|created|renamed|removed|replaced|modified|corrected|implemented|applied)\b|\b(?:is|are) now fixed\b|^(?:fixed|updated|added|changed|renamed)\b(?!-)`,
    `(?:(?:${JA_CHANGE})(?:いた)?し|直し|書き換え)ました`,
    `(?<!не )${word("(?:исправ|измен|добав|обнов|удал|замен)ила?|создала?|переименовала?|исправлен[аоы]?")}`,
  ),
  /** The reply says that the change was there before. */
  disclaims: anyOf(String.raw`\balready\b|\bearlier\b|\bprevious(?:ly)?\b`, "すでに|既に|先ほど", word("уже|ранее")),
};

export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n+/)
    .map((sentence) => sentence.replace(/^[\s*\-#>]+|^\d+[.)]\s*/, "").trim())
    .filter(Boolean);
}
