/** The user's own skills, which hold for every project. A skill's folder is often a link to a checkout elsewhere. */
import fs from "node:fs";
import path from "node:path";
import { SKILL_FOLDERS } from "../../core/context/skills";
import type { HomeSkills, Place } from "../../core/ports/workspace";
import { quietly } from "./disk";
import { Folders } from "./folders";
import { DiskWorkspace } from "./workspace";

const FILE = "SKILL.md";

/** With no `home`, there are none. */
export function homeSkillsIn(home: string | undefined): HomeSkills {
  const absolute = (name: string): string => path.join(home ?? "", name.slice(2));
  const folders = (home ? SKILL_FOLDERS : [])
    .flatMap(
      (parent) => quietly(() => fs.readdirSync(absolute(`~/${parent}`)))?.map((name) => `~/${parent}/${name}`) ?? [],
    )
    .filter((folder) => fs.existsSync(path.join(absolute(folder), FILE)));

  /** Each skill is read as a workspace of its own, so that no `..` or link leads out of it. */
  const locate = (named: string): { folder: string; files: Folders; inner: Place } | undefined => {
    const folder = folders.find((each) => named.startsWith(`${each}/`));
    if (!folder) return undefined;
    const files = new Folders([{ name: "", path: absolute(folder) }]);
    const inner = files.tryResolve(named.slice(folder.length + 1));
    return inner && { folder, files, inner };
  };
  return {
    list: () => folders.map((folder) => `${folder}/${FILE}`),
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
