/** The official client. It is large, so this module is a bundle of its own that loads on first use. */
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { Client, ProtocolError, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { ToolOutput } from "../../core/ports/action";
import type { ExternalTool } from "../../core/tools/tool";
import { parseJson } from "../../core/util";
import type { Root } from "../files/folders";
import type { ProcessGroups } from "../shell/process-groups";
import type { ServerConfig } from "./config";
import { causeIn } from "./last-words";
import { StdioTransport } from "./stdio-transport";

export interface McpConnection {
  instructions?: string;
  listTools(): Promise<ExternalTool[]>;
  call(name: string, args: Record<string, unknown>, timeout: number, signal: AbortSignal): Promise<ToolOutput>;
  close(): Promise<void>;
}

export interface Listener {
  /** Gets the cause from the server's stderr, or why it is out of reach. */
  onClose(cause: string): void;
  onToolsChanged(): void;
}

const CONNECT_MS = 20_000;
/** An older stdio server may meet the question about the current protocol with silence. */
const PROBE_MS = 3000;
const LONGEST_CALL_MS = 3_600_000;
const MAX_IMAGE_CHARACTERS = 7_000_000;
const KEPT_STDERR = 16_000;

/** A server that cannot be had in the current way is tried in the older one. A stdio server inherits only a few harmless variables. */
export async function connect(
  config: ServerConfig,
  roots: readonly Root[],
  groups: ProcessGroups,
  listener: Listener,
): Promise<McpConnection> {
  const open = (isOld: boolean): Promise<McpConnection> => connectOnce(config, isOld, { roots, groups, listener });
  if ("url" in config && config.type) return open(config.type === "sse");
  return open(false).catch((first) => {
    // A process that never answered would only be waited for again.
    if (/timed out/i.test(first.message)) throw first;
    return open(true).catch((second) => Promise.reject("url" in config ? first : second));
  });
}

/** `isOld` means SSE for a URL. For a process it means no question about the protocol, at which some servers exit. */
async function connectOnce(
  config: ServerConfig,
  isOld: boolean,
  { roots, groups, listener }: { roots: readonly Root[]; groups: ProcessGroups; listener: Listener },
): Promise<McpConnection> {
  const isStdio = "command" in config;
  const client = new Client(
    { name: "MyAgent", version: "1" },
    {
      capabilities: { roots: {} },
      versionNegotiation: {
        mode: isOld ? "legacy" : "auto",
        probe: { timeoutMs: isStdio ? PROBE_MS : CONNECT_MS },
      },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: listener.onToolsChanged } },
    },
  );
  client.setRequestHandler("roots/list", () => ({
    roots: roots.map(({ name, path }) => ({ name, uri: pathToFileURL(path).href })),
  }));
  const transport = isStdio
    ? new StdioTransport(config, groups)
    : new (isOld ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(config.url), {
        requestInit: { headers: config.headers },
      });
  let lastWords = "";
  if (transport instanceof StdioTransport) {
    transport.stderr.on("data", (data) => {
      lastWords = (lastWords + data).slice(-KEPT_STDERR);
    });
  }
  try {
    await client.connect(transport, { timeout: CONNECT_MS });
    client.onclose = () => listener.onClose(causeIn(lastWords));
    return {
      instructions: client.getInstructions(),
      async listTools() {
        const { tools } = await client.listTools(undefined, { timeout: CONNECT_MS, cacheMode: "refresh" });
        return tools.map(({ name, description = "", inputSchema, annotations }) => ({
          name,
          description,
          inputSchema,
          declaresReadOnly: annotations?.readOnlyHint === true,
        }));
      },
      async call(name, args, timeout, signal) {
        const options = {
          signal,
          timeout,
          onprogress: () => {},
          resetTimeoutOnProgress: true,
          maxTotalTimeout: LONGEST_CALL_MS,
        };
        try {
          return outputOf(await client.callTool({ name, arguments: args }, options));
        } catch (error) {
          if (error instanceof ProtocolError) return { text: error.message, failed: true };
          // An HTTP server that has gone never closes the connection: only a failed request shows it.
          if ("url" in config && !signal.aborted && /fetch failed|session|not found/i.test(reasonOf(error))) {
            lastWords = reasonOf(error);
            await client.close();
          }
          throw error;
        }
      },
      close: () => client.close(),
    };
  } catch (error) {
    void client.close();
    void transport.close();
    throw new Error(`${reasonOf(error)} ${causeIn(lastWords)}`.trim());
  }
}

/** "fetch failed" keeps its reason in `cause`, and the client wraps that once more. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error.cause ?? (error as { data?: { cause?: unknown } }).data?.cause;
  if (!(cause instanceof Error)) return error.message;
  return error.message.endsWith(cause.message)
    ? error.message.slice(0, -cause.message.length) + reasonOf(cause)
    : `${error.message}: ${reasonOf(cause)}`;
}

function outputOf({ content, structuredContent, isError }: Awaited<ReturnType<Client["callTool"]>>): ToolOutput {
  const images: string[] = [];
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource")
      return "text" in part.resource ? part.resource.text : `[Binary resource ${part.resource.uri}, not shown]`;
    if (part.type === "resource_link") return `[Resource ${part.uri}]`;
    const isShown =
      /^image\/(png|jpeg|gif|webp)$/.test(part.mimeType) &&
      part.data.length <= MAX_IMAGE_CHARACTERS &&
      images.length < 4;
    if (isShown) images.push(`data:${part.mimeType};base64,${part.data}`);
    return isShown
      ? `[An image (${part.mimeType}), which follows if this model takes images]`
      : `[${part.mimeType} content, not shown]`;
  });
  // Servers are advised to repeat the structure as text, but many give only a summary there.
  const isRepeated = parts.some(
    (part) =>
      isDeepStrictEqual(parseJson(part), structuredContent) || isDeepStrictEqual({ result: part }, structuredContent),
  );
  const text = [
    ...parts,
    ...(structuredContent === undefined || isRepeated ? [] : [JSON.stringify(structuredContent)]),
  ].join("\n");
  return { text, failed: isError, images: images.length ? images : undefined };
}
