// The student's own history, and what they may have missed.
import { colourOf, text } from "../wording.js";
import { element, input, make, on, send, show } from "./page.js";

const WINDOW_SECONDS = 10;
const SVG = "http://www.w3.org/2000/svg";

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
const recall = () => send({ type: "recall", sitting: input("sitting").value });

on("history", ({ sittings }) => {
  const chosen = input("sitting").value;
  const options = sittings.map(([id, course, started]) => {
    const when = new Date(1000 * started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return new Option(`${course ?? text("study_session")}, ${when}`, id, false, id === chosen);
  });
  element("sitting").replaceChildren(...options);
  show("no-history", !sittings.length);
  show("history", sittings.length > 0);
  if (sittings.length) recall();
});

on("timeline", ({ sitting, moments, missed }) => {
  if (sitting !== input("sitting").value) return;
  const windows = (moments.at(-1)?.[0] ?? 0) + 1;
  const bars = moments.map(([sequence, state, score]) => {
    const bar = document.createElementNS(SVG, "path");
    bar.setAttribute("d", `M${sequence} 100h1v-${Math.max(score ?? (state === "present" ? 100 : 0), 6)}h-1z`);
    bar.setAttribute("fill", colourOf(state));
    return bar;
  });
  element("bars").setAttribute("viewBox", `0 0 ${windows} 100`);
  element("bars").replaceChildren(...bars);
  element("length").textContent = clock(windows * WINDOW_SECONDS);
  const lines = missed.map(
    ([start, end, why]) => `${clock(start)}–${clock(end)} · ${why.map((key) => text(key)).join(" · ")}`,
  );
  element("missed").replaceChildren(
    ...(lines.length ? lines : [text("missed_nothing")]).map((line) => make("li", {}, line)),
  );
});

element("sitting").addEventListener("change", recall);
