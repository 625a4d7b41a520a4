// Consent to a face template, and the guided few seconds that make one.
import { explain, text } from "../wording.js";
import { on, send } from "./connection.js";
import { attempt, element, make, openCamera, show, showError, whyNoCamera } from "./page.js";

const STEPS = ["look", "blink", "turn", "look_again", "saving"];
const TERMS = ["what", "when", "sent", "kept", "choice"];

const courseId = new URLSearchParams(location.search).get("course");
const preview = /** @type {HTMLVideoElement} */ (element("preview"));
/** @type {MediaStreamTrack | undefined} */
let track;
let finished = false;
let obstacle = text("checking");

function showCards() {
  show("notice", finished ? "" : obstacle);
  show("consent", !(obstacle || track || finished));
  show("guide", Boolean(track));
  show("finished", finished);
}

function closeCamera() {
  track?.stop();
  track = undefined;
  preview.srcObject = null;
  showCards();
}

/** @param {Pick<Guidance, "step" | "hint">} guidance */
function showStep({ step, hint }) {
  show("step", text(`step_${step}`));
  show("hint", hint ? text(hint === "dim" || hint === "backlit" ? `light_${hint}` : `hint_${hint}`) : "");
  element("progress").setAttribute("value", String(STEPS.indexOf(step)));
}

async function start() {
  const consent = [...element("terms").children].map((term) => term.textContent).join("\n");
  try {
    const opened = await openCamera("enrol");
    closeCamera();
    track = opened;
  } catch (error) {
    showError(element("consent"), whyNoCamera(error));
    return;
  }
  if (!(await attempt({ type: "enrol", course: courseId, consent }, element("consent")))) return closeCamera();
  if (!track) return;
  track.onended = closeCamera;
  preview.srcObject = new MediaStream([track]);
  showStep({ step: "look", hint: null });
  showCards();
  element("step").focus();
}

/** @param {string} reason why nobody can enrol just now, or "" */
function setObstacle(reason) {
  obstacle = reason;
  if (reason) closeCamera();
  else showCards();
}

on("status", ({ activity, courses }) => {
  const course = courses.find(({ id }) => id === courseId);
  if (!course?.asked.includes("identity")) return setObstacle(text("error_not_asked"));
  if (!element("terms").hasChildNodes()) {
    show("heading", text("enrol_title", course.name));
    element("terms").append(...TERMS.map((term) => make("p", {}, text(`enrol_${term}`, new URL(course.site).host))));
  }
  setObstacle(activity === "paused" ? text("enrol_paused") : "");
});
on("status", () => send({ type: "refresh", course: courseId }), { once: true });
on("unavailable", ({ cause }) => setObstacle(`${text(cause)}. ${text(`${cause}_detail`)}`));
on("error", (fault) => {
  if (!track) return;
  closeCamera();
  showError(element("consent"), explain(fault));
});
on("guidance", (guidance) => {
  if (!track) return;
  if (guidance.step !== "done") return showStep(guidance);
  finished = true;
  closeCamera();
  element("finished-title").focus();
});
element("agree").addEventListener("click", start);
element("cancel").addEventListener("click", closeCamera);
element("decline").addEventListener("click", () => location.assign("home.html"));
