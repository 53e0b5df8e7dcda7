/** /model, /reasoning and /mode. Each holds for the rest of the run. */
import { chatModels } from "../../agent/local-servers";
import { t } from "../../core/l10n";
import { MODES } from "../../core/log/events";
import { REASONING_EFFORTS } from "../../core/settings/model-settings";
import { askForModel } from "../first-run";
import { oneOf } from "../options";
import type { Session } from "../session";

export async function switchModel(session: Session, given: string): Promise<undefined> {
  const { terminal, settings, switchModel } = session.parts;
  const name = given || (await pickModel(session));
  if (name)
    await switchModel(Object.hasOwn(settings().profiles, name) ? { profile: name, model: undefined } : { model: name });
  terminal.line(t("Model: {0}", settings().model));
  terminal.showProgress(session.agent);
}

async function pickModel({ agent, parts: { terminal, settings, quit } }: Session): Promise<string | undefined> {
  const listed = await (await agent.services.models.endpoint(settings())).listModels();
  if (!Array.isArray(listed)) terminal.line(listed.message, "yellow");
  const profiles = Object.keys(settings().profiles).map((id) => ({ id }));
  const all = [...profiles, ...(Array.isArray(listed) ? chatModels(listed) : [])];
  if (terminal.canAsk) return askForModel(all, { terminal, signal: quit.signal });
  for (const { id } of all) terminal.line(`  ${id}`);
  return undefined;
}

export async function switchReasoning({ agent, parts }: Session, given: string): Promise<undefined> {
  if (given) await parts.switchModel({ reasoning: oneOf("/reasoning", given, REASONING_EFFORTS) });
  const effort = parts.settings().reasoningEffort || t("the server's own");
  parts.terminal.line(`${t("Reasoning effort: {0}", effort)}${given ? "" : ` (${REASONING_EFFORTS.join(", ")})`}`);
  parts.terminal.showProgress(agent);
}

export function switchMode({ agent, parts }: Session, given: string): undefined {
  agent.setMode(oneOf("/mode", given || undefined, MODES) ?? agent.mode);
  parts.terminal.line(`${t("Mode: {0}", agent.mode)}${given ? "" : ` (${MODES.join(", ")})`}`);
}
