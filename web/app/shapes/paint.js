// A shape is layers of SVG path and fill. A fill is a color, or a tone of the
// color in the content's look: base, dark or light.

/** @typedef {[path: string, fill: string][]} Shape */

/** @param {number} x @param {number} y @param {number} rx */
export const oval = (x, y, rx, ry = rx) => `M${x - rx} ${y}a${rx} ${ry} 0 1 0 ${2 * rx} 0a${rx} ${ry} 0 1 0 ${-2 * rx} 0z`;

/** @param {number} x @param {number} y @param {number} w @param {number} h */
export const box = (x, y, w, h, r = 3) =>
  `M${x + r} ${y}h${w - 2 * r}q${r} 0 ${r} ${r}v${h - 2 * r}q0 ${r} ${-r} ${r}h${2 * r - w}q${-r} 0 ${-r} ${-r}v${2 * r - h}q0 ${-r} ${r} ${-r}z`;

export const [WOOD, SHADOW, INK] = ['#7a5234', '#0002', '#26222b'];

/** Mixes #rrggbb with white, or for a negative amount with black. @param {string} color @param {number} amount */
export function tone(color, amount) {
  const channels = [1, 3, 5].map((i) => parseInt(color.slice(i, i + 2), 16));
  return `rgb(${channels.map((c) => Math.round(c + ((amount > 0 ? 255 : 0) - c) * Math.abs(amount))).join()})`;
}

/** @type {WeakMap<Shape, Record<string, [Path2D, string][]>>} */
const prepared = new WeakMap();

/** @param {CanvasRenderingContext2D} pen @param {Shape} shape @param {string} color */
export function paint(pen, shape, color) {
  const byColor = prepared.get(shape) ?? {};
  prepared.set(shape, byColor);
  byColor[color] ??= shape.map(([path, fill]) => [new Path2D(path), { base: color, dark: tone(color, -0.25), light: tone(color, 0.3) }[fill] ?? fill]);
  for (const [path, fill] of byColor[color]) {
    pen.fillStyle = fill;
    pen.fill(path);
  }
}

/** @template T @param {Record<string, T>} shapes @param {string} name @param {T} plain */
export const pick = (shapes, name, plain) => (Object.hasOwn(shapes, name) ? shapes[name] : plain);
