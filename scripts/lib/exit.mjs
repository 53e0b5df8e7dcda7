import os from "node:os";

const chores = [];

process.on("exit", () => {
  while (chores.length) chores.at(-1)();
});

// Node skips "exit" listeners when a signal ends it.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.once(signal, () => process.exit(128 + os.constants.signals[signal]));
}

/** Makes sure that a synchronous chore runs once: when the returned function is called, or else at exit. */
export function atExit(chore) {
  const once = () => {
    if (!chores.includes(once)) return;
    chores.splice(chores.indexOf(once), 1);
    chore();
  };
  chores.push(once);
  return once;
}

/** Runs a script's body and exits with the code it returns. A failure is one message; DEBUG=1 adds the stack. */
export async function runScript(body) {
  try {
    process.exit((await body()) ?? 0);
  } catch (error) {
    console.error(`\n${process.env.DEBUG ? error.stack : error.message}`);
    process.exit(1);
  }
}
