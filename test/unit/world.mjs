// A core Task over in-memory ports and a scripted model.
//
//   const w = world({ files: { "a.txt": "A\n" }, script: [call("read_file", { path: "a.txt" }), "It says A."] });
//   const end = await w.run("Read a.txt");
import { CodeIndex } from "../../src/core/briefing/code-index";
import { beginTask } from "../../src/core/loop/begin";
import { carryOut } from "../../src/core/loop/clicks";
import { runTask } from "../../src/core/loop/loop";
import { OutsideWorkspace } from "../../src/core/paths/outside";
import { PermissionManager } from "../../src/core/permissions/permission-manager";
import { BUILT_IN_TOOLS } from "../../src/core/tools/index";
import { FileReview } from "../../src/core/views/file-review";
import { encode } from "../../src/model/encode";
import { homeSkillsIn } from "../../src/system/files/home-skills";
import { parser } from "./parser.mjs";

const PROMPT = "You are a coding agent.";

const SETTINGS = {
  profiles: {},
  model: "scripted",
  maxTurns: 50,
  contextWindow: 0,
  dryRun: false,
  permissions: { write_file: "auto", edit_file: "auto", run_command: "auto" },
  allowedCommands: [],
  deniedCommands: [],
  protectedPaths: [],
  editApproval: "modal",
  verifyCommand: "",
  actions: "tools",
};

export const say = (text) => ({ text, reasoning: "", calls: [], hitLimit: false });

/** A reply of [name, args] pairs. Arguments given as a string are sent as they are. */
export const calls = (...list) => ({
  ...say(""),
  calls: list.map(([name, args = {}]) => ({
    id: "reused",
    name,
    arguments: typeof args === "string" ? args : JSON.stringify(args),
  })),
});

export const js = (source) => say(`\`\`\`js\n${source}\n\`\`\``);

export const call = (name, args) => calls([name, args]);

/**
 * `script` holds the replies in order, then `fallback` answers; `summary` answers requests for a summary. Each is
 * a string, a Completion, a Failure, or a function of `complete`'s arguments. The options are fields of the world, so
 * a test may change them as it goes.
 */
export function world(options = {}) {
  const w = {
    files: {},
    settings: {},
    script: [],
    fallback: "Done.",
    summary: "Notes so far.",
    origin: "scripted",
    traits: { refused: [] },
    /** What the user answers, in order; then Cancel. */
    answers: [],
    /** Messages that the user has typed and the task has not yet taken. */
    steering: [],
    /** Decides the hunks of one FileReview. Leaving any open is closing the review. */
    review: (file) => file.openIds.forEach((id) => void file.accept(id)),
    /** The paths of each review. */
    reviews: [],
    hasSandbox: true,
    problems: [],
    /** Runs while an approved edit waits for the language servers. */
    beforeEdit() {},
    /** Tools besides the built-in ones. */
    tools: [],
    interpreter: { hasVariables: false },
    /** What a command prints. */
    print: () => "",
    exitCode: () => 0,
    /** Its background work never gets a turn. */
    codeIndex: new CodeIndex(() => new Promise(() => {})),
    events: [],
    requests: [],
    questions: [],
    commands: [],
    saved: [],
    grants: {
      commands: [],
      tools: [],
      checks: [],
      skipped: [],
      read: () => w.grants,
      add: (kind, values) => w.grants[kind].push(...values),
    },
    ...options,
    ofType: (type) => w.events.filter((event) => event.type === type),
    results: () => w.ofType("result").map(({ text }) => text),
    async run(text = "Do the task.", { mode = "agent", click, ...more } = {}) {
      const controller = new AbortController();
      w.stop = () => controller.abort();
      w.task = taskOf(w, mode, controller.signal);
      await beginTask(w.task, { ...message(text), ...more }, w.context);
      return runTask(w.task, click && ((task) => carryOut(task, click)));
    },
  };
  return w;
}

const git = {
  async status() {},
  changedLines: async () => [],
  filesShownBy: async () => [],
  async namesDiffProgram() {},
};

const message = (text) => ({ text, attachments: [], images: [] });

