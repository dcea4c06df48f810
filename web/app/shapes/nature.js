// The shapes of resource nodes, enemies and players. Each stands on the origin, and faces right.

import { BLACK, box, oval, SHADOW, WOOD } from './paint.js';

/** @import {Shape} from './paint.js' */

const BOULDER = 'M-42 8l-3-26 19-25 32-6 30 19 8 34-20 10h-48z';

/** @type {Record<string, Shape>} */
export const NODES = {
  tree: [
    [oval(0, 8, 44, 15), SHADOW],
    ['M-13 10l5-60h16l5 60q-13 6-26 0z', WOOD],
    [oval(-24, -62, 32) + oval(24, -62, 32) + oval(0, -56, 28), 'dark'],
    [oval(-22, -74, 29) + oval(22, -76, 28) + oval(0, -98, 33), 'base'],
    [oval(-10, -108, 14, 10) + oval(-30, -82, 8, 6), 'light'],
  ],
  pine: [
    [oval(0, 8, 38, 13), SHADOW],
    [box(-8, -24, 16, 34), WOOD],
    ['M-48-16L0-88l48 72q-48 14-96 0z', 'dark'],
    ['M-38-52L0-116l38 64q-38 12-76 0z', 'base'],
    ['M-25-90L0-142l25 52q-25 9-50 0z', 'light'],
  ],
  log: [
    [oval(0, 10, 52, 12), SHADOW],
    ['M4-20l14-26 10 5-8 22z', 'dark'],
    [box(-48, -24, 90, 32, 14), 'base'],
    [box(-34, -6, 56, 4, 2), 'dark'],
    [oval(36, -8, 12, 16), 'light'],
    [oval(36, -8, 5, 8), 'dark'],
  ],
  rock: [
    [oval(0, 10, 48, 14), SHADOW],
    [BOULDER, 'dark'],
    ['M-42 0l-3-18 19-25 32-6 30 19-12 26z', 'base'],
    ['M-36-20l12-19 28-5 4 16z', 'light'],
  ],
  ore: [
    [oval(0, 10, 48, 14), SHADOW],
    [BOULDER, '#55535c'],
    ['M-42 0l-3-18 19-25 32-6 30 19-12 26z', '#72707a'],
    ['M-28-22l10-12 12 8-6 13zM6-34l15 1 4 13-14 4zM0-6l13-6 10 9-12 9z', 'base'],
  ],
  mound: [
    [oval(0, 8, 52, 14), SHADOW],
    ['M-50 8q6-44 48-46t52 46q-50 14-100 0z', 'dark'],
    ['M-42-4q10-32 40-34t42 28q-40 16-82 6z', 'base'],
    [oval(-10, -26, 15, 6), 'light'],
  ],
  grass: [
    [oval(0, 6, 32, 10), SHADOW],
    ['M-22 6q-2-30-20-48 26 14 32 48zM10 6q6-36 32-50-16 22-20 50z', 'dark'],
    ['M-14 8q0-42-10-68 20 26 22 68zM2 8q2-44 20-70-8 34-8 70z', 'base'],
    ['M-6 8q-2-46 4-82 8 40 8 82z', 'light'],
  ],
  bush: [
    [oval(0, 8, 42, 13), SHADOW],
    [oval(-20, -14, 24) + oval(20, -14, 24), '#35773f'],
    [oval(0, -28, 28), '#47954f'],
    [oval(-24, -18, 7) + oval(-4, -38, 7) + oval(20, -22, 7) + oval(0, -10, 7), 'base'],
  ],
  shell: [
    [oval(0, 8, 38, 11), SHADOW],
    ['M-12 10l-26-32q38-46 76 0L12 10z', 'dark'],
    ['M-9 6l-24-28q33-38 66 0L9 6z', 'base'],
    ['M-2 2l-2-40h8L2 2zM-6 2l-18-30 6-3zM6 2l18-30-6-3z', '#e8a898'],
  ],
  crystal: [
    [oval(0, 8, 40, 12), SHADOW],
    ['M-14 10l-26-36 4-22 18 12 18 46zM8 10l14-44 18-10v22L22 10z', 'dark'],
    ['M-12 12l-6-70L0-88l18 30-6 70z', 'base'],
    ['M0 12v-100l-18 30 6 70z', 'light'],
  ],
};

/** @type {Record<string, Shape>} */
export const ENEMIES = {
  crab: [
    [oval(0, 10, 40, 11), SHADOW],
    ['M-24-8l-22 14 4 5 22-12zM24-8l22 14-4 5-22-12zM-16-2l-12 16 5 3 12-15zM16-2l12 16-5 3-12-15z', 'dark'],
    [oval(0, -14, 31, 20), 'base'],
    ['M-28-22q-24-8-16-34l9 15 9-14q10 20-2 33zM28-22q24-8 16-34l-9 15-9-14q-10 20 2 33z', 'light'],
    [oval(-9, -34, 7) + oval(9, -34, 7), '#fff'],
    [oval(-7, -34, 3.5) + oval(11, -34, 3.5), BLACK],
  ],
  boar: [
    [oval(0, 10, 46, 12), SHADOW],
    [box(-30, -12, 13, 24) + box(12, -12, 13, 24), 'dark'],
    ['M-34-42l10-16 8 8 9-12 8 10 11-10 8 18z', BLACK],
    [oval(-4, -26, 41, 26), 'base'],
    [oval(30, -26, 21) + 'M18-42l4-18 12 14z', 'light'],
    [oval(49, -20, 8, 10), '#d99a8c'],
    ['M38-10q16 4 20-16 4 26-20 23z', '#fff'],
    [oval(35, -33, 3.5), BLACK],
  ],
  wisp: [
    [oval(0, 10, 22, 7), SHADOW],
    [oval(0, -42, 44), '#ff8a3d30'],
    ['M0-14c-40 0-34-42-16-58 0 10 4 13 7 14 0-16 6-28 16-36 0 22 22 28 22 54C29-24 16-14 0-14z', 'base'],
    [oval(0, -36, 17, 18), '#ffe08a'],
    [oval(-4, -38, 3, 5) + oval(9, -38, 3, 5), BLACK],
  ],
};

/** @type {Shape} */
export const PLAYER = [
  ['M-21-2q-2-40 21-40t21 40q-21 9-42 0z', 'base'],
  ['M-21-12q21 8 42 0v6q-21 8-42 0z', 'dark'],
  [oval(0, -54, 19), '#f6cfa8'],
  ['M-21-54q-1-25 21-25t21 21q-22-7-42 4z', 'dark'],
  [oval(0, -80, 6), 'light'],
  [oval(3, -51, 2.6) + oval(12, -51, 2.6), BLACK],
];
/** @type {Shape} */
export const FOOT = [[oval(0, 3, 9, 6), '#4a3526']];
/** @type {Shape} */
export const FOOT_SHADOW = [[oval(0, 6, 27, 9), SHADOW]];
