/** Output that was too long to show, kept in files so that the model and the inspector can page through it. */
import fs from "node:fs";
import path from "node:path";
import type { Outputs } from "../../core/ports/shell";
import { codeOf } from "../files/disk";

/** Longer lines are broken, so that paging by lines reaches every character. Redact first: a break could split the key. */
export const LONGEST_LINE = 2000;

export function breakLongLines(text: string): string {
  // One pattern for a whole long line would overflow the stack on a line of megabytes.
  return text
    .split("\n")
    .map((line) => (line.length > LONGEST_LINE ? (line.match(/.{1,2000}/gsu) ?? []).join("\n") : line))
    .join("\n");
}

export class OutputFiles implements Outputs {
  private next = 1;

  constructor(
    private readonly folder: string,
    readonly redact: (text: string) => string,
  ) {}

  fileOf(id: string): string | undefined {
    const file = path.join(this.folder, `${id}.txt`);
    return /^o\d+$/.test(id) && fs.existsSync(file) ? file : undefined;
  }

  /** A new, empty output. Undefined when the disk refuses. */
  create(): { id: string; file: string } | undefined {
    for (;;) {
      const id = `o${this.next++}`;
      const file = path.join(this.folder, `${id}.txt`);
      try {
        fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        fs.writeFileSync(file, "", { flag: "wx", mode: 0o600 });
        return { id, file };
      } catch (error) {
        if (codeOf(error) !== "EEXIST" || !fs.existsSync(file)) return undefined;
      }
    }
  }

  /** False when the disk refuses. */
  append(file: string, text: string): boolean {
    try {
      fs.appendFileSync(file, this.redact(text));
      return true;
    } catch {
      return false;
    }
  }

  save(text: string): string | undefined {
    const output = this.create();
    return output && this.append(output.file, breakLongLines(this.redact(text))) ? output.id : undefined;
  }

  async page(id: string, first: number, count: number): ReturnType<Outputs["page"]> {
    const file = this.fileOf(id);
    if (!file) return undefined;
    const lines: string[] = [];
    let total = 0;
    const add = (line: string): void => {
      total++;
      if (first < 0 || (total >= first && lines.length < count)) lines.push(line.replace(/\r$/, ""));
      if (first < 0 && lines.length > -first) lines.shift();
    };
    // Not readline, which also ends a line at a lone CR, and so would disagree with the offsets that a cut names.
    let unfinished = "";
    for await (const chunk of fs.createReadStream(file, "utf8")) {
      const whole = `${unfinished}${chunk}`.split("\n");
      unfinished = whole.pop() ?? "";
      whole.forEach(add);
    }
    if (unfinished) add(unfinished);
    return { lines, first: first < 0 ? total - lines.length + 1 : first, total };
  }
}
