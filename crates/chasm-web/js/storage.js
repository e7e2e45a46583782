// A game's files on a page: its download, and what it has written to the browser's local storage.

import { decoder, encoder, failure } from "./player.js";

/** Starts the value of a file that is not text. Each byte is then one character. */
const BINARY = "\0";

/**
 * Folders are not stored: one is there while it holds a file, or if this visit has made it.
 * @param {string} id Keeps one game's files from another's on the same site.
 * @param {Record<string, Uint8Array>} downloads By their paths from the root.
 * @param {(cause: string | undefined) => void} report Is told why not everything is stored, or that it now is.
 * @returns {import("./player.js").Files}
 */
export function storage(id, downloads, report) {
  const prefix = `chasm:${id}:`;
  /** What the browser has refused to store or to remove, which lasts as long as the page.
   * @type {Map<string, Uint8Array | undefined>} */
  const unstored = new Map();
  const folders = new Set(["/"]);
  /** The latest file that was unpacked, since one is read a piece at a time. */
  let latest = { value: "", contents: new Uint8Array() };

  /**
   * A sandboxed frame throws at the mere mention of `localStorage`. It then has nothing to read.
   * @type {<Found>(read: () => Found) => Found | undefined}
   */
  const ifAllowed = (read) => {
    try {
      return read();
    } catch {
      return undefined;
    }
  };

  /** @param {string} path */
  function find(path) {
    if (unstored.has(path)) return unstored.get(path);
    const value = ifAllowed(() => localStorage.getItem(prefix + path));
    if (typeof value !== "string") return downloads[path];
    if (value !== latest.value) latest = { value, contents: unpack(value) };
    return latest.contents;
  }

  /** @param {string} path */
  function namesIn(path) {
    const keys = ifAllowed(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix))) ?? [];
    const files = [...keys.map((key) => key.slice(prefix.length)), ...unstored.keys()];
    const start = path === "/" ? path : `${path}/`;
    const inside = files.filter((file) => file.startsWith(start) && (!unstored.has(file) || unstored.get(file)));
    return [...new Set(inside.map((file) => file.slice(start.length).replace(/\/.*/s, "/")))];
  }

  const isFolder = (/** @type {string} */ path) => folders.has(path) || namesIn(path).length > 0;
  const absence = () => failure("ENOENT", "no such file or directory");

  /** @param {string} path */
  function load(path) {
    const contents = find(path);
    if (contents) return contents;
    throw isFolder(path) ? failure("EISDIR", "is a directory") : absence();
  }

  /**
   * Says whether the browser took it.
   * @param {string} path
   * @param {Uint8Array | undefined} contents
   */
  function store(path, contents) {
    if (contents && !find(path) && isFolder(path)) throw failure("EISDIR", "is a directory");
    try {
      if (contents) localStorage.setItem(prefix + path, pack(contents));
      else localStorage.removeItem(prefix + path);
      if (unstored.delete(path) && unstored.size === 0) report(undefined);
    } catch (error) {
      unstored.set(path, contents?.slice());
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      report(isFull ? "the browser's storage for this site is full" : "the browser gives this page no storage");
    }
    return !unstored.has(path);
  }

  return {
    size: (path) => load(realPath(path)).length,
    read: (path, offset, into) => {
      const piece = load(realPath(path)).subarray(offset, offset + into.length);
      into.set(piece);
      return piece.length;
    },
    replace: (path, contents) => void store(realPath(path), contents),
    append: (path, more) => {
      const old = load(realPath(path));
      const contents = new Uint8Array(old.length + more.length);
      contents.set(old);
      contents.set(more, old.length);
      store(realPath(path), contents);
    },
    remove: (path) => {
      load(realPath(path));
      store(realPath(path), undefined);
    },
    rename: (from, to) => {
      // What is stored stays until its copy is.
      if (store(realPath(to), load(realPath(from)))) store(realPath(from), undefined);
      else unstored.set(realPath(from), undefined);
    },
    realPath,
    createFolder: (path) => void folders.add(realPath(path)),
    entries: (path) => {
      if (!isFolder(realPath(path))) throw absence();
      return namesIn(realPath(path));
    },
  };
}

/** The working directory is the root. @param {string} path */
function realPath(path) {
  if (path === "") throw failure("ENOENT", "the path is empty");
  const names = [];
  for (const name of path.split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

/** @param {Uint8Array} contents */
function pack(contents) {
  const text = decoder.decode(contents);
  const isText = !text.startsWith(BINARY) && !text.includes("\ufffd");
  return isText ? text : BINARY + Array.from(contents, (byte) => String.fromCharCode(byte)).join("");
}

/** @param {string} value */
function unpack(value) {
  return value.startsWith(BINARY) ? Uint8Array.from(value.slice(1), (byte) => byte.charCodeAt(0)) : encoder.encode(value);
}
