// The licences of the bundled packages ask to travel with them.
import fs from "node:fs";
import { bundledPackages } from "./bundled-packages.mjs";

/** The text of THIRD-PARTY-NOTICES.txt, given the files that esbuild read. Throws if a licence cannot be found. */
export function noticesFor(inputs) {
  const packages = bundledPackages(inputs);
  const missing = packages.filter(({ licenceFiles }) => licenceFiles.length === 0);
  if (missing.length) {
    throw new Error(
      `These are bundled, but no licence file is installed for them: ${missing.map(titleOf).join("; ")}.\n` +
        'For one that is inside another package, "npm install --save-dev NAME" brings its licence.',
    );
  }
  const noticeOf = (each) => [titleOf(each), ...each.licenceFiles.map((file) => fs.readFileSync(file, "utf8").trim())];
  return packages.map((each) => `${"-".repeat(80)}\n${noticeOf(each).join("\n\n")}\n`).join("\n");
}

function titleOf({ name, version, inside }) {
  return [name, version, inside && `(inside ${inside})`].filter(Boolean).join(" ");
}