function taskOf(w, mode, signal) {
  const settings = { ...SETTINGS, ...w.settings };
  return {
    mode,
    settings,
    signal,
    repositorySetsCheck: Boolean(w.repositorySetsCheck),
    prompts: { tools: PROMPT, text: PROMPT, code: PROMPT, ...w.prompts },
    tools: [...BUILT_IN_TOOLS, ...w.tools],
    async refreshTools() {},
    serverInstructions: [],
    hooks: w.hooks ?? { all: [], absolute: ({ path }) => `/projects/demo/${path}` },
    homeSkills: homeSkillsIn(w.home),
    parser,
    git,
    outerRules: async () => [],
    codeIndex: w.codeIndex,
    navigator: w.navigator ?? {},
    interpreter: w.interpreter,
    grants: w.grants,
    permissions: new PermissionManager({
      settings,
      mode,
      hasSandbox: mode === "auto" && w.hasSandbox,
      grants: w.grants,
      dialect: "posix",
      files: w.ports?.workspace ?? workspaceOf(w),
      git,
      roots: ["/projects/demo"],
    }),
    // Through JSON, as in a chat's file.
    chat: { events: w.events, add: (event) => w.events.push(JSON.parse(JSON.stringify({ ...event, at: 0 }))) },
    model: w.model ?? modelOf(w),
    budget: w.budget ?? {
      take: () => (w.requests.length < (settings.monthlyRequestLimit || Infinity) ? w.requests.length + 1 : undefined),
      giveBack() {},
      record() {},
    },
    workspace: workspaceOf(w),
    shell: shellOf(w),
    outputs: outputsOf(w.saved),
    checkpoint: checkpointOf(w),
    copies: { textOf: async (hash) => hash ?? "", open: () => Promise.reject(new Error("There is no disk.")) },
    problems: { beforeEdit: async () => w.beforeEdit(), collect: async () => w.problems.splice(0) },
    reviewer: {
      async review(proposals) {
        w.reviews.push(proposals.map(({ path }) => path));
        const files = proposals.map((proposal) => new FileReview(proposal));
        for (const file of files) await w.review(file);
        return files.map((file) => file.close());
      },
    },
    approver: {
      inquire: async () => w.answers.shift(),
      async ask(question) {
        w.questions.push(question);
        const answer = w.answers.shift() ?? "cancel";
        return typeof answer === "function" ? answer() : answer;
      },
    },
    progress: { show() {}, delta() {} },
    tokenCounts: new Map(),
    takeSteering: async () => w.steering.splice(0).map(message),
    ...w.ports,
  };
}

function modelOf(w) {
  return {
    origin: w.origin,
    traits: async () => w.traits,
    learn({ window = w.traits.window, refused = [] }) {
      w.traits = { ...w.traits, window, refused: [...w.traits.refused, ...refused] };
    },
    wire: { api: "auto" },
    async complete(prompt, onDelta, signal) {
      const body = encode(prompt);
      w.requests.push(body);
      const next = body.messages[0].role === "system" ? (w.script.shift() ?? w.fallback) : w.summary;
      const reply = typeof next === "function" ? await next(body, onDelta, signal, prompt) : next;
      return typeof reply === "string" ? say(reply) : reply;
    },
  };
}

function workspaceOf({ files }) {
  return {
    resolve(path) {
      if (/^(\/|\.\.)/.test(path)) throw new OutsideWorkspace(path);
      const plain = path.replace(/^\.\/(?=.)/, "");
      return { path: plain, named: plain };
    },
    kindOf: ({ path }) => (path === "." ? "folder" : path in files ? "file" : undefined),
    stampOf: (path) => (path in files ? { size: files[path].length, version: `v${files[path]}` } : undefined),
    read: async ({ path }) => (path in files ? { text: files[path], checkWritable() {} } : undefined),
    async write({ path }, before, after) {
      if (files[path] !== before) throw new Error(`${path} has changed.`);
      files[path] = after;
    },
    async remove({ path }) {
      delete files[path];
    },
    list: async () => ({ items: Object.keys(files).map((path) => ({ path, kind: "file" })), complete: true }),
    search: async () => ({ items: [], complete: true }),
  };
}

/** A file's text stands in for its hash. */
function checkpointOf({ files }) {
  const start = { ...files };
  const edited = new Set();
  return {
    isClaimed: true,
    async ready() {},
    hashOf: async ({ path }) => files[path] ?? null,
    async edit({ path }, _, write) {
      const before = files[path] ?? null;
      const value = await write();
      edited.add(path);
      return { value, change: { path, before, after: files[path] ?? null } };
    },
    beforeProgram: async () => () => {},
    fingerprint: async () => JSON.stringify(files),
    async survey() {
      const changes = Object.keys({ ...start, ...files })
        .map((path) => ({ path, before: start[path] ?? null, after: files[path] ?? null }))
        .filter(({ before, after }) => before !== after);
      const sideEffects = changes.map(({ path }) => path).filter((path) => !edited.has(path));
      return { changes, files: changes, sideEffects, unchecked: { ignored: [], tooLarge: [] } };
    },
  };
}

function shellOf(w) {
  return {
    dialect: "posix",
    async virtualenv() {},
    async run({ command }, signal) {
      w.commands.push(command);
      const text = w.print(command);
      return {
        output: { text },
        state: signal.aborted ? { is: "stopped" } : { is: "exited", code: w.exitCode(command) },
      };
    },
    stateOf: () => undefined,
    async stop() {},
  };
}

export function outputsOf(saved) {
  return {
    save: (text) => String(saved.push(text)),
    async page(id, from, count) {
      const all = saved[id - 1]?.replace(/\n$/, "").split("\n");
      if (!all) return undefined;
      const first = from < 0 ? Math.max(1, all.length + from + 1) : from;
      return { lines: all.slice(first - 1, first - 1 + count), first, total: all.length };
    },
  };
}
