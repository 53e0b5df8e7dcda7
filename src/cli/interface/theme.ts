import type { EditorTheme, MarkdownTheme } from "@earendil-works/pi-tui";
import { type Style, styled } from "../terminal";

export const paint = (text: string, style: Style | undefined): string => styled(text, style, process.stdout);

const inStyle =
  (style?: Style) =>
  (text: string): string =>
    paint(text, style);

export const EDITOR_THEME: EditorTheme = {
  borderColor: inStyle("dim"),
  selectList: {
    selectedPrefix: inStyle("cyan"),
    selectedText: inStyle("cyan"),
    description: inStyle("dim"),
    scrollInfo: inStyle("dim"),
    noMatch: inStyle("dim"),
  },
};

export const MARKDOWN_THEME: MarkdownTheme = {
  heading: inStyle("bold"),
  link: inStyle("underline"),
  linkUrl: inStyle("dim"),
  code: (text) => (process.stdout.hasColors() ? paint(text, "cyan") : `\`${text}\``),
  codeBlock: inStyle(),
  codeBlockBorder: inStyle("dim"),
  quote: inStyle("italic"),
  quoteBorder: inStyle("dim"),
  hr: inStyle("dim"),
  listBullet: inStyle("dim"),
  bold: inStyle("bold"),
  italic: inStyle("italic"),
  strikethrough: inStyle("strikethrough"),
  underline: inStyle("underline"),
  // A model's link shows its address, and is not made clickable behind other words.
  resolveLink: () => undefined,
  showLinkUrls: true,
};
