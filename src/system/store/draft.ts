import path from "node:path";
import { readVersioned, writeVersioned } from "./versioned-file";

interface Content {
  text?: string;
  images?: string[];
}

/** What one view's input holds. VS Code saves a view's own state late, and a quick reload loses it. */
export class Draft {
  constructor(
    private readonly folder: string,
    private readonly view: string,
  ) {}

  read(): Content {
    return {
      text: readVersioned<Content>(this.fileOf("text"))?.text,
      images: readVersioned<Content>(this.fileOf("images"))?.images,
    };
  }

  /** Each part has a file of its own, so that typing does not write the images again. */
  write<Part extends keyof Content>(part: Part, value: Content[Part]): void {
    writeVersioned(this.fileOf(part), { [part]: value });
  }

  private fileOf(part: keyof Content): string {
    return path.join(this.folder, `draft-${this.view}-${part}.json`);
  }
}
