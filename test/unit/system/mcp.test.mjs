import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { serverConfigOf } from "../../../src/system/mcp/config";
import { McpServers } from "../../../src/system/mcp/servers";
import { Commands } from "../../../src/system/shell/commands";
import { newInterpreter } from "../interpreter.mjs";
import { call, js, world } from "../world.mjs";

vi.setConfig({ testTimeout: 40_000 });

const node = (...args) => ({ command: process.execPath, args });
const EVERYTHING = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
const small = node("test/fixtures/mcp-server.mjs");

async function start(mcpServers, timeout = 60) {
  const commands = new Commands();
  const s = { servers: new McpServers(commands.groups), warnings: [] };
  onTestFinished(() => s.servers.dispose().then(() => commands.dispose()));
  s.nextTask = async () => {
    const [root, warn] = [process.cwd(), (text) => s.warnings.push(text)];
    const configs = Object.entries(mcpServers).map(([name, entry]) => [
      name,
      serverConfigOf(entry, name, { root, env: {}, warn }),
    ]);
    const roots = [{ name: "work", path: root }];
    const set = await s.servers.forTask(new Map(configs), { roots, seconds: timeout }, warn);
    await set.refresh();
    s.tools = set.tools;
  };
  s.use = async (name, args) => {
    const w = world({ tools: s.tools, script: [call(name, args)], answers: ["allow"] });
    await w.run();
    expect(w.questions).toHaveLength(1);
    return w.ofType("result")[0];
  };
  await s.nextTask();
  return s;
}

async function checkReference({ use, servers, tools }) {
  expect((await use("all__get-sum", { a: 2, b: "3" })).text).toMatch(/is 5/);
  expect((await use("all__get-sum", {})).text).toMatch(/^ERROR:/);
  expect((await use("all__get-tiny-image")).images[0]).toMatch(/^data:image\/png;base64,/);
  expect(servers.states).toMatchObject([{ name: "all", state: "ready", tools: tools.length }]);
  expect(servers.states[0].tokens).toBeGreaterThan(100);
}

test("the reference server over stdio", async () => {
  await checkReference(await start({ all: node(EVERYTHING, "stdio") }));
});

test("a server is told the workspace's folders", async () => {
  const s = await start({ all: node(EVERYTHING, "stdio") });
  expect((await s.use("all__get-roots-list")).text).toContain(`file://${process.cwd()}`);
});

test("a server that speaks only the current protocol", async () => {
  const { use } = await start({ now: node("test/fixtures/mcp-current.mjs") });
  expect((await use("now__version")).text).toBe("2026-07-28");
});

test("the reference server over HTTP, until it goes", async () => {
  // It would listen on every interface, and not say on which port.
  const onLoopback = `import net from "node:net";
    const { listen } = net.Server.prototype;
    net.Server.prototype.listen = function () { return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port)) }`;
  const args = ["--import", `data:text/javascript,${encodeURIComponent(onLoopback)}`, EVERYTHING, "streamableHttp"];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "ignore", "ignore", "ipc"] });
  onTestFinished(() => child.kill("SIGKILL"));
  const [port] = await once(child, "message");
  const s = await start({ all: { url: `http://127.0.0.1:${port}/mcp` } });
  await checkReference(s);
  child.kill("SIGKILL");
  await once(child, "exit");
  expect((await s.use("all__echo", { message: "hi" })).text).toMatch(/^ERROR: The MCP server all failed/);
  expect(s.servers.states).toMatchObject([{ state: "failed", tokens: 0 }]);
});

test("every page is listed, like names stay apart, and errors and images come back", async () => {
  const { tools, use } = await start({ small });
  expect(tools).toHaveLength(11);
  expect((await use(tools[2].spec.name)).text).toBe("dot");
  expect((await use("small__fail")).text).toBe("ERROR: No such row.");
  expect((await use("small__reject")).text).toMatch(/^ERROR: .*No such session/);
  expect((await use("small__picture")).images).toEqual(["data:image/png;base64,AAAA"]);
});

test("a call times out, and the server stays", async () => {
  const { use, servers } = await start({ small }, 0.2);
  expect((await use("small__hang")).text).toMatch(/^ERROR: .*timed out/);
  expect(servers.states[0].state).toBe("ready");
});

