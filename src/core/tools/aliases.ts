/** Turns calls in other agents' vocabulary, which models are trained on, into calls of our tools. Never advertised. */
import type { Call } from "../events";
import { parsePatch, writePatch } from "../text/patch";
import { isRecord, parseJson } from "../util";
import { linesOf } from "./files";

type Args = Record<string, unknown>;
type Step = [tool: string, args: Args];

/** Lists are words with spaces between them, and are compared without case, `_` and `-`. */
interface Vocabulary {
  /** Other names of the tool. */
  names: string;
  /** Each of our arguments, with its other names. */
  args: Record<string, string>;
  /** Arguments that we have no counterpart for, and without which the call would do something else. */
  unsupported?: string;
  /** For what takes more than renaming. Undefined when our tools cannot do what is asked. */
  convert?(args: Args, given: (names: string) => unknown, alias: string): Step[] | undefined;
}

const PATH = "path file_path absolute_path target_file relative_workspace_path file filename";
const FOLDER = `${PATH} dir_path directory dir folder target_directory directory_path`;
const GREPS = "grep grep_search grep_files search_file_content ripgrep rg";
const GLOBS = "glob glob_file_search file_search find_files";
/** These hold several tools, and name one in their `command` argument. */
const EDITORS = "str_replace_editor str_replace_based_edit_tool text_editor file_editor";

