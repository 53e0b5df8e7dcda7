/** The official client. It is large, so this module is a bundle of its own that loads on first use. */
import { Client, ProtocolError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { McpServerConfig } from "../../core/settings";
import type { ExternalTool, ToolOutput } from "../../core/tools/tool";

export interface McpConnection {
  tools: ExternalTool[];
  call(name: string, args: Record<string, unknown>, timeout: number, signal: AbortSignal): Promise<ToolOutput>;
  close(): Promise<void>;
}

const CONNECT_MS = 20_000;
const LONGEST_CALL_MS = 3_600_000;
const MOST_IMAGE_CHARACTERS = 7_000_000;

/** `onClose` gets the last that the server wrote to stderr, or why it is out of reach. A stdio server inherits only a few harmless variables. */
export async function connect(
  config: McpServerConfig,
  cwd: string | undefined,
  onClose: (lastWords: string) => void,
): Promise<McpConnection> {
  const client = new Client({ name: "MyAgent", version: "1" });
  const transport =
    "url" in config
      ? new StreamableHTTPClientTransport(new URL(config.url), { requestInit: { headers: config.headers } })
      : new StdioClientTransport({ ...config, cwd, stderr: "pipe" });
  let lastWords = "";
  if (transport instanceof StdioClientTransport) {
    transport.stderr?.on("data", (data) => {
      lastWords = (lastWords + data).slice(-300);
    });
  }
  try {
    await client.connect(transport, { timeout: CONNECT_MS });
    const { tools } = await client.listTools(undefined, { timeout: CONNECT_MS });
    client.onclose = () => onClose(lastWords.trim());
    return {
      tools: tools.map(({ name, description = "", inputSchema, annotations }) => ({
        name,
        description,
        inputSchema,
        declaresReadOnly: annotations?.readOnlyHint === true,
      })),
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
    throw new Error(`${reasonOf(error)} ${lastWords}`.trim());
  }
}

/** "fetch failed" keeps its reason in `cause`. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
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
      part.data.length <= MOST_IMAGE_CHARACTERS &&
      images.length < 4;
    if (isShown) images.push(`data:${part.mimeType};base64,${part.data}`);
    return isShown
      ? `[An image (${part.mimeType}), which follows if this model takes images]`
      : `[${part.mimeType} content, not shown]`;
  });
  const text = parts.join("\n") || (structuredContent === undefined ? "" : JSON.stringify(structuredContent));
  return { text, failed: isError, images: images.length ? images : undefined };
}
