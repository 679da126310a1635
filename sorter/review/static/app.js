// Starts the page. The modules in model/ hold what is shown and chosen, and talk to the server.
// Those in parts/ each draw one part of the page from that, and pass on what the user does.

import { followAddress } from "./model/address.js";
import { keepUpToDate } from "./model/loading.js";
import { complain, onChange } from "./model/state.js";
import { ignoreSecondClicks } from "./parts/clicks.js";
import { drawDock } from "./parts/dock.js";
import { drawEmpty } from "./parts/empty.js";
import { drawFilters } from "./parts/filters.js";
import { drawGrid } from "./parts/grid.js";
import { drawJob } from "./parts/job.js";
import { listenToKeys } from "./parts/keyboard.js";
import { drawOverview } from "./parts/overview.js";
import { drawResults } from "./parts/results.js";
import { drawViewer } from "./parts/viewer.js";

onChange(() => {
  drawOverview();
  drawResults();
  drawFilters();
  drawEmpty();
  drawGrid(); // After all that stands above it, since it measures where it is.
  drawViewer();
  drawDock();
  drawJob();
});

addEventListener("unhandledrejection", (event) => complain(event.reason));
ignoreSecondClicks();
listenToKeys();
await followAddress();
keepUpToDate();
