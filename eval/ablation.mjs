// MyAgent with one part taken out. No setting weakens the product, so a copy of its source is changed and built.
import fs from "node:fs";
import path from "node:path";
import { projectRoot } from "../scripts/lib/paths.mjs";
import { scratchFolder } from "../scripts/lib/scratch.mjs";

/** For each part, the one expression that puts it to use. It is replaced by `false`. */
export const PARTS = {
  briefing: { file: "src/core/briefing/brief.ts", expression: "attachments.length > 0" },
  retries: { file: "src/core/loop/decide.ts", expression: "failure && wouldAct && mayReturn" },
  "take-back": { file: "src/core/loop/take-back.ts", expression: "isSmall(await model.traits())" },
  "stall-watch": { file: "src/core/loop/facts.ts", expression: "await stall.check()" },
};

const NOT_COPIED = ["node_modules", ".git", ".vscode-test", "eval", "test"];

export function sourceWithout(part) {
  const { file, expression } = PARTS[part];
  const pieces = fs.readFileSync(path.join(projectRoot, file), "utf8").split(expression);
  if (pieces.length !== 2) throw new Error(`${file} must hold "${expression}" once. Update eval/ablation.mjs.`);
  return pieces.join("false");
}

/** Returns the folder of a copy of the project that lacks this part. */
export function copyWithout(part) {
  const { folder } = scratchFolder("ablation");
  for (const name of fs.readdirSync(projectRoot).filter((each) => !NOT_COPIED.includes(each)))
    fs.cpSync(path.join(projectRoot, name), path.join(folder, name), { recursive: true });
  fs.symlinkSync(path.join(projectRoot, "node_modules"), path.join(folder, "node_modules"), "junction");
  fs.writeFileSync(path.join(folder, PARTS[part].file), sourceWithout(part));
  return folder;
}
