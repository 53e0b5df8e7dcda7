import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `check` gives something truthy, and returns that. */
export async function waitFor(what, check, { timeout = 15_000, interval = 25 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const found = await check();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} after ${timeout / 1000} s`);
    await sleep(interval);
  }
}

/** The promise's outcome, or a rejection if that takes longer than `timeout` ms. */
export function withDeadline(what, promise, timeout) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`${what} took more than ${timeout / 1000} s`)), timeout);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}
