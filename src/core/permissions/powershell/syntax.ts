/**
 * Reads PowerShell into the commands that it would run. Plain commands, pipes and chains are read exactly. Of anything
 * else it finds every command, and perhaps more, and marks the script opaque. Where it could be wrong, it says unparsed.
 */
import { type Script, UNKNOWN_PROGRAM, type Word } from "../script";
import { cmdletNamed } from "./names";
import { asPassedToProgram } from "./programs";

const BLANK = /[ \t]+|`(\r\n?|[\n \t])|#[^\r\n]*|<#.*?#>/sy;
/** Straight after an operator or a number, `#` may as well be part of a command's name. */
const DOUBTFUL_COMMENT = /(?<=[^\s&(),;{|}'"])<?#/y;
/** Spaces, dashes and controls to which PowerShell gives a meaning, and which only a string may hold here. */
const EXOTIC = /[^\S \t\r\n]|[\0\u0085–—―]/;
const WORD_END = /[ \t\r\n&(),;{|}<>]|$/y;
/** At the start of a word these are tokens of their own, and another word begins after them. */
const SPLITS_OFF = /\]|\.[$'‘’‚‛"“”„]/y;
const QUOTE = /['‘’‚‛"“”„]|@['‘’‚‛"“”„][ \t]*(\r\n?|\n)/y;
const SINGLE = /['‘’‚‛]/;
const GROUP = /[$@]?\(|@?\{/y;
const VARIABLE = /\$(\{[^}`]*\}|[$^?]|[\p{L}\p{N}_]([\p{L}\p{N}_?]|:(?!:))*)/uy;
const REDIRECT = /[1-6*]?>(&[12]|>)?/y;
/** It ends at a dot, so that even a program gets `-Dfile.name` as two words. */
const PARAMETER = /-[\p{L}_?][^\s&(),;{|}<>.[:'‘’‚‛"“”„]*(?=[\s&(),;{|}<>.[:]|$)/uy;

const KEYWORD =
  /((function|filter)[ \t]+[\w:.-]+|if|elseif|else|try|catch|finally|trap|foreach|for|in|while|do|until|switch|param|begin|process|end|clean|return|throw|exit|break|continue)(?=[\s&(),;{|}]|$)/iy;
/** Statements with a grammar of their own, and labels. */
const UNREAD = /(class|enum|data|using|workflow|configuration|dynamicparam|function|filter)(?=[\s({]|$)|switch\s+-|:/iy;
const NUMBER = /(0x[\da-f]+|\d*\.?\d+(e[+-]?\d+)?)[dl]?([kmgtp]b)?(?![\w\\]|\.[a-z])/iy;
const TYPE = /\[[\w.]+((\[[\w., [\]]*\])?\]|(?=\())/y;
const MEMBER = /(\??\.|::)[ \t]*[\p{L}_][\p{L}\p{N}_]*/uy;
const UNARY = /-[a-z]+|[-+!,[]/iy;
const BINARY = /(\?\?|[-+*/%])?=|\.\.|::|\?\?|[*/%?:\].]/y;
const HASH_KEY = /[\p{L}_][\p{L}\p{N}_]*[ \t]*=/uy;
/** Ends just before the parenthesis of a method that runs code, or whose name is worked out. */
const RUNS_CODE =
  /(\.|::)[ \t]*(invoke\w*|start|create|newscriptblock|expandstring|addscript|addcommand|run|exec|shellexecute|\$\w+|['"].*['"]|\(.*\))?$/i;
const ESCAPES: Record<string, string> = { 0: "\0", a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Windows takes either slash, and the rules know one. */
function wordOf(text: string, expands = false): Word {
  return { value: text.replaceAll("\\", "/"), expands, glob: false };
}

export function readPowerShell(source: string, script: Script): void {
  new PowerShellReader(source, script).statements();
}

class PowerShellReader {
  private at = 0;

  constructor(
    private readonly source: string,
    private readonly script: Script,
  ) {}

  /** Up to and including `closer`. */
  statements(closer?: string, isHashTable = false): void {
    let previous: Word[] = [];
    let input: Word[] | undefined;
    let followsValue = false;
    for (this.skipBlanks(); this.at < this.source.length; this.skipBlanks()) {
      const mark = this.take(/&&|\|\|?|[;\r\n)}]/y);
      if (mark) {
        if (mark === closer) return;
        if (mark === ")" || mark === "}") this.script.unparsed = true;
        if (mark === "|") input = previous;
        followsValue = false;
      } else if (!input && this.keywordOrOperator(followsValue, isHashTable)) {
        this.opaque("complex PowerShell syntax");
        followsValue = this.source[this.at - 1] === "]";
      } else {
        const value = input ? undefined : this.value();
        previous = value ? [{ ...wordOf("echo"), cmdlet: "write-output" }, value] : this.command();
        if (input) this.script.piped.set(previous, input);
        [input, followsValue] = [undefined, Boolean(value)];
      }
    }
    if (closer || input) this.script.unparsed = true;
  }

  private keywordOrOperator(followsValue: boolean, isHashTable: boolean): boolean {
    if ((isHashTable && this.take(HASH_KEY)) || this.take(KEYWORD)) return true;
    if (followsValue && (this.redirect() || (!this.sees(/\.\s/y) && this.take(BINARY)))) return true;
    // After a value, `&` starts a job. After a block, it calls what follows.
    if (this.sees(UNREAD) || (followsValue && this.sees(/&/y))) this.script.unparsed = true;
    if (this.sees(TYPE) || !this.take(UNARY)) return false;
    // Then it was the start of a command's name.
    if (this.sees(/`\S|&/y)) this.script.unparsed = true;
    return true;
  }

  /** One operand of an expression, with its members. */
  private value(): Word | undefined {
    const start = this.at;
    const variable = this.variable();
    const isRead = variable || this.group() || this.take(TYPE) || this.take(NUMBER);
    const text = isRead ? undefined : this.string();
    if (!isRead && !text) return undefined;
    this.opaque("complex PowerShell syntax");
    if (text) this.script.mentions.push(text);
    const assigned = variable && this.sees(/[ \t]*=[ \t]*(?:'([^']*)'|"([^"`]*)"|(\$[\w:]+))[ \t]*(?:[;\r\n]|$)/y);
    if (assigned) this.script.variables.set(variable.slice(1).toLowerCase(), wordOf(assigned.slice(1).join("")).value);
    while (this.take(MEMBER));
    return text ?? wordOf(this.source.slice(start, this.at), true);
  }

  private command(): Word[] {
    const operator = this.take(/&|\.(?=[\s$({])/y);
    if (operator === ".") this.opaque("complex PowerShell syntax");
    this.skipBlanks();
    const isBlock = this.sees(/\{/y);
    const name = this.word();
    const cmdlet = name.expands ? undefined : cmdletNamed(name.value);
    const isFirst = !this.script.commands.length && !this.script.opaque;
    const rest = this.arguments(Boolean(cmdlet));
    const words = cmdlet
      ? [{ ...name, glob: false, cmdlet }, ...rest.map(asPassedToCmdlet)]
      : [name, ...asPassedToProgram(name, rest, this.script)];
    if (!isBlock) this.script.commands.push(words);
    if (isFirst) this.script.startsPlainly = !this.sees(/[|&](?!&)/y);
    if (this.take(/&(?!&)/y)) this.opaque("a background job");
    return words;
  }

  private arguments(isCmdlet: boolean): Word[] {
    const words: Word[] = [];
    let continuesList = false;
    for (this.skipBlanks(); !this.sees(/[\r\n;|&)}]|$/y); this.skipBlanks()) {
      if (this.redirect()) continue;
      if (this.take(/,/y)) {
        continuesList = true;
        do this.skipBlanks();
        while (this.take(/[\r\n]/y));
        continue;
      }
      const parameter = continuesList ? undefined : this.take(PARAMETER);
      if (!parameter) words.push({ ...this.word(), ...(continuesList && { continuesList }) });
      else words.push(...this.parameter(parameter, isCmdlet));
      continuesList = false;
    }
    // It stops the parsing of a program's arguments even when it is quoted.
    if (words.some(({ value }) => value.startsWith("--%"))) this.script.unparsed = true;
    return words;
  }

  /** `-Path:x` is two words to a cmdlet, and one to a program. */
  private parameter(name: string, isCmdlet: boolean): Word[] {
    if (EXOTIC.test(name)) this.script.unparsed = true;
    if (/[`$]/.test(name) || this.sees(/[<>]/y)) this.opaque("complex PowerShell syntax");
    const word: Word = { ...wordOf(name, /[`$]/.test(name)), isParameter: true };
    if (!this.take(/:/y)) return [word];
    if (this.sees(/[\s;|&),}<>#]|$/y)) {
      this.opaque("complex PowerShell syntax");
      return [word];
    }
    const value = this.word();
    return isCmdlet ? [word, value] : [{ ...value, value: `${word.value}:${value.value}` }];
  }

  private redirect(): boolean {
    const operator = this.take(REDIRECT);
    if (!operator || operator.includes("&")) return Boolean(operator);
    this.skipBlanks();
    if (this.take(/\$null(?=[\s;|)}]|$)/iy)) return true;
    this.opaque("a redirect to or from a file");
    this.script.redirects.push({ target: asPassedToCmdlet(this.word()), writes: true });
    return true;
  }

  /** Always moves on, unless the source has ended. */
  private word(): Word {
    const start = this.at;
    const isGroup = this.group();
    const quoted = isGroup ? undefined : this.string();
    if (isGroup || quoted) {
      // Here a word that starts with a quote ends with it: 'a'b is two words.
      if (!this.sees(WORD_END)) this.opaque("complex PowerShell syntax");
      const hasMember = Boolean(this.sees(/[.[]|::/y));
      while (this.take(MEMBER));
      if (this.sees(/\[|(\??\.|::)(?![\w/\\])/y)) this.script.unparsed ||= !this.take(/\[-?\d+\]/y);
      return quoted && !hasMember ? quoted : wordOf(this.source.slice(start, this.at), true);
    }
    const word = this.bareWord();
    if (this.at === start) {
      this.script.unparsed = true;
      this.take(/./sy);
    }
    return word;
  }

  private bareWord(): Word {
    const startsAsVariable = Boolean(this.sees(/[$@]/y));
    let [text, expands, glob] = ["", startsAsVariable, false];
    if (startsAsVariable) this.opaque("a variable");
    if (this.sees(SPLITS_OFF)) this.script.unparsed = true;
    while (!this.sees(WORD_END)) {
      // After `$name` or a number, PowerShell may or may not have begun another token.
      if (this.sees(/[#'‘’‚‛"“”„]/y) && (startsAsVariable || /^[-+]?[\d.]+$/.test(text))) this.script.unparsed = true;
      // Written for another shell, where this escapes the quote.
      if (text.endsWith("\\") && this.sees(QUOTE)) this.opaque("a backslash before a quote");
      const part = (this.sees(/@/y) ? undefined : this.string()) ?? this.expansion();
      const character = part ? "" : (this.escape() ?? this.take(/./sy) ?? "");
      if (EXOTIC.test(character)) this.script.unparsed = true;
      text += part?.value ?? character;
      expands ||= Boolean(part?.expands);
      glob ||= /[*?[]/.test(character);
    }
    // PowerShell would go on with the word, but this reads a redirect, which is the more careful.
    if (this.sees(/>/y)) this.opaque("a redirect to or from a file");
    if (this.sees(/>\S*[#'‘’‚‛"“”„]/y) || this.sees(/</y)) this.script.unparsed = true;
    return { ...wordOf(text, expands || text.startsWith("~")), glob };
  }

  private string(): Word | undefined {
    const opener = this.take(QUOTE);
    if (!opener) return undefined;
    const isLiteral = SINGLE.test(opener);
    const quote = isLiteral ? /['‘’‚‛]/y : /["“”„]/y;
    const isHere = opener.startsWith("@");
    const closer = isHere ? new RegExp(`(\\r\\n?|\\n|(?<=[\\r\\n]))${quote.source}@`, "y") : quote;
    let [text, expands] = ["", false];
    while (this.at < this.source.length) {
      if (this.take(closer)) {
        const doubled = isHere ? undefined : this.take(quote);
        if (!doubled) return wordOf(text, expands);
        text += doubled;
        continue;
      }
      const expansion = isLiteral ? undefined : this.expansion();
      expands ||= Boolean(expansion);
      text += expansion?.value ?? (isLiteral ? undefined : this.escape()) ?? this.take(/./sy);
    }
    this.script.unparsed = true;
    return wordOf(text, expands);
  }

  private escape(): string | undefined {
    const escaped = this.take(/`./sy)?.slice(1);
    if (escaped === undefined) return undefined;
    this.opaque("a backtick");
    if (/[u\r\n]/.test(escaped)) this.script.unparsed = true;
    return ESCAPES[escaped] ?? escaped;
  }

  /** A variable or `$(…)` inside a string or a word. */
  private expansion(): Word | undefined {
    const start = this.at;
    if (!this.variable() && !(this.sees(/\$\(/y) && this.group())) return undefined;
    const text = this.source.slice(start, this.at);
    // Here PowerShell finds the end by counting parentheses, quoted or not, and then halves doubled quotes.
    if (text.startsWith("$(") && (!closesAtItsEnd(text) || /["“”„`]["“”„]/.test(text))) this.script.unparsed = true;
    return wordOf(text, true);
  }

  private variable(): string | undefined {
    const name = this.take(VARIABLE);
    if (!name) {
      if (this.sees(/\$[{:]/y)) this.script.unparsed = true;
      return undefined;
    }
    this.opaque("a variable");
    if (/^\$\{?(alias|function):/i.test(name)) this.script.commands.push([UNKNOWN_PROGRAM]);
    // ${C:\file} is the file's content.
    if (/^\$\{[a-z]:/i.test(name)) this.script.mentions.push(wordOf(name.slice(2, -1)));
    return name;
  }

  private group(): boolean {
    const before = this.source.slice(Math.max(0, this.at - 80), this.at);
    const opener = this.take(GROUP);
    if (!opener) return false;
    this.opaque(opener.endsWith("{") ? "a script block" : "a substitution");
    if (opener === "(" && RUNS_CODE.test(before) && !/(\s|\.)\.[ \t]*$|\.[ \t]+$/.test(before))
      this.script.commands.push([UNKNOWN_PROGRAM]);
    this.statements(opener.endsWith("{") ? "}" : ")", opener === "@{");
    return true;
  }

  private skipBlanks(): void {
    if (this.sees(DOUBTFUL_COMMENT)) this.script.unparsed = true;
    for (let blank = this.take(BLANK); blank; blank = this.take(BLANK))
      if (/^#requires/i.test(blank)) this.opaque("#requires");
  }

  private opaque(reason: string): void {
    this.script.opaque ??= reason;
  }

  /** `pattern` must be sticky. */
  private sees(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    return pattern.exec(this.source);
  }

  private take(pattern: RegExp): string | undefined {
    const text = this.sees(pattern)?.[0];
    this.at += text?.length ?? 0;
    return text;
  }
}

/** A cmdlet expands wildcards and `~` itself, so quotes do not stop it. A backtick is a wildcard's escape. */
function asPassedToCmdlet(word: Word): Word {
  const glob = /[*?[`]/.test(word.value);
  return { ...word, expands: word.expands || word.value.startsWith("~"), glob: glob && "windows" };
}

function closesAtItsEnd(text: string): boolean {
  let depth = 0;
  for (const { 0: bracket, index } of text.matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth === 0) return index === text.length - 1;
  }
  return false;
}
