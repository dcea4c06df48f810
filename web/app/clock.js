/** Turns a count that arrives in jumps, and late, into one that runs smoothly. */
export class Clock {
  #offset = NaN;

  /** @param {number} perSecond @param {number} slack How far it may get ahead before it is set back. */
  constructor(perSecond, slack) {
    this.perMs = perSecond / 1000;
    this.slack = slack;
  }

  /** The reading that came soonest is the truest. @param {number} value @param {number} now */
  hear(value, now) {
    const offset = value - now * this.perMs;
    this.#offset = offset < this.#offset && offset > this.#offset - this.slack ? this.#offset - this.slack / 2000 : offset;
  }

  /** @param {number} now */
  read(now) {
    return this.#offset + now * this.perMs;
  }
}
