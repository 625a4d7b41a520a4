// Connects camera pages and Heedful's own pages to the host. What must last is kept by the host, not here.
import { text } from "../wording.js";
import { followPermissions } from "./access.js";
import { Cameras } from "./cameras.js";
import { Host } from "./host.js";
import { Obstacles } from "./obstacles.js";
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
const obstacles = new Obstacles(showStatus);
/** @type {Host} */
const host = new Host({
  started() {
    if (status?.type === "status") status = undefined; // from an earlier host, and may no longer be true
    connectionsChanged();
  },
  unavailable: (cause) => fromHost({ type: "unavailable", cause }),
  message: fromHost,
});

function showStatus() {
  if (!status) return;
  if (status.type === "status") status.obstacle = obstacles.current;
  showSigns(status);
  for (const page of pages) page.postMessage(status);
}

/** @param {HostMessage | Unavailable} message */
function fromHost(message) {
  if (message.type === "look") return cameras.ask(message);
  if (message.type === "nudge") return notify("nudge", text("name"), text(`advice_${message.advice}`));
  if (message.type === "status" || message.type === "unavailable") {
    status = message;
    const courses = status.type === "status" ? status.courses : [];
    obstacles.follow(courses.map(({ meeting }) => meeting));
    if (justInstalled && !courses.length) chrome.tabs.create({ url: "/pages/welcome.html" }).catch(() => {}); // no window yet
    justInstalled = false;
    return showStatus();
  }
  for (const page of message.type === "sight" ? mirrors : pages) page.postMessage(message);
}

/** @param {{ref?: string}} request */
function toHost(request) {
  if (!host.send(request)) fromHost({ type: "error", code: "no_host", message: "", ref: request.ref ?? null });
}

function permissionsChanged() {
  followPermissions();
  host.start(); // it knows the courses
  obstacles.check();
}

function connectionsChanged() {
  host.setNeeded(cameras.size + pages.size > 0);
  host.send({ type: "cameras", pages: cameras.list() });
  host.send({ type: "mirror", on: mirrors.size > 0 });
}

/** @param {chrome.runtime.Port} port */
function addPage(port) {
  pages.add(port);
  port.onMessage.addListener((message) => {
    if (message.type === "mirror") {
      mirrors[message.on ? "add" : "delete"](port);
      connectionsChanged();
    } else if (message.name === "mark_screen") {
      setTimeout(() => toHost(message), MARK_DELAY_MS); // here, since the popup closes when it loses the focus
    } else {
      toHost(message);
    }
  });
  port.onDisconnect.addListener(() => {
    pages.delete(port);
    mirrors.delete(port);
    connectionsChanged();
  });
  connectionsChanged();
  if (status) port.postMessage(status);
  obstacles.check();
}

chrome.runtime.onConnect.addListener((port) => {
  const ours = Boolean(port.sender?.url?.startsWith(chrome.runtime.getURL("")));
  if (port.name !== "page") cameras.add(port, ours);
  else if (ours) addPage(port);
  else port.disconnect();
});

chrome.permissions.onAdded.addListener(permissionsChanged);
chrome.permissions.onRemoved.addListener(permissionsChanged);
chrome.runtime.onStartup.addListener(() => host.start()); // to send what is still in the outbox
chrome.runtime.onInstalled.addListener(({ reason }) => {
  justInstalled = reason === "install";
  permissionsChanged();
});
