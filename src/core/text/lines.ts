export function linesOf(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function numbered(lines: string[], first: number): string {
  return lines.map((line, index) => `${String(first + index).padStart(4)}: ${line}`).join("\n");
}
