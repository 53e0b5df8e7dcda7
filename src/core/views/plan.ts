/** The plan that the model keeps: the latest checklist that it wrote while at work. */
import type { ChatEvent, PlanStep } from "../log/events";
import { fencesIn } from "../text/fences";
import { oneLine } from "../util";

const MAX_STEPS = 20;
const LONGEST_STEP = 160;
const ITEM = /^[ \t]*(?:[-*+]|\d+[.)]) \[([ xX✓✔~>-])\] +(\S.*)$/gm;

export function stepsOf(steps: PlanStep[]): PlanStep[] {
  return steps.slice(0, MAX_STEPS).map(({ text, isDone }) => ({ text: oneLine(text, LONGEST_STEP), isDone }));
}

/** One in a code block belongs to a file, and is no plan. */
export function checklistIn(text: string): PlanStep[] | undefined {
  const items = [...text.matchAll(ITEM)];
  const fences = items.length ? fencesIn(text) : [];
  const steps = items
    .filter(({ index }) => !fences.some(({ start, end }) => start <= index && index < end))
    .map(([, mark = "", words = ""]) => ({ text: words.replace(/\*\*|~~|`/g, ""), isDone: /[xX✓✔]/.test(mark) }));
  return steps.length ? stepsOf(steps) : undefined;
}

/** A plan ends with its task, unless that was cut short or only planned. */
export function planOf(events: readonly ChatEvent[]): PlanStep[] {
  let plan: PlanStep[] = [];
  let isOver = false;
  for (const event of events) {
    if (event.type === "end") isOver = event.status === "done" && !event.isPlan;
    if (event.type === "task" && isOver) plan = [];
    if ((event.type === "reply" || event.type === "result") && event.plan) plan = updated(plan, event.plan);
  }
  return plan;
}

/** A model may name only the steps that it has just finished. */
function updated(plan: PlanStep[], steps: PlanStep[]): PlanStep[] {
  const onlyTicks = steps.every(({ text, isDone }) => isDone && plan.some((step) => step.text === text));
  return onlyTicks && steps.length ? plan.map((step) => steps.find(({ text }) => text === step.text) ?? step) : steps;
}

export function formatPlan(plan: PlanStep[]): string {
  return plan.map(({ text, isDone }) => `- [${isDone ? "x" : " "}] ${text}`).join("\n");
}
