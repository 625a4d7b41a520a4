// A page's line to the host, through the background script.

/** @typedef {HostMessage | Unavailable} Incoming */

const RECONNECT_MS = 500;
/** @type {Fault} */
const NO_HOST = { type: "error", code: "no_host", message: "", ref: null };

const incoming = new EventTarget();
/** @type {Map<string, (answer: Answer | Fault) => void>} */
const awaited = new Map();
/** @type {chrome.runtime.Port | undefined} */
let port;

function giveUpWaiting() {
  for (const settle of awaited.values()) settle(NO_HOST);
  awaited.clear();
}

/** @param {Incoming} message */
function receive(message) {
  if (message.type === "unavailable") giveUpWaiting();
  if ("ref" in message && message.ref) {
    awaited.get(message.ref)?.(message); // or it is another page's
    awaited.delete(message.ref);
  } else {
    incoming.dispatchEvent(new CustomEvent(message.type, { detail: message }));
  }
}

function connect() {
  port = chrome.runtime.connect({ name: "page" });
  port.onMessage.addListener(receive);
  port.onDisconnect.addListener(() => {
    port = undefined;
    giveUpWaiting();
    setTimeout(connect, RECONNECT_MS);
  });
}

/**
 * For what the host sends unasked.
 * @template {Incoming["type"]} Type
 * @param {Type} type
 * @param {(message: Extract<Incoming, {type: Type}>) => void} listener
 * @param {AddEventListenerOptions} [options]
 */
export function on(type, listener, options) {
  incoming.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail), options);
}

/**
 * Where no answer matters.
 * @param {object} message
 */
export const send = (message) => port?.postMessage(message);

/**
 * @param {object} message
 * @returns {Promise<Answer | Fault>}
 */
export function request(message) {
  if (!port) return Promise.resolve(NO_HOST);
  const ref = crypto.randomUUID();
  send({ ...message, ref });
  return new Promise((resolve) => awaited.set(ref, resolve));
}

// Not before every script of the page is listening, or some would miss the first status.
document.addEventListener("DOMContentLoaded", connect);
