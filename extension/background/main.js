// Connects camera pages and Heedful's own pages to the host. What must last is kept by the host, not here.
import { text } from "../wording.js";
import { followPermissions } from "./access.js";
import { Cameras } from "./cameras.js";
import { Host } from "./host.js";
import { notify, showSigns } from "./signs.js";

const MARK_DELAY_MS = 3000; // time to turn to the second screen

/** @type {Set<chrome.runtime.Port>} */
const pages = new Set();
/** @type {Set<chrome.runtime.Port>} Those that show the self-view. */
const mirrors = new Set();
/** @type {Status | Unavailable | undefined} */
let status;
let justInstalled = false;

/** @type {Cameras} */
const cameras = new Cameras({ changed: connectionsChanged, pixels: (message) => host.send(message) });
/** @type {Host} */
const host = new Host({
  started: connectionsChanged,
  unavailable: (cause, reason) => fromHost({ type: "unavailable", cause, reason }),
  message: fromHost,
});

/** @param {HostMessage | Unavailable} message */
function fromHost(message) {
  if (message.type === "look") return cameras.ask(message);
  if (message.type === "nudge") return notify("nudge", text("name"), text(`advice_${message.advice}`));
  if (message.type === "status" || message.type === "unavailable") {
    status = message;
    showSigns(status);
    const setUp = status.type === "status" && status.courses.length > 0;
    if (justInstalled && !setUp) chrome.tabs.create({ url: "/pages/welcome.html" }).catch(() => {}); // no window yet
    justInstalled = false;
  }
  for (const page of message.type === "sight" ? mirrors : pages) page.postMessage(message);
}

function connectionsChanged() {
  host.setNeeded(cameras.size + pages.size > 0);
  host.send({ type: "cameras", pages: cameras.list() });
  host.send({ type: "mirror", on: mirrors.size > 0 });
}

/** @param {chrome.runtime.Port} port */
function addPage(port) {
  pages.add(port);
  if (status) port.postMessage(status);
  port.onMessage.addListener((message) => {
    if (message.type === "mirror") {
      mirrors[message.on ? "add" : "delete"](port);
      connectionsChanged();
    } else if (message.name === "mark_screen") {
      setTimeout(() => host.send(message), MARK_DELAY_MS); // here, since the popup closes when it loses the focus
    } else {
      host.send(message);
    }
  });
  port.onDisconnect.addListener(() => {
    pages.delete(port);
    mirrors.delete(port);
    connectionsChanged();
  });
  connectionsChanged();
}

chrome.runtime.onConnect.addListener((port) => {
  const ours = Boolean(port.sender?.url?.startsWith(chrome.runtime.getURL("")));
  if (port.name !== "page") cameras.add(port, ours);
  else if (ours) addPage(port);
  else port.disconnect();
});

chrome.permissions.onAdded.addListener(followPermissions);
chrome.permissions.onRemoved.addListener(followPermissions);
chrome.runtime.onStartup.addListener(() => host.start()); // to send what is still in the outbox
chrome.runtime.onInstalled.addListener(({ reason }) => {
  followPermissions();
  justInstalled = reason === "install";
  if (justInstalled) host.start();
});
