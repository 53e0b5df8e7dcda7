/** Markdown becomes elements, never HTML, so markup in a model's text stays text. */
import { Lexer, type MarkedToken, type Token } from "marked";
import { type ComponentChildren, createContext, Fragment, type JSX } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { t } from "../core/l10n";
import { Button, CopyButton, Scrollable } from "./controls";
import { highlight } from "./highlight";
import { host } from "./host";
import { type Part, partsOf } from "./markdown-parts";

const SOURCE_SUFFIX =
  "[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|php|lua|cs|c|cc|cpp|h|hpp|sh|sql|html|s?css|vue|svelte|jsonc?|ya?ml|toml|ini|xml|md|txt|csv";
const FILE = new RegExp(
  String.raw`^((?:[\p{L}\p{N}_.@-]*/)*[\p{L}\p{N}_.-]+\.(?:${SOURCE_SUFFIX}))(?:(?::|#L)(\d+)[-:L\d]*)?$`,
  "u",
);
/** In running text, only a name with a line number is surely a file. */
const FILE_IN_TEXT = new RegExp(String.raw`((?<![\w./-])[\w./-]+\.(?:${SOURCE_SUFFIX}):\d+)`);

/** The position in the chat of the answer being shown, when its code blocks can be applied. */
const Answer = createContext<number | undefined>(undefined);
/** Commands, their output and diffs are not the text of a file. */
const NOT_A_FILE = /^(sh|bash|zsh|shell|console|terminal|powershell|cmd|output|log|diff)$/i;

export function Markdown({ text, answerAt }: { text: string; answerAt?: number }): JSX.Element {
  const parts = useMemo(() => partsOf(text), [text]);
  return (
    <Answer.Provider value={answerAt}>
      <div class="parts">
        {parts.map((part, index) => (
          <div key={index} class="markdown">
            <Blocks {...part} />
          </div>
        ))}
      </div>
    </Answer.Provider>
  );
}

function Blocks({ text, isPlain }: Part): ComponentChildren {
  return useMemo(() => {
    const tokens = isPlain ? undefined : tokensOf(text);
    return tokens?.map((token, index) => <Block key={index} token={token} />) ?? <p class="verbatim">{text}</p>;
  }, [text]);
}

/** Undefined for text that is nested too deeply for the parser's stack. */
function tokensOf(text: string): Token[] | undefined {
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    return undefined;
  }
}

/** While a reply streams, only its last block is built again. */
function Block({ token }: { token: Token }): ComponentChildren {
  return useMemo(() => element(token as MarkedToken), [token.raw]);
}

export function Code({ code, language }: { code: string; language: string }): JSX.Element {
  const html = highlight(code, language);
  const index = useContext(Answer);
  return (
    <div class="code">
      <Scrollable>
        {html === undefined ? <code>{code}</code> : <code dangerouslySetInnerHTML={{ __html: html }} />}
      </Scrollable>
      <CopyButton text={code} />
      {index !== undefined && !NOT_A_FILE.test(language) && (
        <p class="apply">
          <Button look="link" onClick={() => host.postMessage({ type: "apply", index, code })}>
            {t("Apply")}
          </Button>
        </p>
      )}
    </div>
  );
}

function fileLink(reference: string, label: ComponentChildren): ComponentChildren {
  const [, path, line] = (reference.length < 300 && FILE.exec(reference)) || [];
  return path ? (
    <Button look="link" onClick={() => host.postMessage({ type: "open", path, line: Number(line) || undefined })}>
      {label}
    </Button>
  ) : (
    label
  );
}

/** Only the character references reach the parser, so it can make nothing but text of them. */
function decoded(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (reference) => new DOMParser().parseFromString(reference, "text/html").body.textContent || reference,
  );
}

function all(tokens: Token[] = []): ComponentChildren {
  return tokens.map((token, index) => <Fragment key={index}>{element(token as MarkedToken)}</Fragment>);
}

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return <h2 class={`level-${token.depth}`}>{all(token.tokens)}</h2>;
    case "code":
      return <Code code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} />;
    case "blockquote":
      return <blockquote>{all(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item, index) => (
        <li key={index} class={item.task ? "task" : undefined}>
          {all(item.tokens)}
        </li>
      ));
      return token.ordered ? <ol start={Number(token.start) || 1}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, also by keyboard
        <table tabIndex={0}>
          <thead>
            <tr>
              {token.header.map((cell, index) => (
                <th key={index}>{all(cell.tokens)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {token.rows.map((row, line) => (
              <tr key={line}>
                {row.map((cell, index) => (
                  <td key={index}>{all(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{all(token.tokens)}</strong>;
    case "em":
      return <em>{all(token.tokens)}</em>;
    case "del":
      return <del>{all(token.tokens)}</del>;
    case "codespan":
      return fileLink(token.text, <code>{token.text}</code>);
    case "link":
      return /^https?:\/\//i.test(token.href) ? (
        <a href={token.href} title={token.href}>
          {all(token.tokens)}
        </a>
      ) : (
        fileLink(token.href, token.text)
      );
    case "text":
      return token.tokens
        ? all(token.tokens)
        : token.text.split(FILE_IN_TEXT).map((part, index) => (index % 2 ? fileLink(part, part) : decoded(part)));
    case "escape":
      return token.text;
    case "html":
      return <span class="verbatim">{token.raw}</span>;
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}