const TOOLS: Record<string, Vocabulary> = {
  read_file: {
    names: "read open_file open view view_file cat read_many_files",
    args: {
      path: PATH,
      offset: "line_start start_line line_offset start_line_one_indexed",
      limit: "n_lines max_lines",
    },
    convert(args, given) {
      if (isOn(given("should_read_entire_file"))) return [["read_file", { path: args.path }]];
      const files = listOf(given("paths files file_paths") ?? (Array.isArray(args.path) ? args.path : undefined));
      const path = Array.isArray(args.path) ? undefined : args.path;
      if (files?.some(isRecord))
        return each(files, (file) => translate("read_file", isRecord(file) ? file : { path: file }));
      if (files) return [["read_file", { ...args, path, paths: files }]];
      const [start, end = given("line_end end_line end_line_one_indexed_inclusive")] =
        listOf(given("view_range")) ?? [];
      const offset = args.offset ?? start;
      const count = Number(end) - (Number(offset) || 1) + 1;
      return [["read_file", { ...args, offset, limit: args.limit ?? (count > 0 ? count : undefined) }]];
    },
  },
  list_files: {
    names: `ls list list_dir list_directory print_tree tree ${GLOBS}`,
    args: { path: FOLDER, recursive: "", max_depth: "depth" },
    convert(args, given, alias) {
      if (has(GLOBS, alias)) {
        // No tool matches names, so the answer is the folder that holds every match.
        const folder = /^[^*?[{]*(?=\/)/.exec(String(given("pattern glob_pattern query") ?? ""))?.[0];
        const path = (folder ? within(args.path, folder) : args.path) || undefined;
        return [["list_files", { path, recursive: true, max_depth: 12 }]];
      }
      const isDeep = has("print_tree tree", alias) || Number(given("depth")) > 1 || undefined;
      return [["list_files", { ...args, path: args.path || undefined, recursive: args.recursive ?? isDeep }]];
    },
  },
  search_files: {
    names: `search search_code ${GREPS}`,
    args: {
      pattern: "query search_term",
      path: FOLDER,
      regex: "is_regexp is_regex use_regex",
      max_results: "head_limit limit",
      file_pattern: "glob include include_pattern",
      context: "-C context_lines -A -B",
      ignore_case: "-i case_insensitive",
      files_only: "-l files_with_matches",
    },
    unsupported: "invert invert_match -v multiline",
    convert(args, given, alias) {
      // Cline's tool has our name, and its `regex` is the pattern itself.
      const isCline = args.pattern === undefined && typeof args.regex === "string";
      const pattern = isCline ? args.regex : args.pattern;
      const regex = isCline || (args.regex ?? ((has(GREPS, alias) && !isOn(given("fixed_strings"))) || undefined));
      const ignore_case = args.ignore_case ?? (/^false$/i.test(String(given("case_sensitive"))) || undefined);
      const files_only = args.files_only ?? (given("output_mode") === "files_with_matches" || undefined);
      return [["search_files", { ...args, pattern, regex, ignore_case, files_only, path: args.path || undefined }]];
    },
  },
  write_file: {
    names: "write write_to_file create_file create save_file",
    args: { path: PATH, content: "contents file_text text file_content", create_dirs: "" },
    unsupported: "dry_run insert_line line start_line offset prepend",
    convert(args, given) {
      const mode = String(given("mode") ?? "w");
      if (isOn(given("append")) || has("append a", mode)) return insertion(args.path, args.content, "@@");
      return has("overwrite rewrite write create w", mode) ? [["write_file", args]] : undefined;
    },
  },
  edit_file: {
    names: `edit replace str_replace str_replace_file multi_edit search_replace search_and_replace replace_in_file
      apply_diff replace_string_in_file multi_replace_string_in_file`,
    args: {
      path: PATH,
      old_string: "old_str old_text old search",
      new_string: "new_str new_text new replace",
      replace_all: "allow_multiple",
    },
    unsupported: "dry_run use_regex is_regex regex ignore_case",
    convert(args, given) {
      const edits = listOf(given("edits edit replacements")) ?? blocksIn(given("diff"));
      if (edits && (edits.length || args.old_string === undefined)) {
        const withPath = (edit: Args): Args => ({
          ...edit,
          path: lookUp(edit, PATH) || args.path,
          replace_all: flagOf(
            lookUp(edit, "replace_all allow_multiple") ?? (args.old_string ? undefined : args.replace_all),
          ),
        });
        const steps = each(edits, (edit) => (isRecord(edit) ? translate("edit_file", withPath(edit)) : undefined));
        const all = steps && [
          ...(args.old_string ? [{ ...args, replace_all: flagOf(args.replace_all) }] : []),
          ...steps.map(([, edit]) => edit),
        ];
        return all && [["edit_file", all.length > 1 ? { edits: all } : { ...all[0] }]];
      }
      const replace_all = args.replace_all ?? (Number(given("expected_replacements")) > 1 || undefined);
      // A range of lines would spare some of the occurrences.
      return isOn(replace_all) && given("start_line end_line") ? undefined : [["edit_file", { ...args, replace_all }]];
    },
  },
  move_file: {
    names: "move rename_file move_path",
    args: { path: `${PATH} from source source_path old_path`, to: "destination destination_path new_path dest" },
    unsupported: "dry_run",
  },
  delete_file: { names: "remove_file delete_path", args: { path: PATH }, unsupported: "dry_run" },
  run_command: {
    names: `bash shell exec container.exec local_shell shell_command exec_command execute_command execute_bash
      run_shell_command run_terminal_cmd run_terminal_command run_in_terminal terminal`,
    args: {
      command: "cmd",
      timeout: "timeout_seconds",
      cwd: "workdir working_directory directory dir_path",
      background: "run_in_background is_background",
      outside_sandbox: "with_escalated_permissions dangerously_disable_sandbox",
    },
    unsupported: "dry_run env stdin is_input",
    convert(args, given, alias) {
      const argv = argvOf(args.command);
      const command = argv ? commandOf(argv) : args.command;
      const patch = argv?.length === 2 && has("apply_patch", String(argv[0])) ? patchIn(argv[1]) : heredocIn(command);
      if (patch) return splitPatch(patch.text, patch.folder ? within(args.cwd, patch.folder) : args.cwd);
      // Agents with the same tool name differ in the unit, but a wait of a thousand seconds is as rare as one under a second.
      const isMs = alias !== "" && Number(given("timeout")) >= 1000;
      const ms = Number(isMs ? args.timeout : args.timeout === undefined && given("timeout_ms"));
      return [["run_command", { ...args, command, timeout: ms > 0 ? ms / 1000 : args.timeout }]];
    },
  },
  apply_patch: {
    names: "patch",
    args: { patch: "input patch_text diff content command cmd" },
    unsupported: "dry_run",
    convert(args, given) {
      const patch = patchIn(argvOf(args.patch)?.at(-1) ?? args.patch);
      const folder = given("workdir cwd");
      return patch && splitPatch(patch.text, patch.folder ? within(folder, patch.folder) : folder);
    },
  },
  ask_user: {
    names: "ask_followup_question ask_question ask_user_question request_user_input",
    args: { question: "prompt", options: "choices follow_up" },
    convert(args, given) {
      const questions = args.question === undefined && listOf(given("questions"));
      if (!questions) return [["ask_user", args]];
      return each(questions, (question) => (isRecord(question) ? translate("ask_user", question) : undefined));
    },
  },
  update_plan: {
    names: "todo_write write_todos set_todo_list",
    args: { plan: "todos steps" },
    convert(args) {
      const plan = listOf(args.plan)?.map((item) =>
        isRecord(item) ? { step: lookUp(item, "step content title description"), status: item.status } : { step: item },
      );
      return [["update_plan", { plan }]];
    },
  },
  final_answer: {
    names: "attempt_completion finish task_complete complete_task submit",
    args: { text: "result answer message summary response content" },
  },
};

const keyOf = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");
const wordsOf = (list: string): string[] => list.split(/\s+/).filter(Boolean);
const has = (list: string, name: string): boolean => wordsOf(list).map(keyOf).includes(keyOf(name));
/** Formats that are like XML give every value as text. */
const isOn = (value: unknown): boolean =>
  !/^(?:|null|false|0|"(?:false|0|)"|\{\}|\[\])$/i.test(JSON.stringify(value) ?? "");

const flagOf = (value: unknown): boolean | undefined => (value === undefined ? undefined : isOn(value));

/** The value of the first of `names` that is given. Its exact spelling wins. */
function lookUp(args: Args, names: string): unknown {
  const spelled = (name: string): unknown => Object.entries(args).find(([key]) => keyOf(key) === keyOf(name))?.[1];
  return wordsOf(names).reduce<unknown>((found, name) => found ?? args[name] ?? spelled(name) ?? undefined, undefined);
}

function listOf(value: unknown): unknown[] | undefined {
  const parsed = typeof value === "string" ? parseJson(value) : value;
  return Array.isArray(parsed) ? parsed : isRecord(parsed) ? [parsed] : undefined;
}

/** All of the items' steps, or none. */
function each(items: unknown[], stepsOf: (item: unknown) => Step[] | undefined): Step[] | undefined {
  const steps = items.map(stepsOf);
  return steps.length && steps.every((some) => some !== undefined) ? steps.flat() : undefined;
}

function within(folder: unknown, path: string): string {
  const isRooted = typeof folder !== "string" || /^\.?\/?$/.test(folder) || /^(?:[\\/]|\w:)/.test(path);
  return isRooted ? path : `${folder.replace(/\/$/, "")}/${path}`;
}

/** Cline's and Roo's SEARCH/REPLACE blocks. None unless each is whole. */
function blocksIn(diff: unknown): Args[] | undefined {
  if (typeof diff !== "string") return undefined;
  const block = /^(?::\w+_line:.*\n)*(?:-{7}\n)?([\s\S]*?\n)={7}\n((?:[\s\S]*?\n)??)[>+]{7} REPLACE\s*$/;
  const [, ...parts] = diff.split(/^[<-]{7} SEARCH>?\n/m).map((part) => block.exec(part));
  if (!parts.length || parts.includes(null)) return [];
  // The last line of a file may lack its line break, so one is matched only to delete whole lines.
  return parts.map((part) => {
    const [, old = "", next = ""] = part ?? [];
    return next ? { old_string: old.slice(0, -1), new_string: next.slice(0, -1) } : { old_string: old, new_string: "" };
  });
}

/** A hunk with no context adds lines at the end of the file, or after the line that its header numbers. */
function insertion(path: unknown, text: unknown, header: string): Step[] | undefined {
  if (typeof path !== "string" || /[\r\n]/.test(path) || typeof text !== "string") return undefined;
  return [["apply_patch", { patch: writePatch("Update", path, [header, ...linesOf(text).map((line) => `+${line}`)]) }]];
}

function argvOf(command: unknown): string[] | undefined {
  const list = listOf(command);
  return list?.length && list.every((word) => typeof word !== "object") ? list.map(String) : undefined;
}

/** A script is taken out of `bash -lc`, so that the command rules see what really runs. */
function commandOf(argv: string[]): string {
  const [program = "", ...rest] = argv;
  const isScript =
    /^(?:(?:\/usr)?\/bin\/)?(?:ba|z|da)?sh$/.test(program) && /^-(?:l -|l)?c$/.test(rest.slice(0, -1).join(" "));
  if (isScript) return rest.at(-1) ?? "";
  // A quote goes between double quotes, not after a backslash, which PowerShell would take for the end of the string.
  const quoted = (word: string): string => `'${word.replace(/['‘’‚‛]/g, `'"$&"'`)}'`;
  return argv
    .map((word, index) => ((index ? /^[\w./-][\w./:=+-]*$/ : /^[\w./-]+$/).test(word) ? word : quoted(word)))
    .join(" ");
}

interface PatchText {
  text: string;
  folder?: string;
}

function patchIn(value: unknown): PatchText | undefined {
  return typeof value === "string" ? (heredocIn(value) ?? { text: value }) : undefined;
}

function heredocIn(command: unknown): PatchText | undefined {
  const start =
    /^\s*(?:cd +(["']?)([^"'\n&;|$`~]+?)\1 *&& *)?apply_?patch *(?:<<-? *(["']?)(\w+)\3 *\r?\n|'(?=[^']*'\s*$))/;
  const match = typeof command === "string" && start.exec(command);
  if (!match) return undefined;
  const [opening, , folder, , end = "'"] = match;
  const text = command.slice(opening.length).trimEnd();
  return { text: text.endsWith(end) ? text.slice(0, -end.length) : text, folder };
}

function splitPatch(patch: string, folder: unknown): Step[] {
  try {
    const files = parsePatch(patch);
    if (files.length === 1 && !folder) return [["apply_patch", { patch }]];
    return files.map(({ kind, path, body }) => [
      "apply_patch",
      { patch: writePatch(kind, within(folder, path), body) },
    ]);
  } catch {
    // The tool reads it again, and reports the cause.
    return [["apply_patch", { patch }]];
  }
}

function renamed({ args }: Vocabulary, written: Args): Args {
  return Object.fromEntries(Object.entries(args).map(([name, others]) => [name, lookUp(written, `${name} ${others}`)]));
}

function translate(tool: string, written: Args, alias = ""): Step[] | undefined {
  const vocabulary = TOOLS[tool];
  if (!vocabulary || wordsOf(vocabulary.unsupported ?? "").some((name) => isOn(lookUp(written, name))))
    return undefined;
  const args = renamed(vocabulary, written);
  return vocabulary.convert ? vocabulary.convert(args, (names) => lookUp(written, names), alias) : [[tool, args]];
}

function translateEditor(written: Args): Step[] | undefined {
  const { command, insert_line: line } = written;
  if (command === "insert" && /^\d+$/.test(String(line))) {
    return insertion(lookUp(written, PATH), lookUp(written, "insert_text new_str"), `@@ -${line},0 +${line} @@`);
  }
  if (command === "view" && /(?:^|\/)\.?$/.test(String(written.path))) return translate("list_files", written);
  const tool = has("view create str_replace", String(command)) && aliasedTool(String(command));
  return tool ? translate(tool, written) : undefined;
}

const ALIASES = new Map(
  Object.entries(TOOLS).flatMap(([tool, { names }]) => wordsOf(`${tool} ${names}`).map((name) => [keyOf(name), tool])),
);
const aliasedTool = (name: string): string | undefined => ALIASES.get(keyOf(name));

/** Without the namespace, call number or leaked tokens that some models put around a name. */
function bareName(name: string): string {
  return name.trim().replace(/^(?:functions|repo_browser|default_api|tools?)[.:]|:\d+$|<\|.*$/gs, "");
}

/** Whether `name` is one of `names`, or stands for one. */
export function isKnownName(name: string, names: readonly string[]): boolean {
  const bare = bareName(name);
  return [name, bare, has(EDITORS, bare) ? "read_file" : aliasedTool(bare)].some(
    (each) => each && names.includes(each),
  );
}

/** The calls of our tools that `call` stands for. One that needs nothing, or cannot be resolved, comes back as it is. */
export function resolveCall(call: Call, names: readonly string[]): Call[] {
  const name = names.includes(call.name) ? call.name : bareName(call.name);
  const isReal = names.includes(name);
  if (isReal && !Object.hasOwn(TOOLS, name)) return [{ ...call, name }];
  const tool = aliasedTool(name);
  const written = argumentsOf(call.arguments, tool);
  if (!written) return [call];
  const steps = has(EDITORS, name) ? translateEditor(written) : translate(tool ?? "", written, isReal ? "" : name);
  if (!steps?.every(([each]) => names.includes(each))) {
    // Our own tool would ignore the argument and run. Under a name that no tool has, the call fails instead.
    const known = isReal ? Object.entries(TOOLS[name]?.args ?? {}).flat() : undefined;
    const lost = Object.keys(written).filter((key) => known && !has(known.join(" "), key));
    return [lost.length ? { ...call, name: `${name}_with_${lost.join("_")}` } : call];
  }
  const isSame = ([each, args]: Step): boolean =>
    each === call.name &&
    Object.entries(args).every(
      ([key, value]) => value === undefined || JSON.stringify(value) === JSON.stringify(written[key]),
    );
  if (steps.length === 1 && steps.every(isSame) && !isBarePatch(call.arguments)) return [call];
  const { id, extra } = call;
  return steps.map(([each, args], index) => ({
    id,
    name: each,
    arguments: JSON.stringify(args),
    ...(index === 0 && extra !== undefined && { extra }),
  }));
}

const isBarePatch = (json: string): boolean => /^\s*(?:"|\[|\*\*\*|apply_patch)/.test(json);

function argumentsOf(json: string, tool: string | undefined): Args | undefined {
  const value = parseJson(json.trim() || "{}");
  if (isRecord(value)) return value;
  // apply_patch was trained as a tool that takes plain text.
  return tool === "apply_patch" && isBarePatch(json) ? { patch: value ?? json } : undefined;
}
