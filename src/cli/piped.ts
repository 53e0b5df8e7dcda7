/** What was piped or redirected into the program. */
import { once } from "node:events";
import fs from "node:fs";
import tty from "node:tty";
import { t } from "../core/l10n";
import { within } from "../core/util";
import { quietly } from "../system/files/disk";
import { decode } from "../system/files/encoding";
import { readAtMost } from "../system/files/streams";
import { plainOutput } from "./terminal";

const MAX_BYTES = 10 * 1024 * 1024;
/** Many programs start another with an open pipe, and never write to it. */
const SILENCE_SECONDS = 3;

/** Empty if there was nothing. With `isPatient`, a silent pipe is waited for. */
export async function readPiped(isPatient: boolean, tell: (text: string) => void): Promise<string> {
  const { stdin } = process;
  const hasBegun = once(stdin, "readable");
  if (!(await (isPatient ? hasBegun : within(SILENCE_SECONDS * 1000, hasBegun)))) {
    stdin.destroy();
    tell(t("Nothing was piped in within {0} s, so the pipe is not read. Add - to wait for it.", SILENCE_SECONDS));
    return "";
  }
  const slow = setTimeout(() => tell(t("Reading the pipe until it ends.")), SILENCE_SECONDS * 1000);
  const bytes = await readAtMost(stdin, MAX_BYTES).finally(() => clearTimeout(slow));
  if (!bytes) throw new Error(t("What was piped in is larger than 10 MB. Save it as a file, and name that."));
  const decoded = await decode(bytes);
  if (!decoded) throw new Error(t("What was piped in is not text."));
  return decoded.text.trim() ? plainOutput(decoded.text) : "";
}

/** The user's keyboard, for questions after a pipe has taken the input. Undefined where there is none. */
export function openKeyboard(): NodeJS.ReadStream | undefined {
  const device = process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty";
  return quietly(() => new tty.ReadStream(fs.openSync(device, "r+")));
}
