/** A server's process. The library's own transport cannot put it in a group, so its children would outlive MyAgent. */
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import spawn from "cross-spawn";
import { within } from "../../core/util";
import type { ProcessGroups } from "../shell/process-groups";
import { programOnPath, variableIn } from "../shell/programs";
import type { ServerConfig } from "./config";

/** A server is asked to end by the end of its input. */
const GRACE_MS = 2000;

export class StdioTransport implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  /** The client knows a stdio server by this and `pid`. */
  readonly stderr = new PassThrough();
  private readonly buffer = new ReadBuffer();
  private child?: ChildProcess;

  constructor(
    private readonly config: Extract<ServerConfig, { command: string }>,
    private readonly groups: ProcessGroups,
  ) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const { command, args, cwd } = this.config;
    const isWindows = process.platform === "win32";
    const env = { ...getDefaultEnvironment(), ...this.config.env };
    // Windows looks for a program in the current folder first, and so does cmd.exe for the `node` in npx.cmd.
    if (isWindows) env.NoDefaultCurrentDirectoryInExePath = "1";
    const isBare = isWindows && !/[\\/]/.test(command);
    const program = isBare ? programOnPath(command, variableIn(this.config.env, "PATH")) : command;
    if (!program) throw new Error(`spawn ${command} ENOENT`);
    await this.groups.ready();
    const child = spawn(program, args, { cwd, env, detached: !isWindows, windowsHide: true });
    this.child = child;
    const { pid } = child;
    if (pid) this.groups.add(pid);
    child.on("error", (error) => this.onerror?.(error));
    child.on("exit", () => pid && this.groups.end(pid)).on("close", () => this.onclose?.());
    child.stdin?.on("error", (error) => this.onerror?.(error));
    child.stdout?.on("data", (chunk: Buffer) => this.read(chunk));
    child.stderr?.pipe(this.stderr);
    await once(child, "spawn");
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const { child } = this;
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;
    child.stdin?.end();
    await within(GRACE_MS, new Promise((resolve) => child.once("exit", resolve)));
    this.groups.end(child.pid);
  }

  private read(chunk: Buffer): void {
    const report = (error: unknown): void => this.onerror?.(error instanceof Error ? error : new Error(String(error)));
    try {
      this.buffer.append(chunk);
    } catch (error) {
      report(error);
      return void this.close();
    }
    for (;;) {
      // A line that is no message costs only itself.
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        report(error);
      }
    }
  }
}
