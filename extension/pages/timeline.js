// The student's own history, and what they may have missed.
import { colourOf, text } from "../wording.js";
import { request } from "./connection.js";
import { onRecordsChanged } from "./on-records.js";
import { element, input, make, show } from "./page.js";

const WINDOW_SECONDS = 10;
const TICK_SECONDS = [10, 30, 60, 120, 300, 600, 900, 1800, 3600];
const MOST_TICKS = 6;
const LOWEST_BAR = 12; // of 100, so that a window with no score still shows its colour
const LOST_COLOUR = "#b3261e";
const SVG = "http://www.w3.org/2000/svg";

/** @type {Record<string, string>} */
const OTHER_COLOURS = { on_break: "#b9c0c9", lost: LOST_COLOUR, not_watched: "transparent" };
/** @param {string} kind */
const colour = (kind) => OTHER_COLOURS[kind] ?? colourOf(kind);
/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

const chooser = input("sitting");
let shownSittings = "";
let chosenByStudent = false;

/**
 * @param {string} outline
 * @param {string} kind
 */
function shape(outline, kind) {
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", outline);
  path.setAttribute("fill", colour(kind));
  return path;
}

/** @param {Timeline["moments"][number]} moment */
function bar([sequence, state, score, lost]) {
  const height = state === "present" ? 100 : Math.max(score ?? 0, LOWEST_BAR);
  const shapes = [shape(`M${sequence} 112h1v-${height}h-1z`, state)];
  return lost ? [...shapes, shape(`M${sequence} 0h1v8h-1z`, "lost")] : shapes;
}

/** @param {number} seconds the timeline's length */
function ticks(seconds) {
  const step = TICK_SECONDS.find((each) => seconds / each <= MOST_TICKS) ?? 3600;
  return Array.from({ length: Math.ceil((0.94 * seconds) / step) }, (_, index) => {
    const label = make("small", {}, clock(index * step));
    label.style.left = `${(100 * index * step) / seconds}%`;
    return label;
  });
}

/** @param {string} kind */
function keyEntry(kind) {
  const swatch = make("span", { className: "swatch" });
  swatch.style.background = colour(kind);
  return make("li", {}, swatch, text(kind));
}

/** @param {Timeline["missed"][number]} stretch */
const missedRow = ([start, end, reasons]) =>
  make("li", {}, make("strong", {}, `${clock(start)}–${clock(end)}`), ...reasons.map((key) => ` · ${text(key)}`));

async function showTimeline() {
  const timeline = await request({ type: "recall", sitting: chooser.value });
  if (timeline.type !== "timeline" || timeline.sitting !== chooser.value) return;
  const { moments, missed } = timeline;
  const windows = (moments.at(-1)?.[0] ?? 0) + 1;
  const kinds = new Set(moments.flatMap(([, state, , lost]) => (lost ? [state, "lost"] : [state])));
  if (moments.length < windows) kinds.add("not_watched");
  element("bars").setAttribute("viewBox", `0 0 ${windows} 112`);
  element("bars").replaceChildren(...moments.flatMap(bar));
  element("ticks").replaceChildren(...ticks(windows * WINDOW_SECONDS));
  element("key").replaceChildren(...[...kinds].map(keyEntry));
  element("missed").replaceChildren(...missed.map(missedRow));
  show("missed", missed.length > 0);
  show("missed-nothing", missed.length ? "" : text("missed_nothing", clock(windows * WINDOW_SECONDS)));
}

async function showSittings() {
  const history = await request({ type: "command", name: "history" });
  if (history.type !== "history") return;
  const { sittings } = history;
  const ids = sittings.map(([id]) => id).join();
  if (ids !== shownSittings) {
    // Only then, since it would close the list under the student's pointer.
    shownSittings = ids;
    const chosen = chosenByStudent ? chooser.value : "";
    const options = sittings.map(([id, course, started]) => {
      const when = new Date(1000 * started).toLocaleString(text("language"), {
        dateStyle: "medium",
        timeStyle: "short",
      });
      return new Option(`${course ?? text("study_session")}, ${when}`, id, false, id === chosen);
    });
    chooser.replaceChildren(...options);
  }
  show("no-history", !sittings.length);
  show("history", sittings.length > 0);
  if (sittings.length) showTimeline();
}

onRecordsChanged(showSittings);
chooser.addEventListener("change", () => {
  chosenByStudent = true;
  showTimeline();
});
