import { onTestFinished } from "vitest";
import { Commands } from "../../src/system/shell/commands";
import { OutputFiles } from "../../src/system/store/outputs";
import { scratch } from "./scratch.mjs";

export const exited = (code) => ({ is: "exited", code });

/** Runs one command as a task would, in this shell and in a new folder that holds `contents`. */
export async function runIn(shell, command, contents = {}) {
  const folders = scratch(contents).open(".");
  const commands = new Commands(shell);
  onTestFinished(() => commands.dispose());
  const outputs = new OutputFiles(scratch().root, (text) => text);
  const port = commands.portFor(folders, outputs, () => ({ write() {}, end() {} }));
  const request = { command, cwd: folders.resolve("."), timeoutMs: 60_000, background: false };
  const { output, state } = await port.run(request, new AbortController().signal);
  return { text: output.text, state };
}
