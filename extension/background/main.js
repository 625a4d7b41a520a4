// Connects camera pages and the popup to the host. What must last is kept by the host, not here.
import { describe } from "../wording.js";
import { Host } from "./host.js";

const MARK_DELAY_MS = 3000; // time to turn to the second screen

/** @type {Map<number, {port: chrome.runtime.Port, tab: number, url: string}>} */
const cameras = new Map();
/** @type {Set<chrome.runtime.Port>} */
const popups = new Set();
/** @type {Status | Unavailable | undefined} */
let status;
let nextPage = 0;

const host = new Host({
  started: reportCameras,
  unavailable: (reason) => show({ type: "unavailable", reason }),
  message(message) {
    if (message.type === "look") cameras.get(message.page)?.port.postMessage(message);
    else if (message.type === "status") show(message);
    else for (const popup of popups) popup.postMessage(message);
  },
});

function reportCameras() {
  host.send({ type: "cameras", pages: [...cameras].map(([id, { url }]) => ({ id, url })) });
}

/**
 * Meeting pages move from one call to another without reloading.
 * @param {number} tab
 * @param {{url?: string}} change
 */
function followAddress(tab, { url }) {
  const moved = [...cameras.values()].filter((camera) => camera.tab === tab);
  if (!url || !moved.length) return;
  for (const camera of moved) camera.url = url;
  reportCameras();
}

function connectionsChanged() {
  // A standing listener would wake this script for every page that the student loads.
  if (cameras.size) chrome.tabs.onUpdated.addListener(followAddress);
  else chrome.tabs.onUpdated.removeListener(followAddress);
  host.setNeeded(cameras.size + popups.size > 0);
  reportCameras();
}

/** @param {Status | Unavailable} next */
function show(next) {
  const [before, after] = [status && describe(status), describe(next)];
  status = next;
  for (const popup of popups) popup.postMessage(status);
  if (before?.title === after.title) return;
  chrome.action.setBadgeText({ text: after.badge });
  chrome.action.setBadgeBackgroundColor({ color: after.colour });
  chrome.action.setTitle({ title: `Heedful: ${after.title}` });
}

/**
 * A meeting page is not trusted: whatever comes from it reaches the host as pixels, and nothing else.
 * @param {chrome.runtime.Port} port
 * @param {chrome.tabs.Tab} tab
 */
function connectCamera(port, tab) {
  const page = nextPage++;
  cameras.set(page, { port, tab: tab.id ?? -1, url: tab.url ?? "" });
  port.onMessage.addListener(({ id, width, height, views }) => host.send({ type: "pixels", id, width, height, views }));
  port.onDisconnect.addListener(() => {
    cameras.delete(page);
    connectionsChanged();
  });
}

/** @param {chrome.runtime.Port} port */
function connectPopup(port) {
  popups.add(port);
  if (status) port.postMessage(status);
  port.onMessage.addListener((message) => {
    // The wait is kept here because the popup closes when it loses the focus.
    if (message.action === "mark") setTimeout(() => host.send(message), MARK_DELAY_MS);
    else host.send(message);
  });
  port.onDisconnect.addListener(() => {
    popups.delete(port);
    connectionsChanged();
  });
}

chrome.runtime.onConnect.addListener((port) => {
  if (port.sender?.url?.startsWith(chrome.runtime.getURL(""))) connectPopup(port);
  else if (port.name === "camera" && port.sender?.tab) connectCamera(port, port.sender.tab);
  else port.disconnect();
  connectionsChanged();
});

// Sends what is still in the outbox.
chrome.runtime.onStartup.addListener(() => host.start());
