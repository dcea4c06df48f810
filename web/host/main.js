// The host page, on which a co-host looks after the world from a phone.

import { runPage } from './page.js';

await runPage([]);
