import { expect, test } from "vitest";
import { findSkills, invokedSkill, skillList } from "../../src/core/context/skills";
import { withContext } from "../../src/core/loop/begin";
import { world } from "./world.mjs";

function skillsIn(files, isProtected = () => false) {
  const folders = Object.keys(files);
  const workspace = {
    resolve: (path) => ({ path, named: path }),
    list: async (home) => ({ items: folders.filter((path) => path.startsWith(home.path)).map((path) => ({ path })) }),
    read: async ({ path }) => ({ text: files[path.replace("/SKILL.md", "")] }),
  };
  return findSkills([""], { workspace, isProtected });
}

test.each([
  ["\uFEFF---\r\nname: ship\r\ndescription: Cuts it\r\n---\r\nBody", "ship", "Cuts it"],
  ["---\ndescription: >-\n  Cuts\n\n  it\nname: 'ship it'\n---\n", "ship-it", "Cuts it"],
  ["---\ndescription: Use when: asked\n---\n", "folder", "Use when: asked"],
  ["---\nhint: [a] [b]\nname: 1.10\ndescription: |\n  Cuts it\nmeta:\n  name: no\n---\n", "1.10", "Cuts it"],
  ["---\nname:\ndescription:\n---\n", "folder", ""],
  ["description: in the body", "folder", ""],
])("the front matter of %j", async (text, name, description) => {
  const path = ".claude/skills/folder/SKILL.md";
  expect(await skillsIn({ ".claude/skills/folder": text })).toEqual([{ name, description, path }]);
});

test("the first of a name counts, protected ones are left out, and no body is listed", async () => {
  const text = "---\ndescription: Ships\n---\nBODY";
  const files = { ".claude/skills/a": text, ".agents/skills/a": text, ".agents/skills/secret": text };
  const [list] = skillList(await skillsIn(files, ({ path }) => path.includes("secret")), { events: [] });
  expect(list.text.split("\n").slice(1)).toEqual(["a (.agents/skills/a/SKILL.md): Ships"]);
  expect(skillList([], { events: [] })).toEqual([]);
});

test("/name invokes a skill from the start of a message, also one past the listed 50", async () => {
  const skills = await skillsIn(
    Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`.agents/skills/s${n}`, "Body"])),
  );
  expect(skillList(skills, { events: [] })[0].text).not.toContain("s9 ");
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
