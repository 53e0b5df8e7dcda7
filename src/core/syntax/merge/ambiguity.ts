/** Refuses a block that could as well be meant to add to the file's version as to replace it. */
import type { Item } from "../item";
import { codePhrasesOf } from "./elision";
import { likeness, minus } from "./likeness";
import { keyOf, plainText } from "./pairing";
import { groupBy, type Sides } from "./sides";
import { GIVE_WHOLE_OR_DIFF, Unmergeable } from "./unmergeable";

/** Where a name may be defined again, only shared code shows that the block means the file's definition. */
export function refuseStranger({ file, block }: Sides, old: Item, next: Item): void {
  const [, ...own] = codePhrasesOf(file, old);
  const [, ...written] = codePhrasesOf(block, next);
  if (own.length && likeness(own.join(" "), written.join(" ")) < 0.5)
    throw new Unmergeable(
      `it does not show whether its ${next.name} replaces the file's. If it does, give a diff. If it is new, give both`,
    );
}

/** A block that opens a YAML document and sets other values in part of the keys may be a second document. */
export function refuseOtherDocument({ file, block, language }: Sides): void {
  if (language.name !== "yaml" || !/^---/m.test(block.text)) return;
  const own = new Map(file.items.map((old) => [old.name, plainText(file, old)]));
  if (block.items.some((next) => !next.body && own.has(next.name) && own.get(next.name) !== plainText(block, next)))
    throw new Unmergeable(`it does not show whether it is a new document. ${GIVE_WHOLE_OR_DIFF}`);
}

/** A list with other items may be meant to replace the file's, or to add to it. */
export function refuseShorterLists(sides: Sides, old: Item, next: Item): void {
  const [lost] = minus(old.list ?? [], next.list ?? []);
  if (lost !== undefined)
    throw new Unmergeable(
      `its ${next.name} lacks ${lost.slice(0, 60)}. Give the list with all of its items, or give a diff to take one out`,
    );
  const versions = sides.language.isData ? groupBy(next.members, keyOf) : undefined;
  for (const member of old.members)
    for (const version of versions?.get(keyOf(member)) ?? []) refuseShorterLists(sides, member, version);
}
