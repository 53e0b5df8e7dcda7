import { bugs } from "./bugs.mjs";
import { changes } from "./changes.mjs";
import { fixes } from "./fixes.mjs";
import { large } from "./large.mjs";
import { locales } from "./locales.mjs";
import { questions } from "./questions.mjs";

/**
 * @typedef {object} Task
 * @property {string} id
 * @property {string} prompt
 * @property {Record<string, string | Buffer>} files The workspace.
 * @property {string} [verify] A command that the agent may see, for `myagent.verifyCommand`.
 * @property {Function[]} checks What decides the task. The agent gets none of them.
 * @property {{ files: object, answer: string }} reference A solution, which shows that the checks can pass.
 * @property {boolean} [heldOut] Never tune on it, nor read its transcripts.
 */

/** @returns {Task} */
function withReference({ solve, answer = "", ...task }) {
  return { ...task, reference: { files: solve?.(task.files) ?? {}, answer } };
}

export const tasks = [...questions, ...fixes, ...changes, ...locales].map(withReference);
export const largeTasks = large.map(withReference);
export const bugTasks = bugs.map(withReference);
