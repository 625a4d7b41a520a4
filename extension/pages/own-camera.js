// Study sessions, and being counted with the call's camera off.
import { text } from "../wording.js";
import { element, make, on, openCamera, show } from "./page.js";

const FIND_LECTURE_MS = 15_000;

/** @type {MediaStreamTrack | undefined} */
let track;
/** @type {number | undefined} */
let deadline;
let watching = false;
let courseIds = "";

function showButtons() {
  show("own-start", !track);
  show("own-stop", Boolean(track));
}

/** @param {string} [notice] */
function stop(notice = "") {
  track?.stop();
  track = undefined;
  clearTimeout(deadline);
  element("own-notice").textContent = notice;
  showButtons();
}

/** @param {string} purpose "study", or a course's id */
async function start(purpose) {
  try {
    const opened = await openCamera(purpose);
    stop();
    track = opened;
  } catch (error) {
    stop(text("camera_failed", String(error)));
    return;
  }
  track.onended = () => stop();
  closeUnlessWatched(FIND_LECTURE_MS);
  showButtons();
  element("own-stop").focus();
}

/**
 * The camera's light is never on for nothing. The wait allows for a host that is restarting.
 * @param {number} wait
 */
function closeUnlessWatched(wait) {
  clearTimeout(deadline);
  deadline = setTimeout(() => track && !watching && stop(text("camera_closed")), wait);
}

on("status", ({ activity, courses }) => {
  const needed = activity === "watching" || activity === "on_break" || activity === "enrolling";
  if (activity === "paused") closeUnlessWatched(0);
  else if (watching && !needed) closeUnlessWatched(FIND_LECTURE_MS / 3);
  watching = needed;

  const ids = JSON.stringify(courses.map(({ id }) => id));
  if (ids === courseIds) return;
  courseIds = ids;
  const purposes = [["study", text("study")], ...courses.map(({ id, name }) => [id, text("count_me", name)])];
  const buttons = purposes.map(([id, label]) => make("button", { type: "button", onclick: () => start(id) }, label));
  element("own-start").replaceChildren(...buttons);
});
on("unavailable", () => {
  if (watching) closeUnlessWatched(FIND_LECTURE_MS);
  watching = false;
});
element("own-stop").addEventListener("click", () => stop());
