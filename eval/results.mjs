// A run's folder: its conditions, and a result and a transcript for each finished task.
import fs from "node:fs";
import path from "node:path";
import { transcriptOf } from "./transcript.mjs";

export function openResults(folder, conditions, { fresh }) {
  const fileOf = (name) => path.join(folder, name);
  const read = (name) => (fs.existsSync(fileOf(name)) ? JSON.parse(fs.readFileSync(fileOf(name), "utf8")) : undefined);
  function write(name, value) {
    // Renamed into place, so that an interrupted run leaves no half result.
    fs.writeFileSync(fileOf("partial"), `${JSON.stringify(value, null, 2)}\n`);
    fs.renameSync(fileOf("partial"), fileOf(name));
  }

  if (fresh) fs.rmSync(folder, { recursive: true, force: true });
  const earlier = read("conditions.json") ?? conditions;
  const differing = Object.keys({ ...earlier, ...conditions }).filter((key) => earlier[key] !== conditions[key]);
  if (differing.length) {
    throw new Error(`${folder} holds a run that differs in ${differing.join(", ")}. Add --fresh, or another --name.`);
  }
  fs.mkdirSync(folder, { recursive: true });
  write("conditions.json", conditions);

  return {
    find: (id) => read(`${id}.json`),
    save(result, exchanges) {
      fs.writeFileSync(fileOf(`${result.id}.txt`), transcriptOf(exchanges, result));
      write(`${result.id}.json`, result);
    },
  };
}
