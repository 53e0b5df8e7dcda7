/** The user's own skills, which hold for every project. A skill's folder is often a link to a checkout elsewhere. */
import fs from "node:fs";
import path from "node:path";
import { SKILL_FOLDERS, skillFileAmong } from "../../core/context/skills";
import { parentOf } from "../../core/paths/names";
import type { HomeSkills, Place } from "../../core/ports/workspace";
import { quietly } from "./disk";
import { Folders } from "./folders";
import { DiskWorkspace } from "./workspace";

/** With no `home`, there are none. */
export function homeSkillsIn(home: string | undefined): HomeSkills {
  const absolute = (name: string): string => path.join(home ?? "", name.slice(2));
  const list = (folder: string): string[] =>
    quietly(() => fs.readdirSync(absolute(folder)))?.map((name) => `${folder}/${name}`) ?? [];
  const skills = (home ? SKILL_FOLDERS : [])
    .flatMap((parent) => list(`~/${parent}`))
    .flatMap((folder) => skillFileAmong(list(folder)) ?? []);
  const folders = skills.map(parentOf);

  /** Each skill is read as a workspace of its own, so that no `..` or link leads out of it. */
  const locate = (given: string): { folder: string; files: Folders; inner: Place } | undefined => {
    const named = home && path.isAbsolute(given) ? `~/${path.relative(home, given).replaceAll(path.sep, "/")}` : given;
    const folder = folders.find((each) => named.startsWith(`${each}/`));
    if (!folder) return undefined;
    const files = new Folders([{ name: "", path: absolute(folder) }]);
    const inner = files.tryResolve(named.slice(folder.length + 1));
    return inner && { folder, files, inner };
  };
  return {
    list: () => skills,
    resolve(named) {
      const found = locate(named);
      return found && { path: `${found.folder}/${found.inner.path}`, named };
    },
    async read(place) {
      const found = locate(place.path);
      return found && new DiskWorkspace(found.files, undefined).read(found.inner);
    },
  };
}
