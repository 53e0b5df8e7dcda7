export function suffixOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const stemOf = (path: string): string => baseName(path).replace(/(?<=.)\.\w+$/, "");

export function parentOf(path: string): string {
  return path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".";
}
