import fs from "node:fs";
import { vi } from "vitest";

const WRITES = ["writeFileSync", "appendFileSync"];
const OTHER_CHANGES = ["renameSync", "unlinkSync", "rmSync", "truncateSync", "chmodSync", "symlinkSync"];

/**
 * Runs `work` on a disk whose change number `at` fails, a write halfway through. With `crash`, every later change fails
 * too, as if the process had died there. Resolves to whether the failure was reached.
 */
export async function withFailure({ at, crash }, work) {
  let [count, isInside] = [0, false];
  const spies = [...WRITES, ...OTHER_CHANGES].map((name) => {
    const real = fs[name];
    return vi.spyOn(fs, name).mockImplementation((file, data, ...rest) => {
      if (isInside) return real(file, data, ...rest);
      isInside = true;
      try {
        if (count++ < at || (count > at + 1 && !crash)) return real(file, data, ...rest);
        if (count === at + 1 && WRITES.includes(name)) real(file, data.slice(0, data.length / 2), ...rest);
        throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
      } finally {
        isInside = false;
      }
    });
  });
  try {
    await work();
  } catch (error) {
    if (count <= at) throw error;
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
  return count > at;
}
