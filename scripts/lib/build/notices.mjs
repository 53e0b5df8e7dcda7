// The licences of the bundled packages ask to travel with them.
import fs from "node:fs";
import { bundledPackages } from "./bundled-packages.mjs";

/** The text of THIRD-PARTY-NOTICES.txt, given the files that esbuild read. Throws if a licence cannot be found. */
export function noticesFor(inputs) {
  const packages = bundledPackages(inputs);
  const missing = packages.filter(({ licenceFiles, mitHolder }) => licenceFiles.length === 0 && !mitHolder);
  if (missing.length) {
    throw new Error(
      `These are bundled, but no licence file is installed for them: ${missing.map(titleOf).join("; ")}.\n` +
        'For one that is inside another package, "npm install --save-dev NAME" brings its licence.',
    );
  }
  const noticeOf = (each) => [titleOf(each), ...licencesOf(each)];
  return packages.map((each) => `${"-".repeat(80)}\n${noticeOf(each).join("\n\n")}\n`).join("\n");
}

/** The MIT licence is the same for everyone but for its holder, so ours serves a package that ships no copy. */
function licencesOf({ licenceFiles, mitHolder }) {
  const read = (file) => fs.readFileSync(file, "utf8").trim();
  if (licenceFiles.length) return licenceFiles.map(read);
  return [
    read(new URL("../../../LICENSE", import.meta.url)).replace(/^Copyright .*/m, () => `Copyright (c) ${mitHolder}`),
  ];
}

function titleOf({ name, version, inside }) {
  return [name, version, inside && `(inside ${inside})`].filter(Boolean).join(" ");
}
