// The player's files under node.

import fs from "node:fs";
import paths from "node:path";
import { getSystemErrorMap } from "node:util";

import { failure } from "../js/player.js";

/**
 * Takes the code and the path out of the message of what `work` throws.
 * @template {unknown[]} Given
 * @template Result
 * @param {(...given: Given) => Result} work
 * @returns {(...given: Given) => Result}
 */
export function worded(work) {
  return (...given) => {
    try {
      return work(...given);
    } catch (error) {
      const known = getSystemErrorMap().get(/** @type {NodeJS.ErrnoException} */ (error).errno ?? 0);
      throw known ? failure(...known) : error;
    }
  };
}

/** @type {(path: string) => string} */
function realPath(path) {
  const whole = paths.resolve(path);
  return fs.existsSync(whole) ? fs.realpathSync(whole) : paths.join(realPath(paths.dirname(whole)), paths.basename(whole));
}

/** @type {import("../js/player.js").Files} */
export const disk = {
  size: worded((path) => {
    const found = fs.statSync(path);
    if (found.isDirectory()) throw failure("EISDIR", "is a directory");
    return found.size;
  }),
  read: worded((path, offset, into) => {
    const file = fs.openSync(path, "r");
    try {
      return fs.readSync(file, into, 0, into.length, offset);
    } finally {
      fs.closeSync(file);
    }
  }),
  replace: worded((path, contents) => fs.writeFileSync(path, contents)),
  append: worded((path, contents) => fs.appendFileSync(path, contents)),
  remove: worded((path) => fs.unlinkSync(path)),
  rename: worded((from, to) => fs.renameSync(from, to)),
  realPath: worded(realPath),
  createFolder: worded((path) => void fs.mkdirSync(path, { recursive: true })),
  entries: worded((path) => {
    const isFolder = (/** @type {string} */ name) => fs.statSync(`${path}/${name}`, { throwIfNoEntry: false })?.isDirectory();
    return fs.readdirSync(path).map((name) => (isFolder(name) ? `${name}/` : name));
  }),
};
