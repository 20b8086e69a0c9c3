// The search page's features. Each hooks itself in through results.js or selection-bar.js.

import "./selecting.js";
import "./editing.js";
import "./review-link.js";
import "./download.js";
import "./map-panel.js";
import "./album.js";
import "./reordering.js";
import "./marking.js";
import "./videos.js";
import "./more-tools.js";
