// Makes the browser's Back close what is open in the game. With nothing open, Back leaves the page as usual.

/** Call this before opening something. It adds an entry to the history, which stays until the player goes back. */
export function catchBack() {
  if (!history.state?.catchesBack) history.pushState({ ...history.state, catchesBack: true }, '');
}

/** @param {() => boolean} isAnythingOpen @param {() => void} closeAll */
export function onBack(isAnythingOpen, closeAll) {
  addEventListener('popstate', () => {
    if (location.hash || history.state?.catchesBack) return; // a link was pasted, or the player went forward
    if (isAnythingOpen()) closeAll();
    else history.back();
  });
}
