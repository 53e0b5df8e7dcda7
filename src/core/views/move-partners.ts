import type { Change } from "../log/changes";

/** The SHA-256 of no bytes. */
const EMPTY_FILE = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

const nameOf = ({ path }: Change): string => path.slice(path.lastIndexOf("/") + 1);

/**
 * For each file, those that must be reverted with it. Each content that left a file is paired with one file in which it
 * arrived: first among those of the same name, then among the rest.
 */
export function movePartners(changes: readonly Change[]): Map<string, string[]> {
  const partners = new Map<string, string[]>();
  const link = (from: string, to: string): unknown => partners.set(from, [...(partners.get(from) ?? []), to]);
  const [departed, arrived] = [new Set<Change>(), new Set<Change>()];
  for (const keyOf of [nameOf, () => ""]) {
    const departures = new Map<string, Change[]>();
    for (const change of changes) {
      // Filling an empty file moves nothing.
      if (!change.before || departed.has(change) || (change.before === EMPTY_FILE && change.after)) continue;
      const key = change.before + keyOf(change);
      if (!departures.has(key)) departures.set(key, []);
      departures.get(key)?.push(change);
    }
    for (const arrival of changes) {
      if (!arrival.after || arrived.has(arrival)) continue;
      const waiting = departures.get(arrival.after + keyOf(arrival)) ?? [];
      const at = waiting.findLastIndex(({ path }) => path !== arrival.path);
      const [departure] = at < 0 ? [] : waiting.splice(at, 1);
      if (!departure) continue;
      departed.add(departure);
      arrived.add(arrival);
      link(arrival.path, departure.path);
      if (departure.after === null) link(departure.path, arrival.path);
    }
  }
  return partners;
}
