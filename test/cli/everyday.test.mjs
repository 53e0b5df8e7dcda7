// Chats that go on, commands, pipes and scripts.
import { once } from "node:events";
import http from "node:http";
import iconv from "iconv-lite";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, hold, httpError, say } from "../rig/scripted-model.mjs";
import { project } from "./rig.mjs";

const FILES = { "a.txt": "one\n" };
const edit = () => call("edit_file", { path: "a.txt", old_string: "one", new_string: "two" });
const sent = (model) => JSON.stringify(model.requests.at(-1).messages);
const linesOf = (stdout) => stdout.trim().split("\n").map(JSON.parse);

async function serve(handle) {
  const server = http.createServer(handle).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

describe("chats", () => {
  test("-c goes on after a kill, and --resume takes the start of an id", async () => {
    const { model, start, run } = await project(FILES);
    model.queue("Pelican.", edit(), hold());
    const { chat } = JSON.parse((await run(["--json", "First"])).stdout);
    const killed = start(["--yes", "Second"]);
    await model.request(3);
    killed.child.kill("SIGKILL");
    await killed.ended;
    expect((await run(["-c", "Third"])).code).toBe(0);
    expect([/Second.*two.*Third/.test(sent(model)), sent(model).includes("Pelican")]).toEqual([true, false]);
    expect((await run(["--chats"])).stdout).toMatch(new RegExp(`Second\n${chat} .* First\n$`));
    await run(["--resume", chat.slice(0, 8), "Fourth"]);
    expect(sent(model)).toMatch(/Pelican.*Fourth/);
  });

  test.each([
    [["-c", "Go"], "no chats yet"],
    [["--resume", "../x", "Go"], "has no chat ../x"],
    [["-c", "--resume", "a"], "cannot be used with"],
    [["--reasoning", "much", "Go"], "none, low, medium, high"],
    [["/comit"], "There is no command /comit"],
    [[], "Give a request"],
  ])("%j is refused, and costs no request", async (flags, words) => {
    const { model, run } = await project();
    const { code, stdout, stderr } = await run(flags);
    expect([code, model.requests.length, stdout + stderr]).toEqual([2, 0, expect.stringContaining(words)]);
  });

  test.each([
    ["readOnly", [], "one\n"],
    ["auto", [], "one\n"],
    ["readOnly", ["--mode", "auto"], "two\n"],
  ])("a chat in %s, taken up with %j, gets no freedom that was not given", async (mode, flags, text) => {
    const { files, model, run } = await project(FILES);
    await run(["--mode", mode, "Hello"]);
    model.queue(edit());
    await run(["-c", ...flags, ...(mode === "readOnly" ? ["--yes"] : []), "Change it"]);
    expect(files.read("a.txt")).toBe(text);
  });
});

describe("commands", () => {
  test("none of these costs a request, and each does its job", async () => {
    const { files, model, run } = await project({ ...FILES, Makefile: "test:\n\tgrep two a.txt\n" });
    model.queue(edit(), "Changed it.");
    await run(["--yes", "Change it"]);
    const input = "/diff\n/context\n/revert\n/check\n/undo-revert\n/export out.md\n/export a.txt\n/new\n/resume\n";
    const { stdout } = await run(["-c", "-i", "--yes"], { input });
    expect(stdout).toMatch(/- one\n\+ two\nContext: \d+ of.*Tools: \d+.*Restored: a.txt.*Check failed.*a.txt exists/s);
    expect([model.requests.length, files.read("a.txt")]).toEqual([2, "two\n"]);
    expect(files.read("out.md")).toMatch(/^# Change it.*Changed it/s);
  });

  test("/export takes ~ for the home folder", async () => {
    const { home, run } = await project(FILES);
    await run(["-i"], { input: "Hello\n/export ~/out.md\n" });
    expect(home.read("out.md")).toMatch(/^# Hello/);
  });

  test("/model, /reasoning and /mode hold for the run, and a path is no command", async () => {
    const { files, home, model, run } = await project(FILES);
    home.write({ ".myagent/config.json": JSON.stringify({ settings: { profiles: { big: { model: "large" } } } }) });
    model.queue("Yes.", edit());
    const input = "/model other\n/reasoning high\n/usr/bin/env fails\n/model big\n/mode readonly\nChange it\n";
    await run(["-i", "--yes"], { input });
    await run(["Hello"]);
    expect(model.requests.map(({ body }) => `${body.model} ${body.reasoning_effort}`)).toEqual([
      "other high",
      "large high",
      "large high",
      "scripted undefined",
    ]);
    expect(files.read("a.txt")).toBe("one\n");
  });

  test("a refused reasoning effort is left out, and the user is told once", async () => {
    const { model, run } = await project();
    model.queue(httpError(400, '"scripted" does not support thinking'));
    const { stdout } = await run(["-i", "--reasoning", "low"], { input: "First\nSecond\n/reasoning none\nThird\n" });
    expect(model.requests.map(({ body }) => body.reasoning_effort)).toEqual(["low", undefined, undefined, "none"]);
    expect(stdout.match(/refuses the reasoning effort/g)).toHaveLength(1);
  });
});

describe("pipes", () => {
  test.each([
    ["Shift_JIS", iconv.encode("エラーが発生しました。設定を確認してください。\r\n", "shift_jis")],
    ["colours", "\ufeff\x1b[31mエラーが発生しました。\x1b[0m設定を確認してください。\n"],
  ])("input with %s reaches the model as its text", async (_, input) => {
    const { model, run } = await project();
    await run(["Explain"], { input });
    expect(sent(model)).toContain("エラーが発生しました。設定を確認してください。");
  });

  test.each([
    ["is not text", Buffer.from([1, 0, 2])],
    ["larger than 10 MB", Buffer.alloc(11 * 1024 * 1024, "a")],
  ])("input that %s is refused", async (words, input) => {
    const { model, run } = await project();
    const { code, stderr } = await run(["Explain"], { input });
    expect([code, model.requests.length, stderr]).toEqual([2, 0, expect.stringContaining(words)]);
  });

  test("long input is cut to the window, and the model is told how to get the rest", async () => {
    const { model, run } = await project();
    const input = Array.from({ length: 200_000 }, (_, index) => `line ${index}\n`).join("");
    expect((await run(["Explain"], { input })).code).toBe(0);
    expect(sent(model)).toMatch(/line 0.*omitted.*read_output.*line 199999/);
  });

  test("a pipe that nobody writes to does not hang, and is not ignored in silence", async () => {
    const { run } = await project();
    const { code, stderr } = await run(["Hello"], { input: null });
    expect([code, stderr]).toEqual([0, expect.stringContaining("Nothing was piped in")]);
  });

  test("--events ends with the whole result, also after Ctrl+C", async () => {
    const { files, model, start } = await project(FILES);
    const usage = { prompt_tokens: 120, completion_tokens: 30 };
    model.queue(call("run_command", { command: "touch made.txt" }, { usage }), hold());
    const myagent = start(["--yes", "--events", "Make it"]);
    await model.request(2);
    myagent.child.kill("SIGINT");
    const events = linesOf((await myagent.ended).stdout);
    expect(files.exists("made.txt")).toBe(true);
    expect(events.at(-1)).toMatchObject({
      type: "end",
      status: "cancelled",
      chat: expect.any(String),
      usage: { promptTokens: 120, completionTokens: 30 },
      report: { sideEffects: ["made.txt"] },
    });
  });

  test("usage counts one task", async () => {
    const { model, run } = await project();
    model.queue(...[1, 2].map((n) => say("Yes.", { usage: { prompt_tokens: n, completion_tokens: 5, cost: 0.5 } })));
    const { stdout } = await run(["-i", "--json"], { input: "First\nSecond\n" });
    expect(linesOf(stdout)[1].usage).toEqual({ promptTokens: 2, completionTokens: 5, cost: 0.5 });
  });

  test.each([[[]], [["--events"]]])("a closed stdout ends the run with no trace: %j", async (flags) => {
    const { model, start } = await project();
    const reply = hold("First line\n");
    model.queue(reply);
    const myagent = start([...flags, "Hello"]);
    await model.request(1);
    myagent.child.stdout.destroy();
    reply.release("More\n");
    expect((await myagent.ended).stderr).not.toMatch(/EPIPE|Error|\n +at /);
  });
});

describe("the network", () => {
  /** A proxy that takes every host for the scripted model's. */
  async function proxyTo(model) {
    const [seen, { port }] = [[], new URL(model.url)];
    const { server, url } = await serve((request, response) => {
      seen.push(request.url);
      const options = { port, host: "127.0.0.1", path: new URL(request.url).pathname, method: request.method };
      request.pipe(
        http.request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))),
      );
    });
    server.on("connect", (request, socket) => {
      seen.push(`CONNECT ${request.url}`);
      // The server no longer looks after this socket, and a program that is ended before it reads the answer resets it.
      socket.on("error", () => socket.destroy());
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    return { seen, url };
  }

  test("HTTP_PROXY carries requests and pages, but not those for this machine", async () => {
    const { model, run } = await project();
    const { seen, url } = await proxyTo(model);
    expect((await run(["Hello"], { env: { HTTP_PROXY: url } })).code).toBe(0);
    expect(seen).toEqual([]);
    const env = { http_proxy: url.replace("http://", ""), MYAGENT_BASE_URL: "http://model.invalid/v1" };
    expect((await run(["Read @http://docs.invalid/v1/models"], { env })).code).toBe(0);
    expect(seen).toEqual(
      expect.arrayContaining(["http://docs.invalid/v1/models", "http://model.invalid/v1/chat/completions"]),
    );
  });

  test("HTTPS_PROXY is asked for a tunnel", async () => {
    const { model, start } = await project();
    const { seen, url } = await proxyTo(model);
    start(["Hello"], { env: { HTTPS_PROXY: url, MYAGENT_BASE_URL: "https://model.invalid/v1" } });
    await expect.poll(() => seen[0], { timeout: 30_000 }).toBe("CONNECT model.invalid:443");
  });

  test("NO_PROXY names what goes directly", async () => {
    const { model, run } = await project();
    const { seen, url } = await proxyTo(model);
    // The model's own address, in a spelling that is not exempt by itself.
    const MYAGENT_BASE_URL = model.url.replace("127.0.0.1", "[::ffff:7f00:1]");
    const env = { HTTP_PROXY: url, NO_PROXY: "example.invalid,[::ffff:7f00:1]", MYAGENT_BASE_URL };
    await run(["Read @http://docs.invalid/v1/models"], { env: { ...env, MYAGENT_API_KEY: "" } });
    expect(seen).toEqual(["http://docs.invalid/v1/models"]);
  });

  test("only an address that the user typed is fetched", async () => {
    const asked = [];
    const { url } = await serve((request, response) => {
      asked.push(request.url);
      response.end(`See @${url}/from-a-page`);
    });
    const { model, run } = await project({ "a.txt": `@${url}/from-a-file`, "AGENTS.md": `@${url}/from-rules` });
    model.queue(`@${url}/from-a-reply`);
    await run([`Read @a.txt, \`@${url}/in-code\` and @${url}/typed.`], { input: `@${url}/piped` });
    const { stdout } = await run([], { input: `Read @${url}/piped-task` });
    expect([asked, stdout]).toEqual([["/typed"], expect.stringContaining("Only an address that you typed")]);
  });

  test("with nothing configured, a running local server is found and saved", async () => {
    const { home, model, run } = await project();
    const env = { MYAGENT_BASE_URL: "", MYAGENT_MODEL: "" };
    const refused = await run(["Hello"], { env });
    expect([refused.code, refused.stderr.split("\n").length]).toEqual([2, 2]);
    model.models = [{ id: "nomic-embed-text" }, { id: "small" }];
    await run(["Hello"], { env: { ...env, MYAGENT_LOCAL_SERVERS: model.url } });
    expect(JSON.parse(home.read(".myagent/config.json"))).toEqual({ llm: { base_url: model.url, model: "small" } });
    expect(model.requests[0].body.model).toBe("small");
  });

  test("the model is told that it runs in a terminal, and is offered nothing that is not there", async () => {
    const { model, run } = await project();
    await run(["Hello"]);
    const { messages, tools } = model.requests[0].body;
    expect(messages[0].content).toContain("You run in a terminal.");
    expect(JSON.stringify([messages, tools])).not.toMatch(/VS Code|ask_user|navigate|rename_symbol/);
  });
});
