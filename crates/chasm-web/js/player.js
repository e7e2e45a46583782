// Runs the player, on a page or under node. `chasm-platform/src/web` is the other side of the `system` imports.

/**
 * Each function throws an error with one of node's codes, such as ENOENT, and a message that ends a sentence.
 * @typedef {object} Files
 * @property {(path: string) => number} size Throws EISDIR for a folder.
 * @property {(path: string, offset: number, into: Uint8Array) => number} read
 * @property {(path: string, contents: Uint8Array) => void} replace
 * @property {(path: string, contents: Uint8Array) => void} append
 * @property {(path: string) => void} remove
 * @property {(from: string, to: string) => void} rename
 * @property {(path: string) => string} realPath
 * @property {(path: string) => void} createFolder
 * @property {(path: string) => string[]} entries A folder's name ends in a slash.
 */

/**
 * @typedef {object} System
 * @property {string[]} words The command line, without the program's name.
 * @property {Record<string, string | undefined>} variables
 * @property {Files} files
 * @property {(stream: number, bytes: Uint8Array) => void} write The bytes last only for the call.
 * @property {(into: Uint8Array) => number} read
 * @property {boolean} isWatched Whether someone reads the output as it comes.
 */

/** In the order of `ERRORS` in `host.rs`. */
const ERRORS = ["ENOENT", "ENOTDIR", "EISDIR", "EACCES", "ENAMETOOLONG", "EPIPE"];

export const encoder = new TextEncoder();
export const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @type {(code: string, message: string) => Error} */
export const failure = (code, message) => Object.assign(new Error(message), { code });

/** Takes a player as cargo makes it, or inside the module of `src/unpacker.rs`. @param {BufferSource} file */
export async function compilePlayer(file) {
  const outer = await WebAssembly.compile(file);
  const [section] = WebAssembly.Module.customSections(outer, "player");
  if (!section) return outer;
  /** @type {(address: number, length: number) => Uint8Array<ArrayBuffer>} */
  const bytes = (address, length) => new Uint8Array(exports.memory.buffer, address, length);
  const packed = {
    length: () => section.byteLength,
    copy: (/** @type {number} */ to) => bytes(to, section.byteLength).set(new Uint8Array(section)),
    give_unpacked: (/** @type {number} */ address, /** @type {number} */ length) => (file = bytes(address, length).slice()),
  };
  /** @type {{ exports: Record<string, any> }} */
  const { exports } = await WebAssembly.instantiate(outer, { packed });
  exports.main(0, 0);
  return WebAssembly.compile(file);
}

/** Is thrown through the player to end it. */
class Exit extends Error {
  /** @param {number} status */
  constructor(status) {
    super();
    this.status = status;
  }
}

export class Player {
  /** @type {Record<string, any>} */
  exports = {};
  /** The exit code, once it has ended. @type {number | undefined} */
  status;
  #answer = new Uint8Array();

  /** @param {System} system */
  constructor(system) {
    this.system = system;
  }

