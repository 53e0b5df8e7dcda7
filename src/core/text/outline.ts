/** Splits source into statements, and names those that define something. It goes by brackets and indentation. */
import { withLf } from "./line-ends";
import { indentOf, languageOf, type Source, scan } from "./source";

export interface Statement {
  /** `container` is a class or the like, whose members are statements too. */
  kind: "function" | "container" | "value" | "import" | "other";
  /** Empty for an import or any other statement. */
  name: string;
  /** Lines count from 0. The comments directly above run from `comment` to `start`, and `end` is exclusive. */
  comment: number;
  start: number;
  /** The first line after any decorators. */
  header: number;
  end: number;
  /** It is a key of an object, or a field of a struct, an interface or an enum. */
  isEntry?: boolean;
}

export const isCallable = ({ kind }: Statement): boolean => kind === "function" || kind === "container";

/** Whether a function is written as only a member of a class or an object could be. */
export function isMethod({ code, language }: Source, { kind, header }: Statement): boolean {
  const start = code.slice(header, header + 2).join(" ");
  if (kind !== "function") return false;
  return language === "javascript"
    ? !/^\s*(export|(async )?function|const|let|var)\b|^\s*[\w$.]+ *=|^\s*[\w$.]+\("/.test(start)
    : /\(\s*(&(mut )?)?(self|cls)\b/.test(start);
}

const DECORATOR =
  /^\s*(@(?!interface|media|import|use|keyframes|font-face)\w|#\[|\[[A-Z]\w*(\(.*\))?\]\s*$|template\s*<)/;
const CONTINUES =
  /^\s*([)\]}{?|&]|\.(?!\.)|(else|elif|elsif|except|finally|catch|rescue|ensure|end|fi|done|esac|where)\b)/;
const IMPORT =
  /^\s*(import\s*[^\s(.]|import \(|from\s+\S+\s+import\b|#\s*include\b|using\s+[\w.]+;|(pub\s+)?use\s+\w|require(_relative)?[ (]+"+\)?;?\s*$|(const|let|var)\s[^=]+=\s*require\([^()]*\)[\w.]*;?\s*$)/;
const MODIFIERS =
  /^\s*((export|default|declare|public|private|protected|internal|static|abstract|final|sealed|open|override|partial|async|unsafe|local|data|readonly|suspend|pub(\([\w ]+\))?)\s+)*/;
const NAME = String.raw`[\p{L}_$#][\p{L}\p{N}_$]*`;
const RESERVED = /^(if|for|while|switch|with|catch|return|else|try|finally|do)$/;
/** In JavaScript and Python these are ordinary names. */
const RESERVED_ELSEWHERE = /^(foreach|using|lock|match|synchronized)$/;

/** Each is tried on the statement after its modifiers. The groups, joined by dots, are the name. */
const DEFINITIONS = (
  [
    ["function", String.raw`func\s*\((?:\w+\s+)?\*?(\w+)[^)]*\)\s*(\w+)`],
    ["function", String.raw`(?:function\b\s*\*?|(?:def|fn|func|fun|sub)\s)\s*(${NAME}(?:[.:]${NAME})*[?!]?)`],
    ["container", String.raw`(?:class|namespace|module|mod|object|trait|extension)\s+(${NAME})`],
    ["container", String.raw`(impl\b[^{]*?)\s*\{`],
    ["value", String.raw`(?:interface|struct|enum|type|record|const enum|#define)\s+(${NAME})`],
    ["value", String.raw`(?:const|let|var|val)\s+(?:mut\s+)?(${NAME})`],
    ["value", String.raw`(${NAME}(?:\.${NAME})*)\??\s*(?::[^=\n]+)?(?:=(?!=)|<-)`],
  ] as const
).map(([kind, pattern]) => ({ kind, pattern: new RegExp(`^${pattern}`, "u") }));
const TYPED_FIELD = new RegExp(String.raw`^[\w<>[\],.*&: ]+[\s*&](${NAME})(?:\[\w*\])?\s*(?:=(?!=)|;)`, "u");
const HOLDS_FUNCTION = /^[^=]*=\s*(async\b\s*)?(function\b|lambda\b|(\([^()]*\)|\w+)\s*(:[^=]+)?=>)/;

const isCode = ({ code, inString }: Source, line: number): boolean => Boolean(inString[line] || code[line]?.trim());

/** The statements between two lines: by default, those at the file's top level. */
export function outline(source: Source, from = 0, to = source.lines.length): Statement[] {
  const { code, lines, depth, inString, language } = source;
  const spans: Omit<Statement, "kind" | "name">[] = [];
  let level: { depth?: number; indent: number } | undefined;
  for (let line = from; line < to; line++) {
    if (!isCode(source, line)) continue;
    const text = code[line] ?? "";
    const indent = indentOf(lines[line]).length;
    level ??= { depth: depth[line], indent };
    const open = spans.at(-1);
    const continues = language === "css" ? /^\s*[{}]/.test(text) : CONTINUES.test(text);
    const isInner = inString[line] || depth[line] !== level.depth || indent > level.indent || continues;
    const isDecorated = open && isDecorator(source, open.header);
    if (open && (isInner || isDecorated || /[\\=+&|]\s*$/.test(code[open.end - 1]?.replace(/\+\+\s*$/, "") ?? ""))) {
      if (isDecorated && !isInner) open.header = line;
      open.end = line + 1;
      continue;
    }
    let comment = line;
    while (comment > (open?.end ?? from) && lines[comment - 1]?.trim()) comment--;
    spans.push({ comment, start: line, header: line, end: line + 1 });
    level.indent = indent;
  }
  return spans.map((span) => ({ ...span, ...identify(source, span.header, span.end) }));
}

/** `@Override void run() {` is a header, not a decorator's own line. */
function isDecorator({ code, language }: Source, line: number): boolean {
  const text = code[line] ?? "";
  return language !== "css" && DECORATOR.test(text) && !/^\s*@[\w.]+(\([^()]*\))?\s+\w/.test(text);
}

function identify(source: Source, header: number, end: number): Pick<Statement, "kind" | "name"> {
  const last = Math.min(end, header + 30);
  const whole = source.code.slice(header, last).join("\n");
  const written = source.lines.slice(header, last).join("\n").trim();
  if (source.language === "css") {
    const selector = /^[^{;]+(?=\{)/.exec(written)?.[0].replace(/\s+/g, " ").trim();
    return selector ? { kind: "function", name: selector } : { kind: "other", name: "" };
  }
  if (IMPORT.test(whole)) return { kind: "import", name: "" };
  const text = whole.replace(/^\s*@[\w.]+(\([^()]*\))?\s+/, "").replace(MODIFIERS, "");
  for (const { kind, pattern } of DEFINITIONS) {
    const name = pattern.exec(text)?.slice(1).join(".");
    if (name && !(kind === "value" && RESERVED.test(name)))
      return { kind: kind === "value" && HOLDS_FUNCTION.test(text) ? "function" : kind, name };
  }
  const method = source.language === "python" ? undefined : methodName(text);
  if (method && (source.language === "javascript" || !RESERVED_ELSEWHERE.test(method)))
    return { kind: "function", name: method };
  const field = source.language === "braces" && !/^(return|package|throw)\b/.test(text) && TYPED_FIELD.exec(text)?.[1];
  if (field) return { kind: "value", name: field };
  const exported = /^\s*export\s+(default\b|(?=\{[^}]*\};?\s*$))/.exec(whole);
  if (exported) return { kind: "value", name: `export ${exported[1] || "{}"}` };
  // A route or a test is known by its first argument: app.get("/users", …), test("adds", …).
  const handler = /=>|\bfunction\b/.test(text) && /^([\w.]+)\(\s*(["'`])(.*?)\2/.exec(written);
  return handler ? { kind: "function", name: `${handler[1]}(${handler[3]})` } : { kind: "other", name: "" };
}

/** A function with no keyword, as in C, Java or a JavaScript class. It differs from a call in that a body follows. */
function methodName(text: string): string | undefined {
  const [head, accessor = "", name] =
    /^(?:(get |set )|[\w\s<>[\],.*&:?]*?[\s*&])??([#~\w$:]+)\s*(?:<[^()]*>)?\(/.exec(text.slice(0, 300)) ?? [];
  if (!head || !name || RESERVED.test(name) || RESERVED.test(head.split(/\s/)[0] ?? "")) return undefined;
  let at = head.length;
  for (let open = 1; open && at < text.length; at++) open += text[at] === "(" ? 1 : text[at] === ")" ? -1 : 0;
  return /^\s*(:|=>|[^;=(){}.]*\{)/.test(text.slice(at)) ? accessor + name : undefined;
}

/** The lines between a container's opening and its close. Undefined when it has no lines of its own. */
export function bodyOf(source: Source, { header, end }: Statement): { from: number; to: number } | undefined {
  const { code, lines, language } = source;
  const opens = language === "python" ? /[:{]\s*$/ : language === "script" ? /^/ : /\{\s*$/;
  const from = header + code.slice(header, end).findIndex((line) => opens.test(line)) + 1;
  const isClosed = indentOf(lines[end - 1]).length <= indentOf(lines[header]).length;
  const to = isClosed ? end - 1 : end;
  return from > header && from < to ? { from, to } : undefined;
}

const SUITE = /^(describe|context|suite)[.(]/;
const ENTRY = /^\s*(?:(?:pub|readonly|async)\s+)*(?:(["'])(.+?)\1\s*:|([\p{L}_$][\p{L}\p{N}_$]*))/u;

/** The methods of a class, the tests of a suite, or the entries of an object, a struct or an enum. */
export function membersOf(source: Source, statement: Statement): Statement[] {
  const { kind, name, header } = statement;
  const hasEntries = kind === "value" && /\{\s*$/.test(source.code[header] ?? "");
  const body = (kind === "container" || hasEntries || SUITE.test(name)) && bodyOf(source, statement);
  const members = body ? outline(source, body.from, body.to) : [];
  if (!hasEntries) return members;
  return members.map((member) => {
    const [, , quoted, bare] = ENTRY.exec(source.lines[member.header] ?? "") ?? [];
    const holdsFunction = /^[^:]*:\s*(async\b|function\b|.*=>)/.test(source.code[member.header] ?? "");
    const own = member.kind === "function" ? member.name : undefined;
    return {
      ...member,
      name: own ?? quoted ?? bare ?? "",
      kind: own || holdsFunction ? "function" : "value",
      isEntry: true,
    };
  });
}

function innerFunctionsOf(source: Source, statement: Statement): Statement[] {
  const body = statement.kind === "function" && bodyOf(source, statement);
  return body ? outline(source, body.from, body.to).filter(isCallable) : [];
}

export interface Definition extends Statement {
  /** The definitions around it, outermost first. */
  parents: Statement[];
}

/** Every named statement, members and inner functions included. */
export function definitionsOf(source: Source, statements = outline(source), parents: Statement[] = []): Definition[] {
  return statements
    .filter(({ name }) => name)
    .flatMap((each) => {
      const members = membersOf(source, each);
      const inner = members.length ? members : innerFunctionsOf(source, each);
      return [{ ...each, parents }, ...definitionsOf(source, inner, [...parents, each])];
    });
}

/** None for a file in a language that is not known here. */
export function definitionsIn(path: string, text: string): Definition[] {
  const language = languageOf(path);
  return language ? definitionsOf(scan(withLf(text), language)) : [];
}

/** `exports.area`, `Shape.area` and `get area` are all called `area`. */
export function shortName({ name }: Pick<Statement, "name">): string {
  return name.includes("(") ? name : name.replace(/^.*[.: ]/, "");
}

export function textOf({ lines }: Source, { start, end }: Pick<Statement, "start" | "end">): string {
  return lines.slice(start, end).join("\n");
}
