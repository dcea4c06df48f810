/**
 * Estimates a counter of the server, such as the drain number, between the ticks that report it.
 *
 * The clock stores the offset from local time to the counter. A sample that the network delayed gives too small an
 * offset, so the largest offset is the most accurate. A sample that is slightly behind therefore only nudges the clock
 * back, while one that is ahead, or far behind as after a restart, resets it.
 */
export class SmoothClock {
  #offset = NaN;

  /**
   * @param {number} perSecond How fast the counter rises.
   * @param {number} maxLead How far the clock may run ahead of a sample before it is reset.
   */
  constructor(perSecond, maxLead) {
    this.perMs = perSecond / 1000;
    this.maxLead = maxLead;
  }

  /**
   * Takes a sample of the server's counter.
   * @param {number} value
   * @param {number} now
   */
  sync(value, now) {
    const offset = value - now * this.perMs;
    const slightlyBehind = offset < this.#offset && offset > this.#offset - this.maxLead;
    this.#offset = slightlyBehind ? this.#offset - this.maxLead / 2000 : offset;
  }

  /** @param {number} now */
  read(now) {
    return this.#offset + now * this.perMs;
  }
}
