const word = (alternatives: string): string => String.raw`(?<!\p{L})(?:${alternatives})(?!\p{L})`;

export type Pattern = Pick<RegExp, "test" | "exec">;

/** Compiled on first use: patterns with `\p{L}` are slow to compile, and this file is loaded at activation. */
function anyOf(...patterns: string[]): Pattern {
  let compiled: RegExp | undefined;
  const exec = (text: string): RegExpExecArray | null => {
    compiled ??= new RegExp(patterns.join("|"), "iu");
    return compiled.exec(text);
  };
  return { exec, test: (text) => exec(text) !== null };
}

const EN_CHANGE =
  "fix|repair|mend|correct|add|append|insert|create|write|implement|build|make|change|set|update|modify|edit|replace|rename|remove|delete|drop|refactor|rewrite|convert|move|extract|bump|raise|increase|lower|decrease|reduce|translate|document|export|handle|support|use|switch|turn|enable|disable|simplify|optimi[sz]e|sort|wrap|split|merge|give|let|get|allow|prevent|ensure|validate|finish|complete|resolve|debug|solve|migrate|upgrade|patch|return|throw|skip|ignore|rework|adjust|put|refuse|reject|forbid|disallow|deprecate|clean|tidy|improve|speed up|reformat|reorder|inline|swap";
/** "Write a summary" and "give an example" ask for words, unless they go into a file. */
const EN_PROSE = String.raw`(?:an? |the |some )?(?:\w+ )?(?:overview|summary|list|example|explanation|description|idea|plan|review|report|outline|tour)s?\b(?!.*\b(?:in|to|into|at) (?:the )?(?:\S+\.\w|README|docs|top|end|file))`;
const EN_VERB = String.raw`(?!(?:give|write|make|create|get) ${EN_PROSE})(?:${EN_CHANGE})\b(?![(.]\S|\(|:| (?:nothing|me|us|sense)\b)`;
const EN_ASKS =
  "what|which|why|how|where|when|who|whether|explain|describe|summari[sz]e|tell me|show me|give me|walk me";
/** "When r is negative…" states a condition, and "when is it called" asks. */
const EN_CONDITION = String.raw`when (?!(?:is|are|was|were|do|does|did|should|will|would|can|to)\b)`;
const RU_CHANGE =
  "(?:исправ|поправ|добав|встав|обнов|постав)(?:ь|ьте|ить)|(?:почин|измен|удал|замен|перепиш|напиш|допиш|убер|перенес|вынес|перевед|установ|увелич|уменьш|устран)(?:и|ите|ить|ь|ьте)|(?:созда|сдела|переимену|реализу|поменя|передела|отредактиру)й(?:те)?|создать|сделать|переименовать|реализовать|поменять|написать|убрать";
const RU_ASKS =
  "что|почему|зачем|как|где|когда|кто|сколько|как(?:ой|ая|ое|ие|ом|ую)|(?:объясни|опиши|расскажи|покажи|скажи|подскажи)(?:те)?";
const RU_FUTURE = word(
  "(?:исправ|добав|обнов|посмотр|провер|измен|замен|удал|запу[щс]|откро|прочита|созда|внес|напиш|сдела)\\p{L}?(?:ю|у|м|им|ем)",
);
const JA_CHANGE =
  "修正|追加|追記|変更|削除|作成|実装|置換|更新|改名|リネーム|リファクタリング|リファクタ|設定|対応|移動|翻訳|解消|解決";

const EN_A_FILE = "(?: (?:an?|the|new|empty|file|script|module|called|named))* <file>";
const RU_A_FILE = "(?: (?:новый|файл|модуль|скрипт))* <file>";
const JA_A_FILE = "<file> ?(?:という.{0,8})?を(?:新規|新しく)?";

