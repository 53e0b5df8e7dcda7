/** A position in a text that readers share, so that one which gives up shows how far it got. */
export class Cursor {
  /** By source, since a regex literal is a new object each time that its line runs. */
  private readonly sticky = new Map<string, RegExp>();

  constructor(
    readonly text: string,
    public at = 0,
  ) {}

  get isAtEnd(): boolean {
    return this.at >= this.text.length;
  }

  /** Steps over `pattern` if it is right here. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    const regex = this.sticky.get(pattern.source) ?? new RegExp(pattern.source, "y");
    this.sticky.set(pattern.source, regex);
    return this.match(regex);
  }

  /** The same, after any white space. */
  next(pattern: RegExp): RegExpExecArray | undefined {
    const start = this.at;
    this.take(/\s*/);
    const match = this.take(pattern);
    if (!match) this.at = start;
    return match;
  }

  /** Steps past the next `pattern`. Without one, the rest of the text is used up. */
  find(pattern: RegExp): RegExpExecArray | undefined {
    const match = this.match(new RegExp(pattern.source, "g"));
    if (!match) this.at = this.text.length;
    return match;
  }

  /** Like `find`, and returns the text on the way. */
  until(pattern: RegExp): string | undefined {
    const start = this.at;
    const match = this.find(pattern);
    return match && this.text.slice(start, match.index);
  }

  private match(regex: RegExp): RegExpExecArray | undefined {
    regex.lastIndex = this.at;
    const match = regex.exec(this.text) ?? undefined;
    if (match) this.at = regex.lastIndex;
    return match;
  }
}

export function anyOf(...patterns: (RegExp | undefined)[]): RegExp {
  return new RegExp(patterns.flatMap((pattern) => (pattern ? `(?:${pattern.source})` : [])).join("|"));
}
