// Loads the JavaScript and Python exercises of a checkout of Aider's polyglot benchmark.
import fs from "node:fs";
import path from "node:path";
import { PYTHON, runIn } from "./checks.mjs";
import { readFiles, writeFiles } from "./workspace.mjs";

const TEST_TIMEOUT = 180_000;
const INSTRUCTIONS = [".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md"];

const modulesIn = (checkout) => path.join(checkout, "javascript/node_modules");
const jestIn = (checkout) => path.join(modulesIn(checkout), "jest/bin/jest.js");

const LANGUAGES = {
  javascript(folder, tests, checkout) {
    // Exercism ships all but the first test switched off.
    const enable = (file) =>
      fs.readFileSync(path.join(folder, file), "utf8").replace(/\bx(test|it|describe)\(/g, "$1(");
    writeFiles(folder, Object.fromEntries(tests.map((file) => [file, enable(file)])));
    fs.symlinkSync(modulesIn(checkout), path.join(folder, "node_modules"), "junction");
    runIn(folder, process.execPath, [jestIn(checkout), ...tests], TEST_TIMEOUT);
  },
  python(folder, tests) {
    const output = runIn(folder, PYTHON, ["-B", "-m", "unittest", ...tests], TEST_TIMEOUT);
    if (!/^Ran [1-9]/m.test(output)) throw new Error("No test ran.");
  },
};

export function loadPolyglot(checkout) {
  const tasks = Object.keys(LANGUAGES).flatMap((language) => {
    const practice = path.join(checkout, language, "exercises/practice");
    const names = fs.existsSync(practice) ? fs.readdirSync(practice).sort() : [];
    return names
      .filter((name) => fs.existsSync(path.join(practice, name, ".meta/config.json")))
      .map((name) => exercise(`${language}-${name}`, readFiles(path.join(practice, name)), language, checkout));
  });
  if (!tasks.length) throw new Error(`${checkout} has no javascript/exercises/practice or python/exercises/practice.`);
  return tasks;
}

function exercise(id, all, language, checkout) {
  const { solution, test, example } = JSON.parse(all[".meta/config.json"]).files;
  const pick = (keep) => Object.fromEntries(Object.entries(all).filter(([name]) => keep(name)));
  const isPublic = (name) => !/^\.(meta|docs|approaches|articles)\//.test(name);
  const instructions = INSTRUCTIONS.flatMap((name) => all[name]?.toString().trim() ?? []);
  const request = `Implement this in ${solution.join(", ")}. Keep the existing names, and use only the standard library.`;
  function check({ folder }) {
    // Everything but the solution is put back, so that a changed test configuration counts for nothing.
    writeFiles(
      folder,
      pick((name) => isPublic(name) && !solution.includes(name)),
    );
    LANGUAGES[language](folder, test, checkout);
  }
  return {
    id,
    heldOut: true,
    prompt: [...instructions, request].join("\n\n"),
    files: pick((name) => isPublic(name) && !test.includes(name)),
    checks: [check],
    reference: { files: { [solution[0]]: all[example[0]] }, answer: "" },
    needs: language === "javascript" ? () => requireJest(checkout) : undefined,
  };
}

/** Without it every JavaScript exercise would look like the model's failure. */
function requireJest(checkout) {
  if (fs.existsSync(jestIn(checkout))) return;
  const install = "cp exercises/practice/affine-cipher/package.json . && npm install";
  throw new Error(`The JavaScript exercises need Jest. In ${path.join(checkout, "javascript")}, run:\n  ${install}`);
}
