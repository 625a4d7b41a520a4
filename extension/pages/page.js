// What each of Heedful's own pages is built from, in the student's language.
import { describe, explain, text } from "../wording.js";
import { request } from "./connection.js";

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/**
 * @param {string} id
 * @param {string | boolean} content text to show, or whether to show what is there
 */
export function show(id, content) {
  element(id).hidden = !content;
  // Writing the same text again would make a screen reader say it again.
  if (typeof content === "string" && element(id).textContent !== content) element(id).textContent = content;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/**
 * Puts an error at the end of the form or group that it is about, or with no words takes it away.
 * @param {Element} place
 * @param {string} words
 */
export function showError(place, words) {
  place.querySelector(":scope > .error")?.remove();
  if (!words) return;
  const error = make("p", { className: "error", role: "alert" }, words);
  place.append(error);
  error.scrollIntoView({ block: "nearest" });
}

/**
 * Asks the host. Gives its answer, or nothing once the reason has been shown in `place`.
 * @param {object} message
 * @param {Element} place
 */
export async function attempt(message, place) {
  showError(place, "");
  const answer = await request(message);
  if (answer.type !== "error") return answer;
  showError(place, explain(answer));
  return undefined;
}

/**
 * A button that first says what it will do. The one that confirms is another, in another place, so no double click
 * or held key can reach it.
 * @param {string} key
 * @param {object} message
 */
export function carefulButton(key, message) {
  const opener = make("button", { type: "button" }, text(key));
  const confirm = make("button", { type: "button", className: "danger" }, text(`really_${key}`));
  const cancel = make("button", { type: "button" }, text("cancel"));
  const question = make(
    "div",
    { className: "note", hidden: true },
    make("p", {}, text(`${key}_about`)),
    make("div", { className: "buttons" }, cancel, confirm),
  );
  const whole = make("div", { className: "careful" }, opener, question);
  const close = () => {
    question.hidden = true;
    opener.focus({ preventScroll: true });
  };
  opener.onclick = () => {
    question.hidden = false;
    cancel.focus();
  };
  cancel.onclick = close;
  confirm.onclick = ({ detail: clicks }) => {
    if (clicks > 1) return; // the page scrolled it under the pointer
    close();
    attempt(message, whole);
  };
  return whole;
}

/**
 * content/camera.js reads the track, as in a meeting.
 * @param {string} purpose "study", "enrol", or a course's id
 */
export async function openCamera(purpose) {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480, frameRate: 15 } });
  const [track] = stream.getVideoTracks();
  document.documentElement.dataset.own = purpose;
  document.dispatchEvent(new MediaStreamTrackEvent("heedful-camera", { track }));
  return track;
}

/** @param {unknown} error what `openCamera` threw */
export function whyNoCamera(error) {
  const name = error instanceof Error ? error.name : "";
  return text(`camera_${name}`) || text("camera_failed");
}

/** @param {Status | Unavailable} status */
export function showHeadline(status) {
  const { title, detail, colour } = describe(status);
  show("title", title);
  show("detail", detail);
  document.body.style.setProperty("--state", colour);
}

document.documentElement.lang = text("language");
for (const each of document.querySelectorAll("[data-text]"))
  each.textContent = text(each.getAttribute("data-text") ?? "");
