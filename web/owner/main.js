// The owner's page: the host page, with a tab for the server itself.

document.title = 'Your Driftlands server';

// The key of a link works once. The page's modules find a session's key in its place, so they are loaded afterwards.
const linkKey = new URLSearchParams(location.hash.slice(1)).get('key');
if (linkKey) {
  const session = await fetch('api/session', { method: 'POST', headers: { Authorization: `Bearer ${encodeURIComponent(linkKey)}` } })
    .then((response) => response.json())
    .catch(() => ({})); // the page then says that it needs a new link
  history.replaceState({ key: session.key }, '', location.pathname);
}

const [{ runPage }, { serverTab }] = await Promise.all([import('../host/page.js'), import('./server.js')]);
await runPage([serverTab]);
