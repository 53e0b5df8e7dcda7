import type { Prompt } from "../core/ports/model";
import { chatRequest } from "./chat-request";
import { editorRequest } from "./editor-request";
import { responsesRequest } from "./responses-request";
import { apiOf } from "./wire";

/** The body that is sent for a prompt. It depends on nothing else, so a stored request can be shown exactly. */
export function encode(prompt: Prompt): object {
  return { chat: chatRequest, responses: responsesRequest, vscode: editorRequest }[apiOf(prompt)](prompt);
}