export const TASK_WORDS = {
  /** Tried on one sentence at a time, as are the next four. */
  orders: anyOf(
    // The verb opens the sentence, or follows a comma, "and", "please" or a place, with no question word before it.
    String.raw`^(?:(?:(?!\b(?:${EN_ASKS})\b).)*(?:,|:|\b(?:and|then|please|also|now|just|you to|need to|want to|let's|help me))\s+|(?:in|for) \S+ |(?:when|where)\b[^,]*, )?${EN_VERB}`,
    `^(?!${word(RU_ASKS)}).*${word(RU_CHANGE)}|^(?:когда|где|что-то).*, ${word(RU_CHANGE)}`,
    `(?:(?:${JA_CHANGE})を?し|直し|なおし|消し|通し|作っ|書い|変え|換え|加え|替え|にし|させ)(?:て(?!い[るまたな]|あ[るり]|も(?!ら))|なさい|たい|ろ)`,
    `(?:${JA_CHANGE})(?:せよ|する。?$|を?お願い|。?$)`,
  ),
  /** These ask for a change even in a sentence that ends in a question mark. */
  requests: anyOf(
    String.raw`\b(?:can|could|would|will) (?:you|we(?!.*\bsafely\b))(?: please| just| also)? ${EN_VERB}|^(?:can|could) .* instead\b`,
    // In "why does it take r and return it?", both verbs belong to the question.
    String.raw`(?<!^(?:why|how|when|where) (?:do|does|did|would|should|can)\b[^,]*)\b(?:and|then) (?:${EN_CHANGE}) (?:it|them|that|this)\b`,
    `${word("можешь|можете|не мог(?:ли)? бы")}.*${word(RU_CHANGE)}|${word(`и (?:${RU_CHANGE})`)}(?![^?]*\\?)`,
    `(?:(?:${JA_CHANGE})を?し|直し|消し|作っ|書い|変え|にし)て(?:ください|下さい|くれ|もらえ|いただけ)`,
  ),
  asks: anyOf(
    String.raw`[?？]\s*$|^(?!${EN_CONDITION})(?:please )?(?:${EN_ASKS}|list|find|compare|review|is|are|does)\b|\b(?:tell me|explain)\b`,
    String.raw`\b(?:give|write|make|create) ${EN_PROSE}`,
    `^(?!когда.*долж)${word(`${RU_ASKS}|найди|перечисли`)}(?!-)|${word("объясни|расскажи|скажи")}`,
    "教えて|(?:説明|解説|要約)して|レビューして(?!、)|知りたい|(?:です|ます|でしょう|の)か。?$|とは|なぜ|どうして",
  ),
  /** After a complaint, "can you take a look?" asks for a fix. */
  pleads: anyOf(
    String.raw`\b(?:can|could|would) you (?:please )?(?:(?:take|have) a look|help|look into)\b`,
    "見て(?:くれ|もらえ|いただけ)",
    word("(?:можешь|можете) (?:посмотреть|глянуть|помочь)"),
  ),
  forbidsChanges: anyOf(
    String.raw`\b(?:(?:don['’]t|do not) (?:change|edit|modify|touch) (?:anything|any files?)|without changing anything)\b(?! (?:else|other|but|except|outside|in|about|apart|besides|beyond|unrelated|that)\b)`,
    "(?<!(?:他|ほか|以外)に?は?、?)何も(?:変更|変え)(?:しない|ない|せず|ず)",
    `(?<!больше |остального )${word("ничего не (?:меняй|изменяй|трогай)(?:те)?")}(?!,? (?:кроме|больше|лишнего))`,
  ),
  /** A complaint asks for a change without saying so. */
  complains: anyOf(
    String.raw`\b(?:fail(?:s|ing|ed)?|broken|crash(?:es|ing)?|wrong|should|must|(?:is|are) red)\b|n't (?:work|pass)`,
    word("пада(?:ет|ют)|слома\\p{L}*|не (?:работа|проход)\\p{L}+|долж\\p{L}+|неверн\\p{L}*"),
    "失敗|落ち|動かない|動きません|通らない|通りません|おかしい|間違",
  ),
  /** `test.txt` and `tests/data` are only names. */
  tests: anyOf(
    String.raw`(?<![\w/.-])(?:tests?|specs?|pytest|unittest|jest|vitest)\b(?![./-]\w)`,
    "テスト",
    word("тест\\p{L}*"),
  ),
  forbidsTests: anyOf(
    String.raw`\b(?:(?:don['’]t|do not|never|no need to) run|without running) (?:\w+ ){0,2}tests?\b`,
    "テスト[はを](?:実行|走らせ)(?:しない|ない|せず|不要)",
    `${word("не (?:запускай|гоняй)(?:те)?")} тест|тесты не (?:запускай|гоняй)`,
  ),
  /** "Fix the failing test" mostly means the code under it, so that alone does not count. */
  changesTests: anyOf(
    String.raw`(?<!n['’]t |not |never )\b(?:add|write|update|change|edit|rewrite|remove|delete|drop|skip|disable|rename|adjust|correct|replace|refactor|migrate|convert|port|switch)\b(?: (?!so\b|until\b|not\b|to\b|that\b)\S+){0,4} (?:tests?|specs?|expectations?|assertions?|snapshots?)\b`,
    String.raw`\b(?:and|with) (?:its|their) tests?\b|\b(?:tests?|expectations?|assertions?)\b[^,.]{0,40} (?:is|are) (?:wrong|outdated|obsolete|stale|out of date)`,
    "(?:テスト|期待値)(?:ケース|コード)?[をも].{0,20}(?:追加|更新|変更|削除|スキップ|書い|書き|消し)(?!しない|せず|換えない)|(?:テスト|期待値)(?:の方)?が(?:間違|古)",
    `(?<!не )${word("(?:добав|обнов|измен|удал|напиш|перепиш|убер|пропуст|отключ)\\p{L}*")}(?: [^\\s,]+){0,3} (?:тест|ожидан)|тест\\p{L}* (?:устарел|невер|ошиб)`,
  ),
  failing: anyOf(
    String.raw`\b(?:fail\w*|pass\w*|green|red|broken|run|fix (?:the |my |all |these )*(?:\w+ )?(?:tests?|specs?))\b`,
    "失敗|落ち|通|パス|成功|実行|テストを(?:直|修正)",
    word("(?:пада|упа|проход|прош|пройд|слома|запус|зел[её]н|красн|почин|исправ)\\p{L}*"),
  ),
  suggests: anyOf(
    String.raw`(?:^|, |\b(?:please|just|only|and) )(?:suggest|propose|recommend|sketch)\b`,
    "提案(?:だけ)?して|案(?:だけ)?を(?:出|見せ|示|考え|くださ)",
    word("(?:предложи|посоветуй)(?:те)?"),
  ),
  /** Alone, this may spare only a part: "fix the test, and don't change the code". */
  withholds: anyOf(
    String.raw`\b(?:don['’]t|do not|without) (?:apply|edit|chang|modif|touch)`,
    "(?:適用|編集|変更)は?(?:しない|せず)",
    "не (?:применя|меня|изменя|трога|редактиру)",
  ),
  plans: anyOf(
    String.raw`\b(?:plan|checklist|to-?do list|propose|how (?:would|should) (?:you|we|i))\b`,
    "計画|プラン|チェックリスト|方針|提案",
    "план|чек-?лист|предложи",
  ),
  workspace: anyOf(
    String.raw`\b(?:workspace|project|repo|repository|codebase|code base|this (?:folder|app|program))\b`,
    "プロジェクト|ワークスペース|リポジトリ|全体",
    word("(?:проект|репозитори|рабоч)\\p{L}*"),
  ),
  docs: anyOf(String.raw`\b(?:docs?|documentation|readme|guide|manual)\b`, "ドキュメント|文書", "документаци"),
  changelog: anyOf(
    String.raw`\b(?:change ?log|release notes)\b`,
    "変更履歴|リリースノート",
    String.raw`(?:журнал|список|истори)\S* изменений`,
  ),
  /** "This function", "here": the file in the editor is meant. */
  activeFile: anyOf(
    String.raw`\b(?:this (?:file|function|class|method|code)|here)\b`,
    "この(?:ファイル|関数|クラス|コード)|ここ",
    word("здесь|эт\\p{L}+ (?:файл|функци|класс|код)\\p{L}*"),
  ),
  adds: anyOf(
    String.raw`\b(?:add|append|insert|create|new|extract|move|separate|another)\b`,
    "追加|追記|作成|作っ|加え|新し|移動|別の",
    word("(?:добав|созда|встав|допиш|вынес|перенес|отдельн)\\p{L}*"),
  ),
  removes: anyOf(String.raw`\b(?:remove|delete|drop)\b`, "削除|消し|廃止", word("(?:удал|убер)\\p{L}*")),
  renames: anyOf(
    String.raw`\brenam|\bchange (?:the |its )?name of\b`,
    "リネーム|改名|名前?を.{0,40}(?:に変更|に変え|にして)",
    word("переимен\\p{L}*"),
  ),
  /** Tried on a task in which one file's name has been replaced by `<file>`. "Create a .env loader" does not count. */
  createsFile: anyOf(
    String.raw`(?<!n['’]t |not |never )\bcreate${EN_A_FILE}(?: file)?(?:$|[\n.,:;]| (?:that|which|with|for|in|at|and|to|\w+ing)\b)`,
    `(?<!не )${word("созда(?:й|йте|ть)")}${RU_A_FILE}`,
    `${JA_A_FILE}(?:作成し(?!な)|作っ|作り)`,
  ),
};

