// Study sessions, and being counted with the call's camera off.
import { describe, text } from "../wording.js";
import { on } from "./connection.js";
import { attempt, element, make, openCamera, show, showError, whyNoCamera } from "./page.js";

const FIND_LECTURE_MS = 15_000;

/** @type {MediaStreamTrack | undefined} */
let track;
/** @type {number | undefined} */
let deadline;
/** @type {Status | Unavailable | undefined} */
let latest;
let needed = false;
let shownPurposes = "";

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
  if (!(await attempt({ type: "echo" }, element("own-camera")))) return; // nothing could read the camera
  try {
    const opened = await openCamera(purpose);
    stop();
    track = opened;
  } catch (error) {
    stop();
    showError(element("own-camera"), whyNoCamera(error));
    return;
  }
  track.onended = () => stop(text("camera_ended"));
  closeUnlessNeeded(latest?.type === "status" && latest.activity === "paused" ? 0 : FIND_LECTURE_MS);
  showButtons();
  element("own-stop").focus();
}

function whyClosed() {
  if (!latest) return "";
  const quiet = latest.type === "status" && ["no_lecture", "no_camera", "no_course"].includes(latest.activity);
  return quiet ? text("camera_no_lecture") : describe(latest).detail;
}

/**
 * The camera's light is never on for nothing. The wait allows for a host that is restarting.
 * @param {number} wait
 */
function closeUnlessNeeded(wait) {
  clearTimeout(deadline);
  deadline = setTimeout(() => track && !needed && stop(text("camera_closed", whyClosed())), wait);
}

/** @param {Course[]} courses */
function showPurposes(courses) {
  const purposes = [["study", text("study")], ...courses.map(({ id, name }) => [id, text("count_me", name)])];
  if (JSON.stringify(purposes) === shownPurposes) return;
  shownPurposes = JSON.stringify(purposes);
  const buttons = purposes.map(([id, label]) => make("button", { type: "button", onclick: () => start(id) }, label));
  element("own-start").replaceChildren(...buttons);
}

on("status", (status) => {
  const wasNeeded = needed;
  latest = status;
  needed = ["watching", "on_break", "enrolling"].includes(status.activity);
  if (status.activity === "paused") closeUnlessNeeded(0);
  else if (wasNeeded && !needed) closeUnlessNeeded(status.activity === "connecting" ? FIND_LECTURE_MS : 1000);
  showPurposes(status.courses);
});
on("unavailable", (status) => {
  latest = status;
  if (needed) closeUnlessNeeded(FIND_LECTURE_MS);
  needed = false;
});
element("own-stop").addEventListener("click", () => stop());
showPurposes([]);
