/** What runs code actions. */

export interface Evaluation {
  printed: string;
  /** The last expression's value. */
  value?: string;
  error?: string;
  finalAnswer?: string;
}

export interface Interpreter {
  readonly hasVariables: boolean;
  run(
    source: string,
    functions: string[],
    callTool: (name: string, json: string) => Promise<string>,
    signal: AbortSignal,
  ): Promise<Evaluation>;
}
