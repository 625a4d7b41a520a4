// Exporting or erasing all that this computer keeps.
import { text } from "../wording.js";
import { on } from "./connection.js";
import { attempt, carefulButton, element, make, showError } from "./page.js";
import { sentRequests } from "./sent.js";

/** @type {Pick<Status, "courses" | "former_courses">} */
let joined = { courses: [], former_courses: [] };

/** A file is given only if it is whole. */
async function exportAll() {
  const place = element("data");
  const history = await attempt({ type: "command", name: "history" }, place);
  if (history?.type !== "history") return;
  const timelines = [];
  for (const [id, course, started] of history.sittings) {
    const timeline = await attempt({ type: "recall", sitting: id }, place);
    if (timeline?.type !== "timeline") return;
    const windows = timeline.moments.map(([sequence, state, score, lost]) => ({ sequence, state, score, lost }));
    timelines.push({ id, course, started, windows });
  }
  const agreed = await attempt({ type: "command", name: "consents" }, place);
  if (agreed?.type !== "consents") return;
  const consents = agreed.given.map(([course, at, words]) => ({ course, at, words }));
  const sent = await sentRequests(Infinity);
  if (!sent) return showError(place, text("error_no_host"));
  const content = JSON.stringify({ ...joined, consents, timelines, sent }, null, 1);
  const file = new Blob([content], { type: "application/json" });
  make("a", { href: URL.createObjectURL(file), download: "heedful.json" }).click();
}

on("status", ({ courses, former_courses }) => {
  joined = { courses, former_courses };
});
element("export").addEventListener("click", exportAll);
element("data").append(carefulButton("erase", { type: "command", name: "erase" }));
