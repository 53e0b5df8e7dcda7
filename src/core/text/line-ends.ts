import { applyHunks, hunksOfArrays, splitLines } from "./hunks";

export function withLf(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function endOf(line: string | undefined): string {
  return line?.match(/\r\n?$|\n$/)?.[0] ?? "";
}

/** Turns `original` into `wanted`, which has LF line ends. Kept lines keep their ends, and new lines follow their neighbours. */
export function followLineEnds(original: string, wanted: string): string {
  if (!original.includes("\r")) return wanted;
  const lines = splitLines(original);
  const hunks = hunksOfArrays(splitLines(withLf(original)), splitLines(wanted)).map(({ start, removed, added }) => {
    const endFor = (index: number): string => {
      const beside = start + Math.min(index, removed.length - 1);
      return endOf(lines[beside]) || endOf(lines[beside - 1]) || endOf(lines[0]);
    };
    return { start, removed, added: added.map((line, index) => line.replace(/\n$/, endFor(index))) };
  });
  return applyHunks(original, hunks);
}
