// The badge and the notifications. They are the browser's own, so the meeting page cannot see them.
import { describe, text } from "../wording.js";

const QUIET_MS = 10 * 60_000; // a camera that goes off and on does not announce itself again

let shown = "";
let watchedAt = -Infinity;

/**
 * @param {string} id
 * @param {string} title
 * @param {string} message
 */
export function notify(id, title, message) {
  chrome.notifications.create(id, { type: "basic", iconUrl: chrome.runtime.getURL("icons/128.png"), title, message });
}

/** @param {Status | Unavailable} status */
export function showSigns(status) {
  if (status.type === "status" && status.activity === "watching" && status.course) {
    if (Date.now() - watchedAt > QUIET_MS) notify("began", text("began", status.course), text("began_detail"));
    watchedAt = Date.now();
  }
  const { badge, colour, title } = describe(status);
  if (badge + title === shown) return;
  shown = badge + title;
  chrome.action.setBadgeText({ text: badge });
  chrome.action.setBadgeBackgroundColor({ color: colour });
  chrome.action.setTitle({ title: `${text("name")}: ${title}` });
}
