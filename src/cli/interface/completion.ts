/** What the input offers after an @ or a /. */
import type { AutocompleteItem, AutocompleteProvider } from "@earendil-works/pi-tui";
import { withVisibleControls } from "../../core/views/question";

export interface Offers {
  commands(): Promise<{ name: string; description: string }[]>;
  paths(wanted: string): Promise<string[]>;
}

const BEGUN = /(?<![\w@.])@("[^"]*|[^\s"]*)$|^\/[\w-]*$/;

export function completionFrom(offers: Offers): AutocompleteProvider {
  async function itemsFor(begun: string): Promise<AutocompleteItem[]> {
    const wanted = begun.slice(1).replace('"', "").toLowerCase();
    if (begun.startsWith("/"))
      return (await offers.commands())
        .filter(({ name }) => name.toLowerCase().startsWith(wanted))
        .map(({ name, description }) => ({
          value: `/${name}`,
          label: withVisibleControls(`/${name}`),
          description: withVisibleControls(description),
        }));
    const paths = (await offers.paths(wanted)).filter((path) => path === withVisibleControls(path));
    return paths.map((path) => ({ value: /\s/.test(path) ? `@"${path}"` : `@${path}`, label: path }));
  }
  return {
    async getSuggestions(lines, row, column) {
      const [prefix] = BEGUN.exec(lines[row]?.slice(0, column) ?? "") ?? [];
      if (!prefix || (row > 0 && prefix.startsWith("/"))) return null;
      const items = await itemsFor(prefix);
      // Enter sends a name that is typed in full.
      const isComplete = items.some(({ value }) => value === prefix && !value.endsWith("/"));
      return items.length && !isComplete ? { items, prefix } : null;
    },
    applyCompletion(lines, row, column, { value }) {
      const line = lines[row] ?? "";
      const start = `${line.slice(0, column).replace(BEGUN, "")}${value}${value.endsWith("/") ? "" : " "}`;
      return { lines: lines.with(row, start + line.slice(column)), cursorLine: row, cursorCol: start.length };
    },
  };
}
