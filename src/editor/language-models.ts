/** The models that other extensions, such as Copilot, offer through `vscode.lm`. */
import * as vscode from "vscode";
import { EDITOR_ADDRESS } from "../agent/models";
import { t } from "../core/l10n";
import type { Remedy } from "../core/log/events";
import type { Completion, Delta, Failure, Prompt } from "../core/ports/model";
import { messageOf, unlessAborted } from "../core/util";
import { type EditorPart, editorRequest } from "../model/editor-request";
import { classify } from "../model/failures";
import { usableReply } from "../model/reply";
import type { Server } from "../model/served-model";

/** Timers hold 32 bits. */
const NEVER_MS = 2 ** 31 - 1;

/** As `myagent.model` names it. */
export const nameOf = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

async function find(name: string): Promise<vscode.LanguageModelChat | undefined> {
  return (await vscode.lm.selectChatModels()).find((model) => nameOf(model) === name || model.id === name);
}

export function editorModels(timeout: number): Server {
  return {
    address: EDITOR_ADDRESS,
    describe: async (name) => ({ window: (await find(name))?.maxInputTokens || undefined }),
    async complete(prompt, onDelta, signal) {
      const cancellation = new vscode.CancellationTokenSource();
      const silence = new AbortController();
      const timer = setTimeout(() => silence.abort(), Math.min(NEVER_MS, timeout * 1000));
      const onProgress = (delta: Delta): void => {
        timer.refresh();
        onDelta(delta);
      };
      try {
        // VS Code does not always pass a cancellation on once a reply has begun, and Stop must not wait for its end.
        const answer = await unlessAborted(
          ask(prompt, onProgress, cancellation.token),
          AbortSignal.any([signal, silence.signal]),
        );
        return answer ?? classify({ kind: "silent", body: String(timeout) });
      } catch (error) {
        return failureOf(error, prompt);
      } finally {
        clearTimeout(timer);
        cancellation.cancel();
        cancellation.dispose();
      }
    },
  };
}

async function ask(
  prompt: Prompt,
  onDelta: (delta: Delta) => void,
  token: vscode.CancellationToken,
): Promise<Completion | Failure> {
  const model = await find(prompt.model);
  if (!model) throw vscode.LanguageModelError.NotFound(t("VS Code offers no model named {0}.", prompt.model));
  const { messages, tools, modelOptions } = editorRequest(prompt);
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const response = await model.sendRequest(
    messages.map(
      ({ role, parts }) => new vscode.LanguageModelChatMessage(role === "user" ? User : Assistant, parts.map(partOf)),
    ),
    { tools, modelOptions, justification: t("MyAgent sends it your tasks, and the files that they need.") },
    token,
  );
  const reply: Completion = { text: "", reasoning: "", calls: [], hitLimit: false };
  for await (const part of response.stream) {
    if (token.isCancellationRequested) break;
    if (part instanceof vscode.LanguageModelTextPart) {
      reply.text += part.value;
      onDelta({ text: part.value });
    } else if (part instanceof vscode.LanguageModelToolCallPart) {
      const call = { id: part.callId, name: part.name, arguments: JSON.stringify(part.input) };
      reply.calls.push(call);
      onDelta({ arguments: call.arguments, finished: [call] });
    } else onDelta({});
  }
  return usableReply(reply, prompt);
}

function partOf(part: EditorPart): vscode.LanguageModelChatMessage["content"][number] {
  if ("text" in part) return new vscode.LanguageModelTextPart(part.text);
  if ("input" in part) return new vscode.LanguageModelToolCallPart(part.callId, part.name, part.input);
  return new vscode.LanguageModelToolResultPart(part.callId, [new vscode.LanguageModelTextPart(part.result)]);
}

function failureOf(error: unknown, prompt: Prompt): Failure {
  const message = messageOf(error);
  const stop = (remedy: Remedy, advice: string): Failure => ({
    cure: "stop",
    retries: 0,
    isUnsent: true,
    message,
    advice,
    remedy,
  });
  // Copilot tells these two by the error's name. `Blocked` is its word for an extension that sent too many requests.
  const name = error instanceof Error ? error.name : "";
  const code = error instanceof vscode.LanguageModelError && error.code;
  if (name === "ChatQuotaExceeded")
    return stop("setUp", t("The account is out of quota or credit. Add some, or choose another endpoint."));
  if (name === "ChatRateLimited" || code === "Blocked")
    return { ...classify({ kind: "reported", status: 429, body: "" }, prompt), message };
  switch (code) {
    case "NoPermissions":
      return stop("retry", t("Allow MyAgent to use this model, under Accounts in VS Code."));
    case "NotFound":
      return stop("setUp", t("Sign in to the extension that provides it, or choose another model."));
    default: {
      // Copilot passes its server's answer on in this form.
      const [, status, body = message] = /Request Failed: (\d{3}) (.+)/s.exec(message) ?? [];
      return classify({ kind: "reported", status: Number(status) || undefined, body }, prompt);
    }
  }
}
