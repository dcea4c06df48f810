// The images of content packs. Until a look's image has arrived, or if it never does, the look's shape is drawn.

/** @import {Look} from '../../sdk/driftlands.js' */
/** @import {Picture} from './paint.js' */

const ITEM_SIZE = 90;
const STANDING_WIDTH = 130;
const STANDING_HEIGHT = 160;
/** How far a structure's image may rise above its footprint. */
const MAX_RISE = 100;
const RETRY_MS = 5000;

/**
 * By path. A path has a hash of the image, so it never means another image.
 * @type {Map<string, {loaded: Promise<void>, image?: HTMLImageElement}>}
 */
const images = new Map();

/** @param {string} path Relative to the page, which the server serves at its base URL. */
function load(path) {
  const known = images.get(path);
  if (known) return known;
  const image = new Image();
  /** @type {{loaded: Promise<void>, image?: HTMLImageElement}} */
  const entry = {
    loaded: new Promise((resolve) => {
      image.onload = () => {
        entry.image = image;
        resolve();
      };
    }),
  };
  image.onerror = () => setTimeout(() => images.delete(path), RETRY_MS);
  image.src = path;
  images.set(path, entry);
  return entry;
}

/**
 * The look's image, if it has one that has arrived. The first call starts the download.
 * @param {Look} look
 */
export const imageOf = (look) => (look.image ? load(look.image).image : undefined);

/**
 * Calls back when the look's image arrives, unless it is here already or there is none.
 * @param {Look} look
 * @param {() => void} callback
 */
export function whenImageArrives(look, callback) {
  if (look.image && !imageOf(look)) load(look.image).loaded.then(callback);
}

/**
 * The largest size within w by h that has the image's proportions.
 * @param {HTMLImageElement} image
 * @param {number} w
 * @param {number} h
 */
function fit(image, w, h) {
  const scale = Math.min(w / image.width, h / image.height);
  return { image, w: image.width * scale, h: image.height * scale };
}

/**
 * An item's image, around the origin.
 * @param {Look} look
 * @returns {Picture | undefined}
 */
export function itemPicture(look) {
  const image = imageOf(look);
  if (!image) return undefined;
  const size = fit(image, ITEM_SIZE, ITEM_SIZE);
  return { ...size, x: -size.w / 2, y: -size.h / 2 };
}

/**
 * A node's or an enemy's image, which stands on the origin.
 * @param {Look} look
 * @returns {Picture | undefined}
 */
export function standingPicture(look, scale = 1) {
  const image = imageOf(look);
  if (!image) return undefined;
  const size = fit(image, STANDING_WIDTH * scale, STANDING_HEIGHT * scale);
  return { ...size, x: -size.w / 2, y: 20 * scale - size.h };
}

/**
 * A structure's image, which stands on the bottom edge of its footprint. The origin is the footprint's top left corner.
 * A floor's image fills the footprint, and so does that of a structure whose width and height have changed places.
 * @param {{look: Look, w: number, h: number}} kind
 * @param {number} w Of the footprint as placed, in tiles.
 * @param {number} h
 * @returns {Picture | undefined}
 */
export function structurePicture(kind, w, h) {
  const image = imageOf(kind.look);
  if (!image) return undefined;
  const isTurned = w !== h && w === kind.h && h === kind.w;
  if (isTurned || kind.look.shape === 'floor') return { image, x: 0, y: 0, w: w * 100, h: h * 100, isTurned };
  const size = fit(image, w * 100, h * 100 + MAX_RISE);
  return { ...size, x: (w * 100 - size.w) / 2, y: h * 100 - size.h };
}
