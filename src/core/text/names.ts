/** Patterns for finding a symbol by its name in plain text. */
import { escapeRegExp } from "../util";

/** What stands before a name where it is declared. */
export const DECLARES = String.raw`\b(class|const|def|enum|fn|func?|function|interface|let|struct|trait|type|var)\s+`;

/** `Cart.total()` is found as `total`. */
export function lastNameOf(symbol: string): string {
  return (
    symbol
      .replace(/\(.*$/, "")
      .split(/\.|::|#/)
      .at(-1) || symbol
  );
}

export function wordPattern(name: string): string {
  return String.raw`(?<![\p{L}\p{N}_$])${escapeRegExp(name)}(?![\p{L}\p{N}_$])`;
}
