/** Turns what a command prints into plain lines, in bounded memory however much there is. */
import stripAnsi from "strip-ansi";
import type { Captured } from "../../core/ports/shell";
import { breakLongLines, LONGEST_LINE, type OutputFiles } from "../store/outputs";

const HELD_CHARACTERS = 32 * 1024;
const MAX_SAVED_CHARACTERS = 64 * 1024 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it cleans
const [ERASE_LINE, CONTROLS] = [/\x1b\[(?:2K|[01]?G)/g, /[^\n\x08]\x08|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g];

/** What a terminal would be left showing: no escapes, and only the last drawing of a redrawn line. */
function clean(text: string): string {
  if (text.search(CONTROLS) < 0 && !text.includes("\r")) return text;
  const lines = stripAnsi(text.replace(ERASE_LINE, "\r")).split("\n");
  return lines
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .replace(CONTROLS, "");
}

export class Capture {
  private unfinished = "";
  private head = "";
  private tail = "";
  private linesAfterHead = 0;
  private saved?: { id: string; file: string };
  private room = MAX_SAVED_CHARACTERS;

  constructor(
    private readonly outputs: OutputFiles,
    private readonly mask: (text: string) => string = String,
  ) {}

  write(text: string): void {
    const all = this.unfinished + text;
    const end = all.lastIndexOf("\n") + 1;
    this.unfinished = all.slice(end);
    if (end) this.addLines(all.slice(0, end));
    if (this.unfinished.length < HELD_CHARACTERS) return;
    const redrawn = this.unfinished.lastIndexOf("\r", this.unfinished.length - 2);
    if (redrawn > 0) this.unfinished = this.unfinished.slice(redrawn);
    else this.endLine();
  }

  /** Counts what has been printed so far as a whole line. */
  endLine(): void {
    if (this.unfinished) this.addLines(`${this.unfinished}\n`);
    this.unfinished = "";
  }

  /** Starts saving to a file, if it has not yet. */
  save(): string | undefined {
    if (!this.saved && this.room > 0) {
      this.saved = this.outputs.create();
      if (!this.saved || !this.outputs.append(this.saved.file, this.head)) this.room = 0;
    }
    return this.saved?.id;
  }

  take(): Captured {
    this.endLine();
    const savedAs = this.saved?.id;
    const tail = this.tail.slice(this.tail.length > HELD_CHARACTERS ? this.tail.indexOf("\n") + 1 : 0);
    const skipped = this.linesAfterHead - measure(tail).lines;
    if (!skipped) return { text: (this.head + tail).replace(/\n$/, ""), savedAs };
    return { text: this.head.slice(0, -1), gap: { skipped, tail: tail.slice(0, -1) }, savedAs };
  }

  private addLines(raw: string): void {
    let text = this.mask(clean(raw));
    if (measure(text).longest > LONGEST_LINE) text = breakLongLines(this.outputs.redact(text));
    if (this.head.length >= HELD_CHARACTERS) {
      this.save();
      this.linesAfterHead += measure(text).lines;
      this.tail = (this.tail + text).slice(-HELD_CHARACTERS - 1);
    } else this.head += text;
    if (!this.saved || this.room <= 0) return;
    this.room -= text.length;
    const notice = this.room > 0 ? "" : "[Output past 64 MB is not saved.]\n";
    if (!this.outputs.append(this.saved.file, text + notice)) this.room = 0;
  }
}

function measure(text: string): { lines: number; longest: number } {
  let [lines, longest, start] = [0, 0, 0];
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
    lines++;
    longest = Math.max(longest, end - start);
    start = end + 1;
  }
  return { lines, longest };
}
