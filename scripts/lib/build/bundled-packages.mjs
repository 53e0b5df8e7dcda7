// Finds whose code is in a bundle. esbuild names only the files that it read, and those may hold other packages.
import fs from "node:fs";
import path from "node:path";

/** Greedy, so that the innermost package of a path is the one that matches. */
const PACKAGE_FOLDER = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/;
/** A bundler starts each file's code with a comment that holds its path. */
const PATH_COMMENT = /^\s*\/\/(?:#region)? (\S*node_modules\/\S+)$/gm;
const VENDORED_FOLDER = /^.*\/(?:_?vendor(?:ed)?|third[_-]party)\/([^/]+)(?=\/)/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice|third.?party)(?!.*\.([cm]?[jt]s|map)$)/i;

/** The package that a vendored folder was taken from, where their names differ. */
const ORIGINS = { "partial-json-parser": "partial-json" };

/**
 * @param {string[]} inputs The files that esbuild read.
 * @returns {{ name: string, version?: string, inside?: string, licenceFiles: string[], mitHolder?: string }[]}
 *   `inside` names the package
 *   that carries this one. `licenceFiles` is empty if none is installed. `mitHolder` is the author of a
 *   package that declares the MIT licence.
 */
export function bundledPackages(inputs) {
  const found = inputs
    .map((input) => slashed(path.resolve(input)))
    .filter((file) => PACKAGE_FOLDER.test(file))
    .flatMap(packagesIn);
  const key = ({ name, version, inside }) => [name, version, inside].join(" ");
  const unique = new Map(found.map((each) => [key(each), each]));
  return [...unique.keys()].sort().map((each) => unique.get(each));
}

function packagesIn(file) {
  const [folder, name] = file.match(PACKAGE_FOLDER);
  const { version, license, author } = JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8"));
  const carried = [path.basename(file), ...sourcesOf(file)].flatMap((source) => {
    if (PACKAGE_FOLDER.test(source)) return [prebundled(source, folder)];
    const resolved = path.posix.join(path.posix.dirname(file), source);
    // Any other path that leaves the package is in its authors' own repository, under their licence.
    return resolved.startsWith(`${folder}/`) ? vendored(resolved, folder) : [];
  });
  return [
    {
      name,
      version,
      licenceFiles: licenceFilesIn(folder),
      mitHolder: license === "MIT" ? (author?.name ?? author) : undefined,
    },
    ...carried.map((each) => ({ ...each, inside: name })),
  ];
}

/** The files that a published script was built from, as its source map and its comments tell. */
function sourcesOf(file) {
  if (!/\.[cm]?js$/.test(file)) return [];
  const commented = [...fs.readFileSync(file, "utf8").matchAll(PATH_COMMENT)].map(([, source]) => source);
  const mapped = fs.existsSync(`${file}.map`) ? JSON.parse(fs.readFileSync(`${file}.map`, "utf8")).sources : [];
  return [...commented, ...mapped];
}

function prebundled(source, carrier) {
  const [, name] = source.match(PACKAGE_FOLDER);
  // Only pnpm's paths hold a version.
  const version = source.match(/\.pnpm\/@?[^@/]+@([^_/]+)/)?.[1];
  return { name, version, licenceFiles: installedLicenceFiles(name, carrier) };
}

/** Code that was copied into a package: a folder with a licence of its own, or one under `vendor/`. */
function vendored(source, carrier) {
  const licensed = foldersAbove(source).find((each) => each.length > carrier.length && licenceFilesIn(each).length);
  if (licensed) return [{ name: path.basename(licensed), licenceFiles: licenceFilesIn(licensed) }];
  const [subfolder, folderName] = source.slice(carrier.length).match(VENDORED_FOLDER) ?? [];
  if (!subfolder) return [];
  const name = ORIGINS[folderName] ?? folderName;
  // A package's build leaves the licence behind, beside the source.
  const besideSource = licenceFilesIn(`${carrier}/src${subfolder}`);
  return [{ name, licenceFiles: besideSource.length ? besideSource : installedLicenceFiles(name, carrier) }];
}

function installedLicenceFiles(name, carrier) {
  const places = [carrier, ...foldersAbove(carrier)].map((folder) => `${folder}/node_modules/${name}`);
  const installed = places.find((place) => fs.existsSync(place));
  return installed ? licenceFilesIn(installed) : [];
}

function licenceFilesIn(folder) {
  if (!fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => `${folder}/${entry.name}`);
}

/** The nearest first. */
function foldersAbove(file) {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

function slashed(file) {
  return file.replaceAll(path.sep, "/");
}
