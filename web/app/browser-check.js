// Tells a browser that it is too old, on the game page and on the host page.
//
// Each page runs this file twice. As a classic script it reaches a browser that cannot even parse the other modules, so
// it must keep to old syntax. As the first import of main.js, its error keeps the page from starting.

// These are the newest features that the pages cannot do without.
if (!('roundRect' in CanvasRenderingContext2D.prototype && 'AbortSignal' in window && 'timeout' in AbortSignal)) {
  const message = 'This browser is too old for Driftlands. It needs at least Safari 16 (iOS 16), Chrome or Edge 103, ' +
    'or Firefox 112. Update it, or open your link on another device.';
  const place = /** @type {Element} */ (document.querySelector('#join-body, #gate-body'));
  place.textContent = message;
  throw new Error(message);
}
