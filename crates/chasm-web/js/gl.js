// The OpenGL functions that the painter reaches through miniquad, on WebGL2. All pixels are four bytes.

import { decoder, encoder } from "./player.js";

/** These take only numbers, which mean the same on both sides. */
const PLAIN = /** @type {const} */ ([
  "activeTexture", "blendEquationSeparate", "blendFunc", "blendFuncSeparate", "blitFramebuffer", "checkFramebufferStatus",
  "clear", "clearColor", "clearStencil", "colorMask", "cullFace", "depthFunc", "disable", "disableVertexAttribArray",
  "drawElements", "drawElementsInstanced", "enable", "enableVertexAttribArray", "frontFace", "pixelStorei", "readBuffer",
  "scissor", "texParameteri", "vertexAttribDivisor", "vertexAttribIPointer", "vertexAttribPointer", "viewport",
]);

const INFO_LOG_LENGTH = 0x8b84;

/**
 * @param {() => WebGL2RenderingContext} context There is none until a game starts.
 * @param {import("./player.js").Player} player
 */
export function glImports(context, player) {
  /** OpenGL's objects are numbers, and 0 is none. @type {Map<number, any>} */
  const objects = new Map();
  let count = 0;
  /** @param {unknown} object */
  const add = (object) => (objects.set(++count, object), count);
  /** @param {number} name */
  const get = (name) => objects.get(name) ?? null;
  /** @param {number} name */
  const take = (name) => [get(name), objects.delete(name)][0];
  /** What is bound where. Asking WebGL would wait for the GPU. @type {Map<number, number>} */
  const bound = new Map();

  /** @type {(address: number, length: number) => Int32Array} */
  const ints = (address, length) => new Int32Array(player.buffer, address >>> 0, length);
  /** @type {(address: number, length: number) => Float32Array} */
  const floats = (address, length) => new Float32Array(player.buffer, address >>> 0, length);
  /** @type {(address: number, width: number, height: number) => Uint8Array | null} */
  const pixels = (address, width, height) => (address ? player.bytes(address, width * height * 4) : null);
  /** @param {number} address */
  const string = (address) => {
    const rest = new Uint8Array(player.buffer, address >>> 0);
    return decoder.decode(rest.subarray(0, rest.indexOf(0)));
  };
  /** @type {(log: string | null, room: number, length: number, to: number) => void} */
  const giveLog = (log, room, length, to) => {
    ints(length, 1)[0] = encoder.encodeInto(`${log}\0`, player.bytes(to, room)).written;
  };
  /** A lost context says that nothing compiles, which is no fault of the game's.
   * @type {(kind: number, value: () => unknown, log: () => string | null) => number} */
  const property = (kind, value, log) =>
    kind === INFO_LOG_LENGTH ? encoder.encode(`${log()}\0`).length : Number(value() || context().isContextLost());

  /** @type {Record<string, (...numbers: number[]) => unknown>} */
  const functions = {
    glAttachShader: (program, shader) => get(shader) && context().attachShader(get(program), get(shader)),
    glBindBuffer: (target, name) => context().bindBuffer(target, get(name)),
    glBindFramebuffer: (target, name) => {
      if (target !== context().READ_FRAMEBUFFER) bound.set(context().FRAMEBUFFER_BINDING, name);
      context().bindFramebuffer(target, get(name));
    },
    glBindTexture: (target, name) => context().bindTexture(target, get(name)),
    glBindVertexArray: (name) => context().bindVertexArray(get(name)),
    glBufferData: (target, size, data, usage) =>
      data ? context().bufferData(target, player.bytes(data, size), usage) : context().bufferData(target, size, usage),
    glBufferSubData: (target, offset, size, data) => context().bufferSubData(target, offset, player.bytes(data, size)),
    glClearDepthf: (depth) => context().clearDepth(depth),
    glCompileShader: (name) => get(name) && context().compileShader(get(name)),
    glCreateProgram: () => add(context().createProgram()),
    glCreateShader: (kind) => add(context().createShader(kind)),
    glDeleteProgram: (name) => context().deleteProgram(take(name)),
    glDeleteShader: (name) => context().deleteShader(take(name)),
    glDetachShader: (program, shader) => get(shader) && context().detachShader(get(program), get(shader)),
    glDrawBuffers: (length, targets) => context().drawBuffers([...ints(targets, length)]),
    glFramebufferTexture2D: (target, place, kind, name, level) =>
      context().framebufferTexture2D(target, place, kind, get(name), level),
    glGetAttribLocation: (program, name) => context().getAttribLocation(get(program), string(name)),
    glGetIntegerv: (kind, to) => {
      const value = bound.get(kind) ?? context().getParameter(kind);
      ints(to, 1)[0] = typeof value === "number" ? value : 0;
    },
    glGetProgramInfoLog: (name, room, length, to) => giveLog(context().getProgramInfoLog(get(name)), room, length, to),
    glGetProgramiv: (name, kind, to) => {
      const [gl, program] = [context(), get(name)];
      ints(to, 1)[0] = property(kind, () => gl.getProgramParameter(program, kind), () => gl.getProgramInfoLog(program));
    },
    glGetShaderInfoLog: (name, room, length, to) => giveLog(context().getShaderInfoLog(get(name)), room, length, to),
    glGetShaderiv: (name, kind, to) => {
      const [gl, shader] = [context(), get(name)];
      ints(to, 1)[0] = property(kind, () => shader && gl.getShaderParameter(shader, kind), () => gl.getShaderInfoLog(shader));
    },
    glGetString: (kind) => {
      const bytes = encoder.encode(`${context().getParameter(kind)}\0`);
      const address = player.exports.allocate_vec_u8(bytes.length);
      player.bytes(address, bytes.length).set(bytes);
      return address;
    },
    glGetUniformLocation: (program, name) => {
      const location = context().getUniformLocation(get(program), string(name));
      return location ? add(location) : -1;
    },
    glLinkProgram: (name) => context().linkProgram(get(name)),
    glReadPixels: (x, y, width, height, format, type, to) =>
      context().readPixels(x, y, width, height, format, type, pixels(to, width, height)),
    glShaderSource: (name, length, strings) =>
      get(name) && context().shaderSource(get(name), Array.from(ints(strings, length), string).join("")),
    glTexImage2D: (target, level, stored, width, height, border, format, type, data) =>
      context().texImage2D(target, level, stored, width, height, border, format, type, pixels(data, width, height)),
    glTexSubImage2D: (target, level, x, y, width, height, format, type, data) =>
      context().texSubImage2D(target, level, x, y, width, height, format, type, pixels(data, width, height)),
    glUniform1i: (place, value) => context().uniform1i(get(place), value),
    glUseProgram: (name) => context().useProgram(get(name)),
  };
  for (const name of PLAIN) {
    const glName = `gl${name[0].toUpperCase()}${name.slice(1)}`;
    functions[glName] = (...numbers) => Reflect.apply(context()[name], context(), numbers);
  }
  for (const size of /** @type {const} */ ([1, 2, 3, 4])) {
    functions[`glUniform${size}fv`] = (place, length, data) => context()[`uniform${size}fv`](get(place), floats(data, length * size));
    functions[`glUniform${size}iv`] = (place, length, data) => context()[`uniform${size}iv`](get(place), ints(data, length * size));
  }
  for (const kind of /** @type {const} */ (["Buffer", "Framebuffer", "Texture", "VertexArray"])) {
    functions[`glGen${kind}s`] = (length, to) => ints(to, length).set(ints(to, length).map(() => add(context()[`create${kind}`]())));
    functions[`glDelete${kind}s`] = (length, names) => ints(names, length).forEach((name) => context()[`delete${kind}`](take(name)));
  }
  const forget = () => [objects, bound].forEach((known) => known.clear());
  return { functions, forget };
}