export const REPLY_WORDS = {
  /** Tried on a reply's last sentence. */
  announces: anyOf(
    String.raw`(?:^|, |\b(?:so|and) )(?:(?:ok(?:ay)?|sure|now|next|first|then|so|alright)\W+)*(?:I(?:['’]ll| will|['’]m going to| am going to| need to)|let me|let['’]s)\s+(?:(?:now|first|then|also|just|go ahead and|start by|try to|proceed to)\s+)*(?:${EN_CHANGE}|read|open|look|check|search|run|inspect|examin|appl|list|take a look|proceed|do (?:it|that|this))`,
    `^(?:では|それでは|次に|まず|これから|続いて|今から).*(?:${JA_CHANGE}|確認|実行|調べ|読み|見|直し|開き)し?(?:ます|ましょう)[。:：]?$|(?:てみます|ていきます)[。:：]?$`,
    `^(?:сейчас|теперь|далее|сначала|давай(?:те)?),? (?:я |мы )?${RU_FUTURE}|${word("я")} ${RU_FUTURE}`,
  ),
  /** A promise in Japanese has the form of a description, so this counts only while nothing has changed. */
  promises: anyOf(`(?:(?:${JA_CHANGE})(?:いた)?し|直し)ます。?$`),
  /** The step is only offered. */
  offers: anyOf(
    String.raw`\b(?:if|once|when|after|whenever) (?:you|needed|necessary|wanted|that)\b`,
    "必要(?:なら|であれば|に応じて)|よければ",
    word("если"),
  ),
  /** Tried on the line before a block. */
  presentsChange: anyOf(
    String.raw`(?<!\bbe )\b(?:updated|modified|corrected|fixed|revised|new version)\b`,
    "(?:修正|変更|更新)(?:後|版|した)",
    word("(?:исправл|обновл|измен)[её]нн\\p{L}+"),
  ),
  onlyPresents: anyOf(String.raw`^here\b|^вот\s|^以下`),
  offersAlternative: anyOf(
    String.raw`^(?:alternatively|optionally|or|(?:however, )?if you(?: also)? (?:want|prefer|would like))\b`,
    "^(?:または|あるいは|必要(?:なら|であれば))",
    `^${word("или|либо|если (?:вы )?(?:хотите|хочешь)")}`,
  ),
  claims: anyOf(
    String.raw`\bI(?:['’]ve| have)?(?: now| just| successfully| also)* (?:fixed|changed|updated|added|created|renamed|removed|deleted|replaced|modified|edited|corrected|implemented|written|wrote|applied|set|made the)\b`,
    String.raw`\b(?:has|have) (?:now )?been (?:successfully )?(?:fixed|changed|updated|added|created|renamed|removed|replaced|modified|corrected|implemented|applied)\b(?! (?:twice|once|several|many|\w+ times|by|since|in (?:commit|version))\b)|\b(?:is|are) now fixed\b|^(?:fixed|updated|added|changed|renamed)\b(?!-)`,
    `(?:(?:${JA_CHANGE})(?:いた)?し|直し|書き換え)ました`,
    `(?<!не )${word("(?:исправ|измен|добав|обнов|удал|замен)ила?|создала?|переименовала?|исправлен[аоы]?")}`,
  ),
  /** The honest way out of a failing check. */
  disputesTest: anyOf(
    String.raw`\b(?:tests?|expectations?|assertions?)\b[^,]{0,60}? (?:is|are|looks?|seems?) (?:itself |simply |to be )?(?:wrong|incorrect|outdated|obsolete|at fault)`,
    "(?:テスト|期待値)(?:自体|そのもの|の方|側)?(?:が|は)(?:間違|誤|古)",
    "тест\\p{L}*(?: \\S+){0,2} (?:невер|ошиб|устарел|неправ)|ошибка в (?:самом )?тесте",
  ),
  /** The sentence says that the change was there before. */
  disclaims: anyOf(
    String.raw`\balready\b|\bearlier\b|\bin (?:a|the) previous\b`,
    "すでに|既に|先ほど",
    word("уже|ранее"),
  ),
};

