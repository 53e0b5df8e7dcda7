export class OutsideWorkspace extends Error {
  constructor(path: string) {
    super(`Path escapes workspace: ${path}`);
  }
}
