/** What a file's syntax tree says about its statements, as plain data. */

/** Offsets into a text with LF line ends. `end` is exclusive. */
export interface Range {
  start: number;
  end: number;
}

/** A name that an import brings into the file, and the text that does so, such as `a as b`. */
export interface Binding extends Range {
  name: string;
  /** It stands in a list, to which more names can be added. */
  isListed: boolean;
}

export interface Imported {
  module: string;
  names: string[];
  bindings: Binding[];
}

/** A statement, a member of a class, or a key of an object. Its range includes its attributes. */
export interface Item extends Range {
  /** A `container` is a class, a namespace or a test suite. A `value` may have members too, such as a struct's fields. */
  kind: "function" | "container" | "value" | "import" | "other";
  /** Empty for an import or any other statement. */
  name: string;
  /** Where the comment directly above begins. Without one, this is `start`. */
  lead: number;
  /** Where the definition itself begins, after its decorators, attributes and `export`. */
  head: number;
  /** What holds the members, with its brackets. */
  body?: Range;
  /** A docstring. */
  doc?: Range;
  /** What is assigned to the name. */
  value?: Range;
  /** For an item without a body, these are the functions and classes somewhere inside it. */
  members: Item[];
  parent?: Item;
  /** The types of its parameters, in a language that overloads. */
  signature?: string;
  imported?: Imported;
  /** The text of each item, where the value is a list in a settings file. */
  list?: string[];
  /** Further names that the same statement defines: `b` in `const a = 1, b = 2`. */
  otherNames?: string[];
  /** True if it is written as only a member of a class or an object could be, and false if as no member could. */
  isMember?: boolean;
  /** It stands in a branch of an `#if`. */
  isConditional?: boolean;
  /** It declares a function and has no code. */
  isPrototype?: boolean;
  /** The language allows several of its name, side by side. */
  mayRepeat?: boolean;
  /** What stands between its members. */
  separator?: string;
  /** A namespace or a module: it holds what a file's top level could. */
  isNamespace?: boolean;
  hasError?: boolean;
}

export interface Outline {
  text: string;
  items: Item[];
  /** How many places the parser could not read, and where the first is. */
  errors: number;
  firstError?: number;
  comments: Range[];
  /** The strings that span several lines. */
  strings: Range[];
}

export const isCallable = ({ kind }: Item): boolean => kind === "function" || kind === "container";

/** Every named item, members and inner functions included, in the order of the text. */
export function definitionsOf({ items }: Pick<Outline, "items">): Item[] {
  const found: Item[] = [];
  const visit = (item: Item): void => {
    if (item.name) found.push(item);
    item.members.forEach(visit);
  };
  items.forEach(visit);
  return found;
}

/** The items around this one, outermost first. */
export function parentsOf({ parent }: Item): Item[] {
  return parent ? [...parentsOf(parent), parent] : [];
}

/** `exports.area`, `Shape::area` and `get area` are all called `area`. A test keeps its title: `it(adds)`. */
export function shortName({ name }: Pick<Item, "name">): string {
  return name.endsWith(")") ? name : name.replace(/^.*[.: ]/s, "");
}

export const textOf = ({ text }: Pick<Outline, "text">, { start, end }: Range): string => text.slice(start, end);
