import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL("../..", import.meta.url)),
    include: ["test/browser/*.test.mjs"],
    // One worker that keeps its modules, so that every file uses the same editor.
    maxWorkers: 1,
    isolate: false,
    // The first test also waits for the editor to start.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 15_000 } },
    reporters: ["verbose"],
  },
});
