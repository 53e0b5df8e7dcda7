import OpenAI from "openai";
import { httpFetch } from "./transport";

export function createClient(baseUrl: string, apiKey: string | undefined, timeoutMs: number): OpenAI {
  return new OpenAI({
    baseURL: baseUrl,
    apiKey: apiKey || "none",
    defaultHeaders: { Authorization: apiKey ? `Bearer ${apiKey}` : null },
    fetch: httpFetch,
    maxRetries: 0,
    timeout: timeoutMs,
    logLevel: "off",
  });
}
