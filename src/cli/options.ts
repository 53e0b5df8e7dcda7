import { parseArgs } from "node:util";
import { t } from "../core/l10n";
import { MODES, type Mode } from "../core/log/events";
import { REASONING_EFFORTS } from "../core/settings/model-settings";

export const USAGE = `Usage: myagent [request] [options]

Works on the request in the current folder. With no request, it asks for one after another; /help lists its commands.
What is piped in goes with the request, or is the request. A lone - waits for a pipe that is slow to start.

  -i, --interactive   keep asking for requests; from a pipe, take one a line
  -c, --continue      go on with this folder's last chat
  --resume ID         go on with that chat
  --chats             list this folder's chats
  --mode MODE         agent (the default), readOnly, or auto: no questions, and commands in a sandbox
  --yes               allow edits and commands without asking; denied and protected ones stay so
  --model NAME        for this run
  --reasoning EFFORT  for this run: none, low, medium or high
  --json              print the result as JSON on stdout, and the rest on stderr
  --events            print the chat's events as JSON lines on stdout, and the rest on stderr
  --max-turns N       for each request (50)
  --config FILE       in place of ./config.json
  --profile NAME      one of the config's profiles, in place of its model
  --prompts DIR       a folder with 00-seq.txt that replaces the bundled prompt
  --log-dir DIR       where the log file goes (~/.myagent/logs)
  --revert            take back the last request's changes in this folder
  --undo-revert       take back the last revert
  --init              write a config.json to fill in and, with --prompts, the bundled prompt
  -f, --force         let --init overwrite
  -h, --help
  --version

Without a config.json: MYAGENT_BASE_URL, MYAGENT_MODEL and MYAGENT_API_KEY.
Exit status: 0 done, 1 not done or its check failed, 2 bad flags or config, 130 stopped.`;

export const EXIT = { done: 0, notDone: 1, badInput: 2, stopped: 130 };

export interface Options {
  request: string;
  /** The request has a lone `-`. */
  waitsForPipe: boolean;
  /** Without it, a chat keeps its own. */
  mode?: Mode;
  model?: string;
  reasoning?: (typeof REASONING_EFFORTS)[number];
  continue?: boolean;
  resume?: string;
  chats?: boolean;
  events?: boolean;
  maxTurns?: number;
  config?: string;
  profile?: string;
  prompts?: string;
  logDir?: string;
  interactive?: boolean;
  yes?: boolean;
  json?: boolean;
  revert?: boolean;
  undoRevert?: boolean;
  init?: boolean;
  force?: boolean;
  help?: boolean;
  version?: boolean;
}

export const needsModel = ({ revert, undoRevert, chats }: Options): boolean => !revert && !undoRevert && !chats;

/** Of each group, one flag may be given. */
const ACTIONS = ["init", "revert", "undo-revert", "chats"] as const;
const EXCLUSIVE = [
  [...ACTIONS, "continue", "resume"],
  ["json", "events"],
] as const;

export function oneOf<Name extends string>(
  flag: string,
  given: string | undefined,
  names: readonly Name[],
): Name | undefined {
  const name = names.find((each) => each.toLowerCase() === given?.toLowerCase());
  if (given !== undefined && !name) throw new Error(t("{0} takes one of: {1}.", flag, names.join(", ")));
  return name;
}

export function readOptions(args: string[]): Options {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      interactive: { ...flag, short: "i" },
      force: { ...flag, short: "f" },
      help: { ...flag, short: "h" },
      continue: { ...flag, short: "c" },
      chats: flag,
      events: flag,
      resume: text,
      model: text,
      reasoning: text,
      yes: flag,
      json: flag,
      revert: flag,
      "undo-revert": flag,
      init: flag,
      version: flag,
      mode: text,
      config: text,
      profile: text,
      prompts: text,
      "max-turns": text,
      "log-dir": text,
    },
  });
  const { "max-turns": turns, "log-dir": logDir, "undo-revert": undoRevert, ...rest } = values;
  const request = positionals
    .filter((word) => word !== "-")
    .join(" ")
    .trim();
  if (turns !== undefined && !/^[1-9]\d{0,8}$/.test(turns))
    throw new Error(t("{0} takes a whole number above 0.", "--max-turns"));
  const action = ACTIONS.find((name) => values[name]);
  if (request && action) throw new Error(t("{0} takes no request.", `--${action}`));
  for (const group of EXCLUSIVE) {
    const [one, other] = group.filter((name) => values[name]);
    if (other) throw new Error(t("{0} cannot be used with {1}.", `--${one}`, `--${other}`));
  }
  const empty = (["model", "resume"] as const).find((name) => values[name]?.trim() === "");
  if (empty) throw new Error(t("{0} must not be empty.", `--${empty}`));
  return {
    ...rest,
    undoRevert,
    request,
    waitsForPipe: positionals.includes("-"),
    mode: oneOf("--mode", values.mode, MODES),
    reasoning: oneOf("--reasoning", values.reasoning, REASONING_EFFORTS),
    logDir,
    maxTurns: turns === undefined ? undefined : Number(turns),
  };
}
