// Unpacks the player, which is a third smaller as LZMA than a host's gzip would make it. The format is that of `.lzma`
// files, with the size given: see "LZMA specification" in the LZMA SDK.

const HEADER_BYTES = 13;

// Where each group of probabilities starts. A coder of lengths has two choices, and then its low, middle and high trees.
const LENGTH_CODER = 2 + 2 * (16 << 3) + 256;
const IS_MATCH = 0;
const IS_REPEAT = IS_MATCH + (12 << 4);
const IS_NOT_LATEST = IS_REPEAT + 12;
const IS_NOT_SECOND = IS_NOT_LATEST + 12;
const IS_NOT_THIRD = IS_NOT_SECOND + 12;
const IS_LONG_REPEAT = IS_NOT_THIRD + 12;
const SLOTS = IS_LONG_REPEAT + (12 << 4);
const NEAR_BITS = SLOTS + (4 << 6);
const ALIGNED_BITS = NEAR_BITS + 115;
const MATCH_LENGTHS = ALIGNED_BITS + 16;
const REPEAT_LENGTHS = MATCH_LENGTHS + LENGTH_CODER;
const LITERALS = REPEAT_LENGTHS + LENGTH_CODER;

/** Its two unsigned numbers are kept as signed ones, which an engine holds in registers. */
class RangeDecoder {
  /**
   * @param {Uint8Array} input
   * @param {number} probabilities How many.
   */
  constructor(input, probabilities) {
    this.input = input;
    this.chances = new Uint16Array(probabilities).fill(1024);
    this.next = HEADER_BYTES + 5;
    /** The range, and the code within it. */
    this.state = Int32Array.of(-1, new DataView(input.buffer, input.byteOffset).getInt32(HEADER_BYTES + 1));
  }

  /** @param {number} index */
  bit(index) {
    const { chances, state } = this;
    if (state[0] >>> 24 === 0) this.shift();
    const chance = chances[index];
    const bound = Math.imul(state[0] >>> 11, chance);
    if (state[1] >>> 0 < bound >>> 0) {
      state[0] = bound;
      chances[index] = chance + ((2048 - chance) >> 5);
      return 0;
    }
    state[0] -= bound;
    state[1] -= bound;
    chances[index] = chance - (chance >> 5);
    return 1;
  }

  shift() {
    this.state[0] <<= 8;
    this.state[1] = (this.state[1] << 8) | this.input[this.next++];
  }

  /** Bits that are as likely to be 0 as 1. @param {number} count */
  even(count) {
    const { state } = this;
    let value = 0;
    while (count-- > 0) {
      if (state[0] >>> 24 === 0) this.shift();
      state[0] >>>= 1;
      const bit = state[1] >>> 0 >= state[0] ? 1 : 0;
      state[1] -= state[0] & -bit;
      value = (value << 1) | bit;
    }
    return value;
  }

  /** The highest bit comes first. @type {(start: number, count: number) => number} */
  tree(start, count) {
    let node = 1;
    while (node >> count === 0) node = (node << 1) | this.bit(start + node);
    return node - (1 << count);
  }

  /** The lowest bit comes first. @type {(start: number, count: number) => number} */
  reversedTree(start, count) {
    let value = 0;
    for (let place = 0, node = 1; place < count; place++) {
      node = (node << 1) | this.bit(start + node);
      value |= (node & 1) << place;
    }
    return value;
  }

  /** After a match, the byte that would have continued it is a hint. @type {(start: number, hint: number) => number} */
  hintedLiteral(start, hint) {
    let node = 1;
    for (let agrees = 0x100; node < 0x100; ) {
      const expected = (hint <<= 1) & agrees;
      const bit = this.bit(start + agrees + expected + node);
      node = (node << 1) | bit;
      agrees &= bit ? expected : ~expected;
    }
    return node - 0x100;
  }

  /** @type {(start: number, phase: number) => number} */
  length(start, phase) {
    if (!this.bit(start)) return 2 + this.tree(start + 2 + (phase << 3), 3);
    if (!this.bit(start + 1)) return 10 + this.tree(start + 2 + ((16 + phase) << 3), 3);
    return 18 + this.tree(start + 2 + (32 << 3), 8);
  }

  /** @param {number} length */
  distance(length) {
    const slot = this.tree(SLOTS + (Math.min(length - 2, 3) << 6), 6);
    if (slot < 4) return slot + 1;
    const count = (slot >> 1) - 1;
    const least = (2 | (slot & 1)) << count;
    if (slot < 14) return least + 1 + this.reversedTree(NEAR_BITS + least - slot, count);
    return least + 1 + (this.even(count - 4) << 4) + this.reversedTree(ALIGNED_BITS, 4);
  }
}

/**
 * Gives the player's WebAssembly.
 * @param {Uint8Array<ArrayBuffer>} input
 */
export function unpackPlayer(input) {
  // `--runtime` and the tests also give one as it was built.
  if (input[0] === 0 && input[1] === 0x61) return input;
  const contextBits = input[0] % 9;
  const placeBits = Math.floor(input[0] / 9) % 5;
  const phases = 1 << Math.floor(input[0] / 45);
  const output = new Uint8Array(new DataView(input.buffer, input.byteOffset).getUint32(5, true));
  const coder = new RangeDecoder(input, LITERALS + (0x300 << (contextBits + placeBits)));
  const distances = Int32Array.of(1, 1, 1, 1);
  // From 7 on, the latest thing was a match.
  let state = 0;
  for (let at = 0; at < output.length; ) {
    if (coder.next > input.length) throw new Error("the player's file is damaged");
    const phase = at & (phases - 1);
    if (!coder.bit(IS_MATCH + (state << 4) + phase)) {
      const context = ((at & ((1 << placeBits) - 1)) << contextBits) + ((at && output[at - 1]) >> (8 - contextBits));
      const start = LITERALS + 0x300 * context;
      output[at] = state < 7 ? coder.tree(start, 8) : coder.hintedLiteral(start, output[at - distances[0]]);
      at++;
      state = state < 4 ? 0 : state < 10 ? state - 3 : state - 6;
      continue;
    }
    // Which of the recent distances moves to the front, or is dropped for a new one.
    let recent = 3;
    let length = 1;
    let distance;
    if (!coder.bit(IS_REPEAT + state)) {
      length = coder.length(MATCH_LENGTHS, phase);
      distance = coder.distance(length);
      state = state < 7 ? 7 : 10;
    } else {
      recent = !coder.bit(IS_NOT_LATEST + state) ? 0 : !coder.bit(IS_NOT_SECOND + state) ? 1 : 2 + coder.bit(IS_NOT_THIRD + state);
      if (recent > 0 || coder.bit(IS_LONG_REPEAT + (state << 4) + phase)) length = coder.length(REPEAT_LENGTHS, phase);
      distance = distances[recent];
      state = state >= 7 ? 11 : length > 1 ? 8 : 9;
    }
    for (; recent > 0; recent--) distances[recent] = distances[recent - 1];
    distances[0] = distance;
    for (const end = at + length; at < end; at++) output[at] = output[at - distance];
  }
  return output;
}
