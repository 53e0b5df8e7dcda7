import { expect, test } from "vitest";
import { scriptsNamedBy } from "../../../src/system/files/named-scripts";
import { scratch } from "../scratch.mjs";

test.each([
  ["sh $CLAUDE_PROJECT_DIR/tools/a.sh", "tools/a.sh", {}],
  ["cd tools && sh a.sh", "tools/a.sh", {}],
  ['sh "tools/my hook.sh"', "tools/my hook.sh", {}],
  ["sh tools/my\\ hook.sh", "tools/my hook.sh", {}],
  ["python3 hooks/a.py", "hooks/utils/helper.py", { "hooks/a.py": "from utils import helper\n" }],
  ["node a.js", "lib/b.js", { "a.js": 'require("./lib/b");\n' }],
  ["npm --prefix app run hook", "app/a.js", { "app/package.json": '{"scripts":{"hook":"node a.js"}}' }],
])("consent to %s covers what %s holds", (command, script, others) => {
  const files = scratch({ ...others, [script]: "one\n", "notes.log": "" });
  const named = () => scriptsNamedBy(`${command} notes.log`, [files.root], files.open("."));
  const first = named();
  files.write({ "notes.log": "more\n" });
  expect(named()).toEqual(first);
  files.write({ [script]: "two\n" });
  expect(named()).not.toEqual(first);
});
