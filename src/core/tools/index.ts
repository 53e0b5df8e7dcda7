import { applyBlock } from "./apply-block";
import { applyPatch } from "./apply-patch";
import { askUser } from "./ask-user";
import { deleteFile } from "./delete-file";
import { editFile } from "./edit-file";
import { listFiles } from "./list-files";
import { moveFile } from "./move-file";
import { navigate } from "./navigate";
import { readFile } from "./read-file";
import { readOutput } from "./read-output";
import { renameSymbol } from "./rename-symbol";
import { runCommand } from "./run-command";
import { searchFiles } from "./search-files";
import type { Tool } from "./tool";
import { updatePlan } from "./update-plan";
import { writeFile } from "./write-file";

export const BUILT_IN_TOOLS: readonly Tool[] = [
  readFile,
  listFiles,
  searchFiles,
  writeFile,
  editFile,
  moveFile,
  deleteFile,
  renameSymbol,
  runCommand,
  readOutput,
  navigate,
  askUser,
  updatePlan,
  applyBlock,
  applyPatch,
];

export const TOOL_NAMES = BUILT_IN_TOOLS.map(({ spec }) => spec.name);
