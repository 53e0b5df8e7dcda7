import { expect, test } from "vitest";
import { frontMatterOf } from "../../../../src/core/context/front-matter";
import { filledIn, findSkills, invokedSkill, skillList } from "../../../../src/core/context/skills";
import { withContext } from "../../../../src/core/loop/begin";
import { homeSkillsIn } from "../../../../src/system/files/home-skills";
import { message, openHost } from "../../agent-rig.mjs";
import { scratch } from "../../scratch.mjs";
import { world } from "../../world.mjs";

function skillsIn(files, isProtected = () => false, warn) {
  const folders = Object.keys(files);
  const workspace = {
    resolve: (path) => ({ path, named: path }),
    list: async (home) => ({
      items: folders
        .filter((path) => path === home.path || path.startsWith(`${home.path}/`))
        .map((path) => ({ path: path === home.path ? `${path}/SKILL.md` : path })),
    }),
    read: async ({ path }) => ({ text: files[path.replace("/SKILL.md", "")] }),
  };
  return findSkills([""], { workspace, isProtected, homeSkills: homeSkillsIn(), warn });
}

test.each([
  ["\uFEFF---\r\nname: ship\r\ndescription: Cuts it\r\n---\r\nBody", "ship", "Cuts it"],
  ["---\ndescription: >-\n  Cuts\n\n  it\nname: 'ship it'\n---\n", "ship-it", "Cuts it"],
  ["---\ndescription: Use when: asked\n---\n", "folder", "Use when: asked"],
  ["---\ndescription: Use colour #fff\n---\n", "folder", "Use colour #fff"],
  ["---\nhint: [a] [b]\nname: 1.10\ndescription: |\n  Cuts it\nmeta:\n  name: no\n---\n", "1.10", "Cuts it"],
  ["---\nname:\ndescription:\n---\n", "folder", ""],
  ["\n--- \n  Name : ship\n  Description：Cuts it\n----\n", "ship", "Cuts it"],
  ["description: in the body", "folder", ""],
])("the front matter of %j", async (text, name, description) => {
  const path = ".claude/skills/folder/SKILL.md";
  expect(await skillsIn({ ".claude/skills/folder": text })).toMatchObject([{ name, description, path }]);
});

test("the first of a name counts, protected ones are left out, and no body is listed", async () => {
  const text = "---\ndescription: Ships\n---\nBODY";
  const files = { ".claude/skills/a": text, ".agents/skills/a": text, ".agents/skills/secret": text };
  const [list] = skillList(await skillsIn(files, ({ path }) => path.includes("secret")), {
    events: [],
    limit: 100_000,
  });
  expect(list.text.split("\n").slice(1)).toEqual(["a (.agents/skills/a/SKILL.md): Ships"]);
  expect(skillList([], { events: [], limit: 100_000 })).toEqual([]);
});

test("/name invokes a skill from the start of a message, also one past the listed 50", async () => {
  const skills = await skillsIn(
    Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`.agents/skills/s${n}`, "Body"])),
  );
  expect(skillList(skills, { events: [], limit: 100_000 })[0].text).not.toContain("s9 ");
  expect(["/s9 now", "/s9x", "see /s9"].map((text) => invokedSkill(text, skills)?.name)).toEqual([
    "s9",
    undefined,
    undefined,
  ]);
});

test("a message that is sent again names its skill once", async () => {
  const w = world({ files: { ".agents/skills/ship": "", ".agents/skills/ship/SKILL.md": "Body" } });
  await w.run();
  const send = (text) => withContext(w.task, { text, attachments: [], images: [] }, { folders: [""], warn() {} });
  const { text } = await send("/ship now");
  expect(text).toContain("SKILL.md");
  expect((await send(text)).text).toBe(text);
});

test.each([
  ["---\ndescripton: Cuts it\n---\n", /“descripton”.*Did you mean “description”/],
  ["---\ndescription: Cuts it\n", /no closing ---/],
  ["# Ship\n", /no description/],
])("%j gets a message", async (text, problem) => {
  const warnings = [];
  await skillsIn({ ".claude/skills/a": text }, undefined, (warning) => warnings.push(warning));
  expect(warnings).toEqual([expect.stringMatching(problem)]);
});

test("a skill for the user alone is not listed, and takes their arguments", async () => {
  const text =
    "---\ndescription: UNLISTED\ndisable-model-invocation: true\n---\nShip $ARGUMENTS, first $ARGUMENTS[0].\n";
  const h = await openHost({ userHome: scratch({ ".claude/skills/ship/SKILL.md": text }).root });
  await h.run();
  await h.agent.send(message("/ship v2 $& now"));
  expect(h.sent(0)).not.toContain("ship");
  expect([h.sent(1), h.warnings()]).toEqual([expect.stringContaining("Ship v2 $& now, first v2."), []]);
});

test("the model can read a home skill's files, and nothing else there", async () => {
  const files = {
    "kept/SKILL.md": "---\ndescription: Ships\n---\n",
    "kept/more.md": "MORE",
    ".agents/skills/note": "",
    secret: "S",
  };
  const home = scratch(files, { ".agents/skills/ship": "../../kept", "kept/link": "../secret" });
  const { use, sent } = await openHost({ userHome: home.root });
  expect(await use("read_file", { path: "~/.agents/skills/ship/more.md" })).toMatch(/1: MORE/);
  expect(sent()).toContain("ship (~/.agents/skills/ship/SKILL.md): Ships");
  for (const path of ["ship/link", "ship/../note", "note"])
    expect(await use("read_file", { path: `~/.agents/skills/${path}` })).toMatch(/^ERROR: Path escapes/);
  expect(await use("write_file", { path: "~/.agents/skills/ship/more.md", content: "" })).toMatch(
    /^ERROR: Path escapes/,
  );
});

test.each([
  ["$0 then $1, not $2", 'a "b c"', "a then b c, not $2"],
  ["$issue on $branch; $issues", "12", "12 on ; $issues"],
  ["$0|$1|$2", `--msg="a b" don't it's`, "--msg=a b|don't|it's"],
  ["$ARGUMENTS", "$1 $issue", "$1 $issue"],
  [String.raw`It costs \$1.00`, "a b", "It costs $1.00"],
])("%s with %s", (text, given, expected) => {
  expect(filledIn({ text, parameters: ["issue", "branch"] }, given, {})).toBe(expected);
});

test("a skill names its arguments, and is told its folder", async () => {
  const text = `---\ndescription: Ships\narguments: [tag]\nargument-hint: <tag>\n---\nRun \${CLAUDE_SKILL_DIR}/go.sh $tag\n`;
  const files = scratch({ ".claude/skills/ship/SKILL.md": text });
  const h = await openHost({ files });
  await h.agent.send(message("/ship v2"));
  expect([h.sent(), h.warnings()]).toEqual([
    expect.stringContaining(`Run ${files.path(".claude/skills/ship")}/go.sh v2`),
    [],
  ]);
});

test.each(["a b", "[a, b]", "\n- a\n- b", "\n  - name: a\n    description: The first\n  - name: b"])(
  "arguments: %j",
  (value) => {
    expect(frontMatterOf(`---\narguments: ${value}\ndescription: D\n---\n`).parameters).toEqual(["a", "b"]);
  },
);
