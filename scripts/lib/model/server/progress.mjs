const INTERVAL_MS = 5000;

/** Prints a line every few seconds while a prompt is read. A prompt that is read quickly prints nothing. */
export function progressPrinter(print = console.log) {
  let printedAt = 0;
  return ({ total, cache, processed, time_ms: elapsed }) => {
    if (processed === cache) printedAt = 0;
    if (elapsed - printedAt < INTERVAL_MS) return;
    printedAt = elapsed;
    print(`  The model is reading: ${processed} of ${total} tokens`);
  };
}
