import { parseArgs } from "node:util";
import { t } from "../core/l10n";
import { MODES, type Mode } from "../core/log/events";

export const USAGE = `Usage: myagent [request] [options]

Works on the request in the current folder. With no request, it asks for one after another.

  -i, --interactive   keep asking for requests; also understands exit, quit, reset, summary and revert
  --mode MODE         agent (the default), readOnly, or auto: no questions, and commands in a sandbox
  --yes               allow edits and commands without asking; denied and protected ones stay so
  --json              print the result as JSON on stdout, and the rest on stderr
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

export interface Options {
  request: string;
  mode: Mode;
  maxTurns?: number;
  config?: string;
  profile?: string;
  prompts?: string;
  logDir?: string;
  interactive?: boolean;
  yes?: boolean;
  json?: boolean;
  /** Also set with `undoRevert`, since neither needs a model. */
  revert?: boolean;
  undoRevert?: boolean;
  init?: boolean;
  force?: boolean;
  help?: boolean;
  version?: boolean;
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
  const mode = MODES.find((name) => name === (values.mode ?? "agent"));
  const request = positionals.join(" ").trim();
  if (!mode) throw new Error(t("{0} takes one of: {1}.", "--mode", MODES.join(", ")));
  if (turns !== undefined && !/^[1-9]\d{0,8}$/.test(turns))
    throw new Error(t("{0} takes a whole number above 0.", "--max-turns"));
  const [action, other] = (["init", "revert", "undo-revert"] as const).filter((name) => values[name]);
  if (request && action) throw new Error(t("{0} takes no request.", `--${action}`));
  if (other) throw new Error(t("{0} cannot be used with {1}.", `--${action}`, `--${other}`));
  return {
    ...rest,
    revert: rest.revert || undoRevert,
    undoRevert,
    request,
    mode,
    logDir,
    maxTurns: turns === undefined ? undefined : Number(turns),
  };
}