  /**
   * Runs a program to its end, or a game on a page to just before its first frame.
   * @param {WebAssembly.Module} module
   * @param {Record<string, Record<string, Function>>} [more] The imports that only a page has.
   */
  async start(module, more = {}) {
    const env = { ...more.env, chasm_instantiate: this.#instantiate };
    /** @type {Record<string, Record<string, Function>>} */
    const imports = { page: { ...more.page }, env, system: this.#imports() };
    // miniquad names many functions that the painter never calls.
    for (const { module: group, name } of WebAssembly.Module.imports(module)) {
      (imports[group] ??= {})[name] ??= () => {
        throw new Error(`this host has no ${name}`);
      };
    }
    this.exports = (await WebAssembly.instantiate(module, imports)).exports;
    this.call("main", 0, 0);
  }

  /**
   * Calls an export, unless the player has ended. A trap ends it with a message.
   * @param {string} name
   * @param {number[]} numbers
   * @returns {number | undefined}
   */
  call(name, ...numbers) {
    try {
      return this.status === undefined ? this.exports[name](...numbers) : undefined;
    } catch (error) {
      this.status = error instanceof Exit ? error.status : 1;
      if (!(error instanceof Exit)) this.system.write(2, encoder.encode(`chasm: ${explained(error)}\n`));
      return undefined;
    }
  }

  /** @returns {ArrayBuffer} Another one each time that the memory has grown. */
  get buffer() {
    return this.exports.memory.buffer;
  }

  /** @type {(address: number, length: number) => Uint8Array<ArrayBuffer>} */
  bytes = (address, length) => new Uint8Array(this.buffer, address >>> 0, length >>> 0);

  /** What a `Bytes` at this address holds. @param {number} address */
  given(address) {
    const [start, length] = new Uint32Array(this.buffer, address >>> 0, 2);
    return this.bytes(start, length);
  }

  /** @param {number} address */
  text = (address) => decoder.decode(this.given(address));

  /** Leaves text for the player to fetch. @param {string} text */
  answer(text) {
    this.#answer = encoder.encode(text);
  }

  /**
   * Makes an import that gives a count, or else an error's number with its message as the answer.
   * @param {(...numbers: number[]) => number | void} work
   * @returns {(...numbers: number[]) => number}
   */
  fallible(work) {
    return (...numbers) => {
      try {
        return work(...numbers) ?? 0;
      } catch (error) {
        if (!(error instanceof Error && "code" in error && typeof error.code === "string")) throw error;
        this.answer(error.message);
        return -(ERRORS.indexOf(error.code) + 1 || ERRORS.length + 1);
      }
    };
  }

  /** @returns {Record<string, Function>} */
  #imports() {
    const { system, system: { files }, text, bytes } = this;
    /** @param {string[]} names */
    const list = (names) => this.answer(names.map((name) => `${name}\0`).join(""));
    return {
      answer_length: () => this.#answer.length,
      copy_answer: (/** @type {number} */ to) => bytes(to, this.#answer.length).set(this.#answer),
      steady_seconds: () => performance.now() / 1000,
      calendar_seconds: () => Date.now() / 1000,
      wait: (/** @type {number} */ seconds) => {
        // A page's thread cannot sleep.
        for (const end = performance.now() + seconds * 1000; performance.now() < end; );
      },
      random_bits: () => crypto.getRandomValues(new BigUint64Array(1))[0],
      command_line: () => list(system.words),
      find_variable: (/** @type {number} */ name) => {
        const value = system.variables[text(name)];
        if (typeof value === "string") this.answer(value);
        return typeof value === "string";
      },
      decode_text: (/** @type {number} */ encoding, /** @type {number} */ contents) => {
        const decode = (/** @type {boolean} */ fatal) =>
          this.answer(new TextDecoder(text(encoding), { fatal, ignoreBOM: true }).decode(this.given(contents)));
        try {
          decode(true);
          return false;
        } catch {
          decode(false);
          return true;
        }
      },
      is_output_watched: () => system.isWatched,
      end_process: (/** @type {number} */ status) => {
        throw new Exit(status);
      },
      attempt: (/** @type {number} */ index, /** @type {number} */ argument) => {
        try {
          this.exports.__indirect_function_table.get(index)(argument);
        } catch (error) {
          if (!(error instanceof WebAssembly.RuntimeError)) throw error;
        }
      },
      write_stream: this.fallible((stream, contents) => system.write(stream, this.given(contents))),
      read_input: this.fallible((to, length) => system.read(bytes(to, length))),
      file_size: this.fallible((path) => files.size(text(path))),
      file_read: this.fallible((path, offset, to, length) => files.read(text(path), offset, bytes(to, length))),
      file_replace: this.fallible((path, contents) => files.replace(text(path), this.given(contents))),
      file_append: this.fallible((path, contents) => files.append(text(path), this.given(contents))),
      file_remove: this.fallible((path) => files.remove(text(path))),
      file_rename: this.fallible((from, to) => files.rename(text(from), text(to))),
      file_real_path: this.fallible((path) => this.answer(files.realPath(text(path)))),
      folder_create: this.fallible((path) => files.createFolder(text(path))),
      folder_entries: this.fallible((path) => list(files.entries(text(path)))),
    };
  }

  /**
   * Links a compiled script to the player's memory and functions. It puts its own in the same table.
   * @type {(address: number, length: number) => boolean}
   */
  #instantiate = (address, length) => {
    const { memory, __indirect_function_table: table } = this.exports;
    const functions = new Proxy({}, { get: (_, index) => table.get(Number(index)) });
    try {
      const module = new WebAssembly.Module(this.bytes(address, length));
      new WebAssembly.Instance(module, { env: { memory, table }, table: functions });
      return true;
    } catch (error) {
      console.warn(`chasm: the script runs on the VM, since its WebAssembly was refused: ${error}`);
      return false;
    }
  };
}

/** @param {unknown} error */
function explained(error) {
  // Firefox has an error of its own for a full stack.
  if (error instanceof Error && /call stack|too much recursion/i.test(error.message)) {
    return "the program nests too deeply for a browser's stack: shorten its longest expression or its deepest blocks";
  }
  return `internal error, which is a bug in Chasm: ${error}`;
}
