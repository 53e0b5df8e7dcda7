/** Files of one key a line, perhaps in sections. In an ignore file, the whole line is the key. */
import { indentOf } from "../text/positions";
import { Comments } from "./comments";
import type { Item, Outline } from "./item";

export function readIni(text: string): Outline {
  const ranges = [...text.matchAll(/^([ \t]*)[#;].*/gm)].map(({ 0: line, 1: margin = "", index }) => ({
    start: index + margin.length,
    end: index + line.length,
  }));
  const comments = new Comments(text, ranges);
  const items: Item[] = [];
  let section: Item | undefined;
  let previous: { item: Item; margin: number } | undefined;
  for (const { 0: line, index } of text.matchAll(/^[ \t]*[^\s#;].*/gm)) {
    const content = line.trim();
    const margin = indentOf(line).length;
    const [start, end] = [index + margin, index + margin + content.length];
    const place = { lead: comments.leadOf(start), start, head: start, end, members: [] };
    if (/^\[.*\]$/.test(content)) {
      section = { kind: "container", name: content, ...place, body: { start: end, end } };
      items.push(section);
      previous = undefined;
    } else if (previous && (margin > previous.margin || text[previous.item.end - 1] === "\\")) {
      // A value that goes on over indented lines is a list, as in setup.cfg.
      previous.item.end = end;
      previous.item.list ??= [];
      previous.item.list.push(content);
    } else {
      const item: Item = {
        kind: "value",
        name: content.replace(/^export |[=:].*/g, "").trim(),
        ...place,
        parent: section,
      };
      (section?.members ?? items).push(item);
      previous = { item, margin };
    }
    if (section?.body) section.end = section.body.end = end;
  }
  return { text, items, errors: 0, comments: comments.all, strings: [] };
}
