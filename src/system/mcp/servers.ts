import { sizeOfTools } from "../../core/context/request";
import { t } from "../../core/l10n";
import type { Attachment } from "../../core/log/events";
import type { ToolOutput } from "../../core/ports/action";
import { certificateAdvice } from "../../core/settings/certificates";
import type { Tool } from "../../core/tools/tool";
import { ellipsis, messageOf, oneLine, within } from "../../core/util";
import type { ServerState } from "../../core/views/servers";
import type { Root } from "../files/folders";
import type { ProcessGroups } from "../shell/process-groups";
import type { ServerConfig } from "./config";
import type { McpConnection } from "./mcp-client";

interface Server {
  name: string;
  /** All that it was started with. */
  identity: string;
  starting: Promise<void>;
  connection?: McpConnection;
  problem?: string;
  tools: Tool[];
  /** It has said that its tools have changed. */
  isStale?: boolean;
}

/** One task's view of the servers that were ready at its start. */
export interface ServerSet {
  readonly tools: Tool[];
  readonly instructions: Attachment[];
  refresh(): Promise<void>;
}

const CALL_SECONDS = 60;
/** A server that has failed to start before holds up a task no longer than this. */
const RETRY_MS = 2000;
const CLOSE_MS = 5000;
const INSTRUCTION_CHARACTERS = 2000;

/** The MCP servers. They start with the first task that needs them, and stay up between tasks. */
export class McpServers {
  private readonly servers = new Map<string, Server>();
  private timeoutMs = CALL_SECONDS * 1000;

  /** Called when `states` has changed. */
  onChange = (): void => {};

  constructor(private readonly groups: ProcessGroups) {}

  get states(): ServerState[] {
    return [...this.servers.values()].map(({ name, connection, problem, tools }) => ({
      name,
      state: problem ? "failed" : connection ? "ready" : "starting",
      problem,
      tools: connection ? tools.length : 0,
      tokens: connection ? sizeOfTools(tools.map((tool) => tool.spec)) : 0,
    }));
  }

  /** Starts what is new or has failed, and stops what is gone. A broken server costs a warning and its tools. */
  async forTask(
    configs: ReadonlyMap<string, ServerConfig>,
    { roots, seconds }: { roots: readonly Root[]; seconds: number },
    warn: (text: string) => void,
  ): Promise<ServerSet> {
    this.timeoutMs = Math.min(CALL_SECONDS, seconds) * 1000;
    for (const { name, identity } of this.servers.values())
      if (identity !== JSON.stringify([configs.get(name), roots])) void this.stop(name);
    const starting = [...configs].map(async ([name, config]) => {
      const known = this.servers.get(name);
      const server = known && !known.problem ? known : this.start(name, config, roots);
      // One that worked until it died is likely to work again, and is worth its whole start.
      await (known && !known.tools.length ? within(RETRY_MS, server.starting) : server.starting);
      if (server.connection) return [server];
      const problem = server.problem ?? known?.problem ?? t("It is still starting.");
      warn(
        `${t("The MCP server {0} is not available: {1}", name, problem)} ${certificateAdvice(problem) ?? ""}`.trim(),
      );
      return [];
    });
    const ready = (await Promise.all(starting)).flat();
    return {
      get tools() {
        return [...new Map(ready.flatMap(({ tools }) => tools).map((tool) => [tool.spec.name, tool])).values()];
      },
      instructions: ready.flatMap(({ name, connection }) => {
        const text = ellipsis(connection?.instructions?.trim() ?? "", INSTRUCTION_CHARACTERS);
        return text ? { label: `MCP server ${name}`, text, standing: true } : [];
      }),
      refresh: async () => {
        // One that fails to list them keeps the tools that it had.
        await Promise.allSettled(ready.filter(({ isStale }) => isStale).map((server) => this.list(server)));
      },
    };
  }

  async dispose(): Promise<void> {
    await within(CLOSE_MS, Promise.all([...this.servers.keys()].map((name) => this.stop(name))));
  }

  private async stop(name: string): Promise<void> {
    const server = this.servers.get(name);
    this.servers.delete(name);
    await server?.starting.then(() => server.connection?.close()).catch(() => {});
  }

  private start(name: string, config: ServerConfig, roots: readonly Root[]): Server {
    const fail = (problem: string): void => {
      server.connection = undefined;
      server.problem ??= oneLine(problem, 400);
      this.onChange();
    };
    const open = async (): Promise<void> => {
      const { connect } = await import("./mcp-client");
      const connection = await connect(config, roots, this.groups, {
        onClose: (cause) => fail(`${t("It has exited.")} ${cause}`),
        onToolsChanged() {
          server.isStale = true;
        },
      });
      await this.list(server, connection).catch((error) => {
        void connection.close();
        throw error;
      });
      if (!server.problem) server.connection = connection;
    };
    const server: Server = {
      name,
      identity: JSON.stringify([config, roots]),
      tools: [],
      starting: open().catch((error) => fail(messageOf(error))),
    };
    this.servers.set(name, server);
    this.onChange();
    void server.starting.then(() => this.onChange());
    return server;
  }

  private async list(server: Server, connection = server.connection): Promise<void> {
    server.isStale = false;
    if (!connection) return;
    const { externalTool } = await import("../../core/tools/external");
    const taken = new Set<string>();
    server.tools = (await connection.listTools()).map((tool) =>
      externalTool(server.name, tool, (args, signal) => this.call(server, tool.name, args, signal), taken),
    );
    this.onChange();
  }

  private async call(
    server: Server,
    tool: string,
    args: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<ToolOutput> {
    const { name, connection } = server;
    if (!connection) throw new Error(`The MCP server ${name} has exited. It is restarted for the next task.`);
    return connection.call(tool, args, this.timeoutMs, signal).catch((error) => {
      throw new Error(
        `The MCP server ${name} failed, and the call's outcome is unknown: ${server.problem ?? messageOf(error)}`,
      );
    });
  }
}
