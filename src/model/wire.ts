/** What decides a request's form besides its prompt: the user's settings, and what the server has refused. */

import type { ToolSpec } from "../core/log/events";
import type { Prompt } from "../core/ports/model";
import type { Settings } from "../core/settings/settings";

export type Body = Record<string, unknown>;

/** Stored with each request of a chat, so its shape is part of that format. */
export interface Wire {
  api: Settings["api"];
  /** `myagent.requestBody`. */
  fields?: Body;
  /** `myagent.reasoningEffort`. */
  effort?: string;
  asksProgress?: boolean;
}

/** What a server may refuse besides a field, which goes by its own name. Stored, like `Wire`. */
export const REFUSABLE = {
  chatApi: "chat API",
  responsesApi: "Responses API",
  absentReasoning: "absent reasoning_content",
  externalSchemas: "schemas of MCP tools",
  /** One level at a time, since many models take `low` and refuse `none`. */
  effort: (level: string): string => `reasoning effort ${level}`,
  schemaOf: (tool: string): string => `schema of ${tool}`,
};

/** Without one, a request is a chat completion with no fields of the user's. */
export function wireOf({ wire }: Prompt): Wire | undefined {
  return wire as Wire | undefined;
}

export function apiOf(prompt: Prompt): Exclude<Wire["api"], "auto"> {
  const api = wireOf(prompt)?.api ?? "chat";
  if (api !== "auto") return api;
  const { omit } = prompt;
  return omit.includes(REFUSABLE.chatApi) && !omit.includes(REFUSABLE.responsesApi) ? "responses" : "chat";
}

/** The reasoning effort to send, if any. */
export function effortOf(prompt: Prompt): string | undefined {
  const effort = wireOf(prompt)?.effort;
  return effort && !prompt.omit.includes(REFUSABLE.effort(effort)) ? effort : undefined;
}

export const isExternal = (tool: string): boolean => tool.includes("__");

/** A schema that the server refuses goes into the description, where the model can still read it. */
export function toolsOf({ tools, omit }: Prompt): ToolSpec[] {
  const isRefused = (name: string): boolean =>
    omit.includes(REFUSABLE.schemaOf(name)) || (isExternal(name) && omit.includes(REFUSABLE.externalSchemas));
  return tools.map((tool) =>
    isRefused(tool.name)
      ? {
          name: tool.name,
          description: `${tool.description}\nIts arguments, as a JSON schema: ${JSON.stringify(tool.parameters)}`,
          parameters: { type: "object", properties: {}, additionalProperties: true },
        }
      : tool,
  );
}

/** Those of `fields` that have a value, and that the server has not refused. */
export function unlessRefused({ omit }: Prompt, fields: Body): Body {
  return Object.fromEntries(
    Object.entries(fields).filter(([name, value]) => value !== undefined && !omit.includes(name)),
  );
}

/** The user's fields win, and `null` takes one of ours away. */
export function withUserFields(body: Body, fields: Body = {}): Body {
  return Object.fromEntries(Object.entries({ ...body, ...fields }).filter(([, value]) => value !== null));
}
