// The co-host's key. It arrives in the link's fragment (#key=KEY), which is removed from the address bar at once.
//
// The key waits in the tab's history entry, which survives a reload, until the server has accepted it. Only then does
// it go into localStorage, so a broken link cannot replace a key that works. If storage is blocked, it stays in the tab.

// One origin may serve several worlds, each under its own path.
const STORAGE_NAME = `driftlands host key ${new URL('.', location.href).pathname}`;

/** The owner's page is made of this page's modules. */
export const isOwner = location.pathname === '/owner/';

const keyInAddress = () => new URLSearchParams(location.hash.slice(1)).get('key')?.trim();

/** @param {string | undefined} key */
const setTabKey = (key) => history.replaceState({ key }, '', location.pathname + location.search);

/** Returns '' if no key is stored. */
export function storedKey() {
  try {
    return localStorage.getItem(STORAGE_NAME) ?? '';
  } catch {
    return '';
  }
}

if (location.hash) setTabKey(keyInAddress() || history.state?.key);
// Opening a link in a tab that already shows this page does not load the page again.
addEventListener('hashchange', () => keyInAddress() && location.reload());

/** @type {string} */
export const key = history.state?.key || storedKey();

export function storeKey() {
  try {
    localStorage.setItem(STORAGE_NAME, key);
    setTabKey(undefined);
  } catch {
    // Storage is blocked or full, so the tab keeps the key.
  }
}

/** Drops the key of the link that was opened, and starts again with the stored key. */
export function useStoredKey() {
  setTabKey(undefined);
  location.reload();
}

/** Call this from the sheet. Its history entry and the page's, which is the one before, may each hold the key. */
export function forgetKey() {
  if (storedKey()) localStorage.removeItem(STORAGE_NAME);
  setTabKey(undefined);
  addEventListener('popstate', useStoredKey);
  history.back();
}
