// What each of Heedful's own pages needs: the line to the host, and its words in the student's language.
import { describe, explain, text } from "../wording.js";

/** @typedef {HostMessage | Unavailable} Incoming */

const RECONNECT_MS = 500;
const incoming = new EventTarget();
/** @type {chrome.runtime.Port | undefined} */
let port;
// Not before every script of the page is listening, or some would miss the first status.
document.addEventListener("DOMContentLoaded", () => {
  port = connect();
});

/** @returns {chrome.runtime.Port} */
function connect() {
  const opened = chrome.runtime.connect({ name: "page" });
  opened.onMessage.addListener((message) => incoming.dispatchEvent(new CustomEvent(message.type, { detail: message })));
  opened.onDisconnect.addListener(() => {
    setTimeout(() => {
      port = connect();
    }, RECONNECT_MS);
  });
  return opened;
}

/**
 * @template {Incoming["type"]} Type
 * @param {Type} type
 * @param {(message: Extract<Incoming, {type: Type}>) => void} listener
 * @param {AddEventListenerOptions} [options]
 */
export function on(type, listener, options) {
  incoming.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail), options);
}

/** @param {object} message */
export function send(message) {
  show("error", "");
  port?.postMessage(message);
}

/**
 * @template {Incoming["type"]} Type
 * @param {object} message
 * @param {Type} replyType
 * @returns {Promise<Extract<Incoming, {type: Type}>>}
 */
export function ask(message, replyType) {
  send(message);
  return new Promise((resolve) => on(replyType, resolve, { once: true }));
}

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
 * A button that asks once more before it acts.
 * @param {string} key
 * @param {() => void} act
 */
export function carefulButton(key, act) {
  const button = make("button", { type: "button" }, text(key));
  button.onblur = () => button.replaceChildren(text(key));
  button.onclick = () => {
    const sure = button.textContent !== text(key);
    button.textContent = text(sure ? key : `really_${key}`);
    if (sure) act();
  };
  return button;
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
on("error", (fault) => show("error", explain(fault)));
