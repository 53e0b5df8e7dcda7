/** All that has been said, above the input. It only grows, so the terminal's own scrollback can hold it. */
import { type Component, Markdown, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { MARKDOWN_THEME } from "./theme";

/** Markdown is parsed in one go, so a longer reply is shown as plain text. */
const MAX_MARKDOWN_CHARACTERS = 100_000;

/** Gives its lines for a width. */
export type Block = (width: number) => readonly string[];

export const textBlock =
  (text: string): Block =>
  (width) =>
    text.split("\n").flatMap((line) => (line ? wrapTextWithAnsi(line.replaceAll("\t", "    "), width) : ""));

export function markdownBlock(text: string): Block {
  if (text.length > MAX_MARKDOWN_CHARACTERS) return textBlock(text);
  const options = { renderLatex: false, preserveOrderedListMarkers: true };
  return (width) =>
    new Markdown(text, 0, 0, MARKDOWN_THEME, undefined, options).render(width).map((line) => line.trimEnd());
}

/** The library ends the program at a line that is too wide, as a nested list's may be in a very narrow window. */
export const fitted = (line: string, width: number): string =>
  visibleWidth(line) > width ? truncateToWidth(line, width, "") : line;

export class Transcript implements Component {
  private blocks: Block[] = [];
  /** Those of the first `drawn` blocks, at `size`. */
  private lines: string[] = [];
  private drawn = 0;
  private size = "";

  constructor(private readonly rows: () => number) {}

  add(block: Block): void {
    this.blocks.push(block);
  }

  render(width: number): readonly string[] {
    const size = `${width} ${this.rows()}`;
    if (size !== this.size) this.keepLastScreen(width);
    this.size = size;
    if (this.drawn === this.blocks.length) return this.lines;
    const added = this.blocks.slice(this.drawn).flatMap((block) => block(width));
    // A new array, since the library takes the same one for unchanged.
    this.lines = this.lines.concat(added.map((line) => fitted(line, width)));
    this.drawn = this.blocks.length;
    return this.lines;
  }

  invalidate(): void {}

  /** After a resize the screen is drawn anew. What had scrolled off it is still in the scrollback, and is not repeated. */
  private keepLastScreen(width: number): void {
    const lines: string[] = [];
    let first = this.drawn;
    while (first > 0 && lines.length < this.rows())
      lines.unshift(...(this.blocks[--first]?.(width) ?? []).slice(-this.rows()));
    this.lines = lines.slice(-this.rows()).map((line) => fitted(line, width));
    this.blocks = this.blocks.slice(first);
    this.drawn -= first;
  }
}
