/** A well-mixed number in [0, 1) that depends only on the two 32-bit integers. */
export function noise(seed: number, position: number): number {
  let bits = Math.imul(seed, 0x9e3779b1) ^ Math.imul(position, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** The same seed gives the same sequence. */
export class Random {
  #position = 0;

  constructor(readonly seed: number) {}

  /** An integer from `min` up to, but not including, `max`. */
  between(min: number, max: number): number {
    return min + Math.floor(noise(this.seed, ++this.#position) * (max - min));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length)]!;
  }
}
