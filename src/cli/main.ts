#!/usr/bin/env node
/** `myagent`: reads the flags. The rest is loaded only when it is needed, so that --help is quick. */
import fs from "node:fs";
import path from "node:path";
import { setTranslations, t } from "../core/l10n";
import { messageOf } from "../core/util";
import { withVisibleControls } from "../core/views/question";
import { ifPresent } from "../system/files/disk";
import { EXIT, readOptions, USAGE } from "./options";

/** This file runs from dist/cli. */
const install = path.resolve(__dirname, "../..");
const readInstalled = (file: string): Record<string, string> =>
  JSON.parse(fs.readFileSync(path.join(install, file), "utf8"));

async function main(args: string[]): Promise<number> {
  const language = (process.env.LC_ALL || process.env.LC_MESSAGES || process.env.LANG || "").slice(0, 2);
  setTranslations(
    ifPresent(() => readInstalled(`l10n/bundle.l10n.${language}.json`)),
    language,
  );
  const options = readOptions(args);
  if (options.help) console.log(USAGE);
  else if (options.version) console.log(readInstalled("package.json").version);
  else if (!options.init) return (await import("./run")).run(options, install);
  else console.log(t("Written: {0}", (await import("./init")).init(options, install).join(", ")));
  return EXIT.done;
}

// Once the reader of a pipe has gone, as `head` does, every write fails. That is no fault to report.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

void main(process.argv.slice(2))
  .catch((error) => {
    console.error(withVisibleControls(`myagent: ${messageOf(error)}`));
    return EXIT.badInput;
  })
  // Open connections would keep Node running. An empty write calls back once a pipe has taken all that came before it.
  .then((status) => process.stdout.write("", () => process.stderr.write("", () => process.exit(status))));