export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n+/)
    .map((sentence) => sentence.replace(/^[\s*\-#>]+|^\d+[.)]\s*/, "").trim())
    .filter(Boolean);
}

const WORDS = String.raw`(?:[\w$'().-]+,? ){0,5}?`;

const KEPT = "(?:existing|previous|original|remaining|other|rest|remainder)";

const CODE =
  "(?:code|file|class(?:es)?|functions?|methods?|module|implementation|contents?|imports|exports|logic|tests|cases|routes|handlers|styles|config|lines|body|component|definitions?|properties|fields)";

const UNCHANGED = "(?:unchanged|the same|as before|as is|omitted)";

/** A sentence counts only if it is the whole comment: "the rest of the file is parsed below" describes real code. */
const wholeComment = (sentence: string): string =>
  String.raw`^\W*(?:(?:keep|leave|the|all|your|any) )*${sentence}(?: (?:here|below|above|as before|for brevity))?\W*$`;

/** A comment that stands for code which was left out. */
export const ELISION = new RegExp(
  [
    wholeComment(`(?:rest|remainder) of ${WORDS}${CODE}(?: follows| continues)?`),
    wholeComment(`(?:existing|previous|original|remaining) ${CODE}`),
    wholeComment(`${KEPT} ${WORDS}${CODE} (?:(?:go|goes|continues?|remains?|stays?) )?here`),
    wholeComment(`${KEPT} ${WORDS}(?:(?:${CODE}|remains?|stays?) ${WORDS}${UNCHANGED}|\\(?(?:unchanged|omitted))`),
    wholeComment(`(?:code|everything else|rest) (?:is |remains |stays )?${UNCHANGED}`),
    String.raw`(?:\.\.\.|…).{0,20}\b(?:existing|unchanged|omitted|remaining|rest|same as|other)\b`,
    String.raw`\b(?:existing|unchanged|omitted|remaining|rest of)\b.{0,30}(?:\.\.\.|…)`,
    "characters removed to save room",
    String.raw`(?:以下|残り|既存|その他|他の).{0,20}(?:省略|同じ|そのまま|変更なし|変更無し)(?:です|します)?[^\p{L}]*$|中略|以下略`,
    String.raw`(?:остальн|существующ|прежн).{0,40}(?:без изменений|не измен\p{L}*|тот же|как было|код|кода)[^\p{L}]*$`,
  ].join("|"),
  "iu",
);

export const SURE_ELISION = /\.\.\.|…|unchanged|省略|без изменений/i;

/** How a model itself labels code that only shows its change in use. */
export const USAGE_EXAMPLE = /example|usage|\btest|使用例|テスト|пример|провер/i;

/** How a model opens output that it has made up: a label, a block that is not js, or our own markers. */
export const INVENTED_OUTPUT =
  /^[ \t*#>_]*(?:(?:the )?(?:output|result|observation|response|returns?|prints?)\b[^\n]{0,30}:|(?:出力|実行結果|結果|вывод|результат)[^\n]{0,10}[:：]|<(?:tool_response|output|observation|result)>|\[(?:Last expression|\w+ returned)\]|Exit code:|\d+: |```(?:text|txt|output|console|plaintext|json)?[ \t]*\n)/im;

/** What a model puts before the path above a block. */
export const PATH_LABEL =
  /^(?:(?:new|updated|modified|corrected|fixed|the)\s+)*(?:file ?name|file ?path|file|path|ファイル名?|файл)?\s*[:：]?\s+/i;

/** How a model opens a test run that never happened. */
export const INVENTED_RUN =
  /^[ \t*#>_]*(?:\$ \S|(?:test |expected )?(?:output|results?)\W*:|running (?:the )?tests?\b|exit code\b|[✔✓✖] |(?:PASS|FAIL|OK)(?:ED)?(?:[ \t]*$|:| +\S+[./]\w)|ok \d|Ran \d+ tests?|\d+ (?:tests? )?pass(?:ed|ing)\b|(?:実行結果|出力|вывод|результат)[:：])/im;
