/** Recognises a command that runs tests. */
import { parseScript } from "./shell-syntax";

const TEST_COMMAND =
  /^(?:(?:npx|bunx|pnpm exec|uv run|poetry run|bundle exec) )?(?:(?:npm|pnpm|yarn|bun|deno) (?:run )?(?:test[\w:-]*|t)|(?:cargo|go|dotnet|swift|mix|make|mvnw?(?: -q)?|gradlew?|rake) test|pytest|tox|jest|vitest|mocha|rspec|phpunit|ctest|node --test|python[\d.]* (?:-\w )*-m (?:pytest|unittest)|(?:node|python[\d.]*|ruby|sh|bash) (?:-\w )*(?:\S*[/._-])?tests?(?:[/._-]\S*)?\.\w+)(?: |$)/;

/** A pipe or `|| true` would hide the tests' exit code, so only a plain command counts, perhaps after `cd`. */
export function isTestCommand(command: string): boolean {
  if (/[|;\n]|--(help|version|collect-only|watch)\b/.test(command)) return false;
  // As Windows spells it, too: `.venv\Scripts\python.exe -m pytest`.
  const { commands, unparsed } = parseScript(command.replace(/\\(?=[\w.])/g, "/"));
  const [program = "", ...rest] = commands.at(-1)?.map(({ value }) => value) ?? [];
  const isAlone = commands.slice(0, -1).every(([first]) => first?.value === "cd");
  return (
    !unparsed && isAlone && TEST_COMMAND.test([program.replace(/^.*\/|\.(exe|cmd|bat|ps1)$/gi, ""), ...rest].join(" "))
  );
}