test("Stop ends a call", async () => {
  const w = world({ tools: (await start({ small })).tools, script: [call("small__hang")] });
  w.answers = [() => setTimeout(w.stop, 100) && "allow"];
  expect((await w.run()).status).toBe("cancelled");
});

test("a server that dies leaves its last words, and is back for the next task", async () => {
  const s = await start({ small });
  expect((await s.use("small__die")).text).toMatch(/^ERROR: .*outcome is unknown.*Out of cheese/);
  expect((await s.use("small__double", { n: 1 })).text).toMatch(/has exited/);
  await s.nextTask();
  expect((await s.use("small__double", { n: 1 })).text).toBe("2");
});

test("broken servers cost a warning each", async () => {
  const crash = node("-e", 'throw new Error("No token.")');
  const s = await start({ missing: { command: "no-such-program" }, crash, small });
  expect(s.servers.states.map(({ state }) => state)).toEqual(["failed", "failed", "ready"]);
  expect(s.warnings.sort().join("\n")).toMatch(/crash.*Error: No token\.\n.*missing/);
  expect(s.tools).toHaveLength(11);
});

test("read-only mode refuses a tool that does not declare itself read-only, whatever allows it", async () => {
  const script = [call("small__double", { n: 2 }), call("small__fail"), call("all__get-sum", { a: 2, b: 3 })];
  const { tools } = await start({ small, all: node(EVERYTHING, "stdio") });
  const w = world({ tools, script, settings: { permissions: { small__double: "auto" } }, answers: ["allow"] });
  w.grants.tools.push("small__fail");
  await w.run("Try.", { mode: "readOnly" });
  expect(w.ofType("result").map(({ outcome }) => outcome)).toEqual(["denied", "denied", "ok"]);
  expect(w.questions.map((question) => question.call.name)).toEqual(["all__get-sum"]);
});

test("code calls them, and they ask", async () => {
  const w = world({
    tools: (await start({ small })).tools,
    interpreter: newInterpreter(),
    settings: { actions: "code" },
    script: [js("final_answer(small__same_name() + small__double({ n: 21 }))")],
    answers: ["allow", "allow"],
  });
  expect([(await w.run()).answer, w.questions.length]).toEqual(["hyphen42", 2]);
});

/** A server on the SDK, with the tool `first`. `connect(server)` gives its request handler. */
async function overHttp(connect) {
  const server = new McpServer({ name: "sdk", version: "1" });
  const add = (name) => server.registerTool(name, {}, () => ({ content: [{ type: "text", text: `${name} ran` }] }));
  add("first");
  const listener = http.createServer(await connect(server)).listen(0, "127.0.0.1");
  onTestFinished(() => listener.close().closeAllConnections());
  await once(listener, "listening");
  return { add, url: `http://127.0.0.1:${listener.address().port}/mcp` };
}

test("a tool that a server adds over streamable HTTP is offered", async () => {
  let isListening = false;
  const { url, add } = await overHttp(async (server) => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one" });
    await server.connect(transport);
    return (request, response) => {
      transport.handleRequest(request, response);
      if (request.method === "GET")
        vi.waitFor(() => expect(response.headersSent).toBe(true), 10_000).then(() => {
          isListening = true;
        });
    };
  });
  const s = await start({ sdk: { url } });
  await vi.waitFor(() => expect(isListening).toBe(true), 10_000);
  add("second");
  await vi.waitFor(async () => {
    await s.nextTask();
    expect(s.tools).toHaveLength(2);
  }, 10_000);
  expect((await s.use("sdk__second")).text).toBe("second ran");
});

test("a URL with no type falls back to SSE", async () => {
  let transport;
  const { url } = await overHttp((server) => (request, response) => {
    if (request.url.startsWith("/messages")) return transport.handlePostMessage(request, response);
    if (request.method !== "GET") return response.writeHead(405).end();
    transport = new SSEServerTransport("/messages", response);
    return server.connect(transport);
  });
  const s = await start({ sdk: { url } });
  expect([(await s.use("sdk__first")).text, s.warnings]).toEqual(["first ran", []]);
});
