/** llama.cpp names a model by its file's path, of which a narrow place would show only the folders. */
export const shortModelName = (model: string): string => /([^\\/]+)\.gguf$/i.exec(model)?.[1] ?? model;
