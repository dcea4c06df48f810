// Lets the phone's Back close the sheet instead of leaving the page. An open sheet has its own entry in the history.

let isSheetOpen = false;
let isGoingBack = false;

history.scrollRestoration = 'manual'; // or closing the sheet would scroll the page to where it was before

/** Adds or removes the sheet's entry. @param {boolean} isOpen */
export function matchHistory(isOpen) {
  isSheetOpen = isOpen;
  if (isGoingBack || isOpen === Boolean(history.state?.isSheet)) return;
  if (isOpen) {
    history.pushState({ ...history.state, isSheet: true }, '');
  } else {
    isGoingBack = true;
    history.back();
  }
}

/** @param {() => void} closeSheet */
export function onBack(closeSheet) {
  addEventListener('popstate', () => {
    if (!isGoingBack) return closeSheet();
    isGoingBack = false;
    matchHistory(isSheetOpen); // another sheet may have opened meanwhile
  });
  matchHistory(false); // a reload keeps the entry, but not the sheet
}
