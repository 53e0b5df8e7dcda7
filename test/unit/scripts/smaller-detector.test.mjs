import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";
import { expect, test } from "vitest";
import { smallerDetector } from "../../../scripts/lib/build/smaller-detector.mjs";
import { projectRoot } from "../../../scripts/lib/paths.mjs";
import { scratch } from "../scratch.mjs";

test("the detector's models are bundled as the same bytes in half the room", { timeout: 60_000 }, async () => {
  const original = path.join(projectRoot, "node_modules/jschardet/build/models/models.bin.js");
  const outfile = scratch().path("models.cjs");
  await esbuild.build({ entryPoints: [original], outfile, bundle: true, platform: "node", plugins: [smallerDetector] });

  const bundled = createRequire(import.meta.url)(outfile).readBytes();
  expect(Buffer.compare(bundled, (await import(original)).readBytes())).toBe(0);
  expect(fs.statSync(outfile).size).toBeLessThan(fs.statSync(original).size / 2);
});
