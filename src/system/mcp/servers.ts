import { sizeOfTools } from "../../core/context/request";
import { t } from "../../core/l10n";
import type { McpServerConfig, Settings } from "../../core/settings";
import { externalTool } from "../../core/tools/external";
import type { Tool } from "../../core/tools/tool";
import { messageOf, oneLine, within } from "../../core/util";
import type { ServerState } from "../../core/views/servers";
import type { McpConnection } from "./mcp-client";

interface Server {
  config: string;
  starting: Promise<void>;
  connection?: McpConnection;
  problem?: string;
  tools: Tool[];
}

const CALL_SECONDS = 60;
/** A server that has failed to start before holds up a task no longer than this. */
const RETRY_MS = 2000;
const CLOSE_MS = 5000;

/** The user's MCP servers. They start with the first task that needs them, and stay up between tasks. */
export class McpServers {
  private readonly servers = new Map<string, Server>();
  private timeoutMs = CALL_SECONDS * 1000;

  /** Called when `states` has changed. */
  onChange = (): void => {};

  get states(): ServerState[] {
    return [...this.servers].map(([name, { connection, problem, tools }]) => ({
      name,
      state: problem ? "failed" : connection ? "ready" : "starting",
      problem,
      tools: connection ? tools.length : 0,
      tokens: connection ? sizeOfTools(tools.map((tool) => tool.spec)) : 0,
    }));
  }

  /** Starts what is new or has failed, and stops what is gone. A broken server costs a warning and its tools. */
  async toolsFor(
    settings: Pick<Settings, "mcpServers" | "timeout">,
    cwd: string | undefined,
    warn: (text: string) => void,
  ): Promise<Tool[]> {
    const configs = new Map(Object.entries(settings.mcpServers));
    this.timeoutMs = Math.min(CALL_SECONDS, settings.timeout) * 1000;
    for (const [name, { config }] of this.servers)
      if (config !== JSON.stringify(configs.get(name))) void this.stop(name);
    const ready = [...configs].map(async ([name, config]) => {
      const known = this.servers.get(name);
      const server = known && !known.problem ? known : this.start(name, config, cwd);
      // One that worked until it died is likely to work again, and is worth its whole start.
      await (known && !known.tools.length ? within(RETRY_MS, server.starting) : server.starting);
      if (server.connection) return server.tools;
      warn(
        t(
          "The MCP server {0} is not available: {1}",
          name,
          server.problem ?? known?.problem ?? t("It is still starting."),
        ),
      );
      return [];
    });
    const tools = (await Promise.all(ready)).flat();
    return [...new Map(tools.map((tool) => [tool.spec.name, tool])).values()];
  }

  async dispose(): Promise<void> {
    await within(CLOSE_MS, Promise.all([...this.servers.keys()].map((name) => this.stop(name))));
  }

  private async stop(name: string): Promise<void> {
    const server = this.servers.get(name);
    this.servers.delete(name);
    await server?.starting.then(() => server.connection?.close()).catch(() => {});
  }

  private start(name: string, config: McpServerConfig, cwd: string | undefined): Server {
    const fail = (problem: string): void => {
      server.connection = undefined;
      server.problem = oneLine(problem, 400);
      this.onChange();
    };
    const open = async (): Promise<void> => {
      const { connect } = await import("./mcp-client");
      const connection = await connect(config, cwd, (lastWords) => fail(`${t("It has exited.")} ${lastWords}`));
      server.connection = connection;
      const taken = new Set<string>();
      server.tools = connection.tools.map((tool) =>
        externalTool(
          name,
          tool,
          async (args, signal) => {
            if (!server.connection)
              throw new Error(`The MCP server ${name} has exited. It is restarted for the next task.`);
            return connection.call(tool.name, args, this.timeoutMs, signal).catch((error) => {
              throw new Error(
                `The MCP server ${name} failed, and the call's outcome is unknown: ${server.problem ?? messageOf(error)}`,
              );
            });
          },
          taken,
        ),
      );
    };
    const server: Server = {
      config: JSON.stringify(config),
      tools: [],
      starting: open().catch((error) => fail(messageOf(error))),
    };
    this.servers.set(name, server);
    this.onChange();
    void server.starting.then(() => this.onChange());
    return server;
  }
}
