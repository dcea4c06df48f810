// The shapes of items. Each fits within 45 units of the origin.

import { box, oval, shapeOr, WOOD } from './paint.js';

/** @import {Shape} from './paint.js' */

const HANDLE = 'M-36 30l54-58 8 8-54 58z';
const LUMP = 'M-34 22l-4-24 18-24 30-4 26 20 2 28-18 12h-38z';

/** @type {Record<string, Shape>} */
const ITEMS = {
  log: [
    [box(-40, -18, 72, 38, 14), 'base'],
    [box(-28, 4, 40, 4, 2), 'dark'],
    [oval(26, 1, 14, 19), '#e5c394'],
    [oval(26, 1, 6, 9), 'base'],
  ],
  lump: [
    [LUMP, 'dark'],
    ['M-34 14l-4-16 18-24 30-4 26 20-12 24z', 'base'],
    ['M-28-4l11-17 24-3 2 14z', 'light'],
  ],
  ore: [
    [LUMP, '#72707a'],
    ['M-26-2l10-14 14 8-6 14zM6-20l16 2 4 14-15 3zM0 14l13-7 11 10-13 8z', 'base'],
  ],
  strands: [
    ['M-10 38q-2-40-26-64 32 16 36 64zM2 38q4-44 34-66-22 28-24 66z', 'dark'],
    ['M-6 38q-4-44 4-80 10 38 8 80z', 'base'],
    [box(-15, 14, 30, 8), '#d8c08a'],
  ],
  berries: [
    ['M0-14q2-26 28-24Q24-14 0-14z', '#47954f'],
    [oval(-17, 2, 18) + oval(17, 0, 18), 'dark'],
    [oval(0, 20, 19), 'base'],
    [oval(-6, 13, 5), 'light'],
  ],
  drop: [
    ['M0-40Q30 0 30 12a30 28 0 0 1-60 0Q-30 0 0-40z', 'base'],
    [oval(-11, 10, 7, 11), 'light'],
  ],
  shell: [
    ['M-13 32l-27-38q40-52 80 0L13 32z', 'base'],
    ['M-2 26l-2-52h8L2 26zM-6 26l-20-40 7-4zM6 26l20-40-7-4z', 'dark'],
  ],
  crystal: [
    ['M0 42l-26-46L0-42 26-4z', 'base'],
    ['M0 42l-26-46L0-42z', 'light'],
  ],
  meat: [
    ['M-4 0l-26 24 8 8 26-24z' + oval(-32, 24, 8) + oval(-23, 33, 8), '#f4efe6'],
    [oval(11, -9, 28, 26), 'base'],
    [oval(6, -18, 11, 7), 'light'],
  ],
  hide: [
    ['M-34-34l22 8h24l22-8-8 26v18l10 26-24-8H-12l-24 8 10-26V-8z', 'base'],
    [oval(0, 0, 13, 18), 'light'],
  ],
  coil: [
    [box(0, 16, 42, 13, 6), 'dark'],
    [oval(-4, 0, 31), 'base'],
    [oval(-4, 0, 21), 'dark'],
    [oval(-4, 0, 16), 'base'],
    [oval(-4, 0, 7), 'dark'],
  ],
  bar: [
    ['M-42 24l8-26h68l8 26z', 'dark'],
    ['M-34-2l10-18h48l10 18z', 'light'],
  ],
  bowl: [
    [oval(0, -6, 36, 14), 'base'],
    ['M-40-6q40 16 80 0-4 40-40 40T-40-6z', '#a9744a'],
    ['M-12-22q-8-10 2-22-2 12 4 22zM10-22q-8-10 2-22-2 12 4 22z', '#fff9'],
  ],
  axe: [
    [HANDLE, '#a9744a'],
    ['M4-26l16-14q18 14 24 12Q46-2 22 6 22-8 4-26z', 'base'],
  ],
  pick: [
    [HANDLE, '#a9744a'],
    ['M-16-38Q44-46 40 16 24-24-16-38z', 'base'],
  ],
  spear: [
    ['M-42 36l56-56 6 6-56 56z', 'base'],
    ['M6-18l36-24-24 36z', '#dfe4ea'],
  ],
  sword: [
    ['M-16 6l42-44 16-4-4 16L-6 16z', 'base'],
    ['M-11 11l53-53-4 16L-6 16z', 'dark'],
    ['M-40 32l22-22 8 8-22 22z', WOOD],
    ['M-28 2l6-6L4 22l-6 6z', '#ffd166'],
  ],
  vest: [
    ['M-14-34q14 18 28 0l24 10-6 22-8-2v38h-48V-4l-8 2-6-22z', 'base'],
    [box(-24, 14, 48, 8, 0) + box(-2, -24, 4, 38, 0), 'dark'],
  ],
  mystery: [
    [box(-30, -30, 60, 60, 12), 'base'],
    ['M-14-8q0-14 14-14t14 12Q14-2 4 4v6h-8V0q10-5 10-10T0-15t-6 7z' + oval(0, 19, 5), '#fff'],
  ],
};

/** @param {string} name */
export const itemShape = (name) => shapeOr(ITEMS, name, ITEMS.lump);
