/** What other agents call each of our tools and its arguments. */
import { isRecord } from "../../util";
import { type Args, each, flagOf, has, isOn, keyOf, listOf, lookUp, type Step, within, wordsOf } from "./arguments";
import { argvOf, commandOf } from "./commands";
import { heredocIn, insertion, patchCall, patchIn, replacementsIn } from "./edits";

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
export const EDITORS = "str_replace_editor str_replace_based_edit_tool text_editor file_editor";

export const TOOLS: Record<string, Vocabulary> = {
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
      const edits = listOf(given("edits edit replacements")) ?? replacementsIn(given("diff"));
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
      if (patch) return patchCall(patch.text, patch.folder ? within(args.cwd, patch.folder) : args.cwd);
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
      return patch && patchCall(patch.text, patch.folder ? within(folder, patch.folder) : folder);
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

function renamed({ args }: Vocabulary, written: Args): Args {
  return Object.fromEntries(Object.entries(args).map(([name, others]) => [name, lookUp(written, `${name} ${others}`)]));
}

export function translate(tool: string, written: Args, alias = ""): Step[] | undefined {
  const vocabulary = TOOLS[tool];
  if (!vocabulary || wordsOf(vocabulary.unsupported ?? "").some((name) => isOn(lookUp(written, name))))
    return undefined;
  const args = renamed(vocabulary, written);
  return vocabulary.convert ? vocabulary.convert(args, (names) => lookUp(written, names), alias) : [[tool, args]];
}

export function translateEditor(written: Args): Step[] | undefined {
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
export const aliasedTool = (name: string): string | undefined => ALIASES.get(keyOf(name));
