// Plays what the game mixes, a little ahead of time. A worklet would need a secure site, and could not share the
// player's memory without special headers.

const RATE = 48000;
const PIECE = 1024;
/** In frames. It grows each time that the sound runs dry, as on a slow phone. */
const [SHORTEST_LEAD, LONGEST_LEAD] = [3 * PIECE, 10 * PIECE];

export class Sound {
  /** @type {AudioContext | undefined} */
  #context;
  /** The first frame, by the context's clock, that is not yet queued. */
  #next = 0;
  #lead = SHORTEST_LEAD;

  /** A browser allows it only while the player does something. */
  allow() {
    this.#context ??= new AudioContext({ sampleRate: RATE });
    if (this.#context.state !== "running") this.#context.resume();
  }

  /** @param {boolean} isPaused */
  setPaused(isPaused) {
    this.#context?.[isPaused ? "suspend" : "resume"]();
  }

  /** @param {import("./player.js").Player} player */
  refill(player) {
    const context = this.#context;
    if (context?.state !== "running") return;
    const now = Math.ceil(context.currentTime * RATE);
    if (this.#next < now) {
      if (this.#next > 0) this.#lead = Math.min(this.#lead + PIECE, LONGEST_LEAD);
      this.#next = now + PIECE;
    } else {
      this.#lead = Math.max(this.#lead - 2, SHORTEST_LEAD);
    }
    for (; this.#next < now + this.#lead; this.#next += PIECE) {
      const address = player.call("chasm_mix", PIECE);
      if (!address) return;
      const samples = new Float32Array(player.buffer, address >>> 0, 2 * PIECE);
      if (samples.every((sample) => sample === 0)) continue;
      const buffer = context.createBuffer(2, PIECE, RATE);
      for (const side of [0, 1]) {
        const channel = buffer.getChannelData(side);
        for (let frame = 0; frame < PIECE; frame++) channel[frame] = samples[2 * frame + side];
      }
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(this.#next / RATE);
    }
  }
}
