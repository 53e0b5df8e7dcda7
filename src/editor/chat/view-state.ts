import type { Agent } from "../../agent/agent";
import { fillOf } from "../../core/context/meter";
import { currentTask, ofType } from "../../core/log/queries";
import { describeEffort, hasModel } from "../../core/settings/model-settings";
import { planOf } from "../../core/views/plan";
import type { ViewState } from "../../core/views/protocol";
import { usageOf } from "../../core/views/usage";
import { profileNames, setting, settingsInForce } from "../settings";

/** All that a view shows of an agent besides its transcript. */
export function viewStateOf(
  agent: Agent,
  { review, ...given }: Pick<ViewState, "review" | "approvals" | "commit" | "chip">,
): ViewState {
  const { services, chat } = agent;
  const { activity, description, since, speed, isWriting, text, reasoning, output } = agent.live;
  const settings = settingsInForce();
  return {
    running: agent.runningMode !== undefined,
    live: { waiting: description, since, speed: isWriting ? speed : undefined, text, reasoning, output },
    mode: agent.runningMode ?? agent.mode,
    model: hasModel(settings) ? settings.model : "",
    effort: settings.reasoningEffort && describeEffort(settings.reasoningEffort),
    profile: settings.profile,
    profiles: profileNames(),
    spent: usageOf(chat.events),
    turn: ofType(currentTask(chat.events), "reply").length,
    maxTurns: setting("maxTurns"),
    context: fillOf(chat.events),
    usage: services.models.usage(settings),
    review: activity?.is === "reviewing" ? review : undefined,
    servers: services.mcp.states,
    queued: agent.queued,
    ...given,
    inquiry: activity?.is === "inquiring" ? { ...activity.inquiry, id: inquiryId(agent) } : undefined,
    plan: planOf(chat.events),
    hasVerifyCommand: Boolean(setting("verifyCommand")),
  };
}

/** Each question has a result after it, so the position of the last result tells one question from the next. */
export function inquiryId({ chat }: Agent): number {
  return chat.events.findLastIndex(({ type }) => type === "result");
}
