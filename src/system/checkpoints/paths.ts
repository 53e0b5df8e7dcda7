/** Outermost first. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) ancestors.push(path.slice(0, end));
  return ancestors;
}

/** The innermost of `places` that is `path` or holds it. */
export function placeOf(places: { has(path: string): boolean }, path: string): string | undefined {
  return [".", ...ancestorsOf(path), path].findLast((each) => places.has(each));
}
