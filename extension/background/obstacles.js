// What keeps a student from being counted that only the browser can know: no content script in their meeting.
import { accessTo } from "../meeting-sites.js";

/**
 * Content scripts start only with a page, so one that was open before its site was allowed has none.
 * @param {chrome.tabs.Tab} tab
 */
async function needsReload({ id, status, discarded, frozen }) {
  if (id === undefined || status !== "complete" || discarded || frozen) return false;
  return !(await chrome.tabs.sendMessage(id, "are you there?", { frameId: 0 }).catch(() => false));
}

/**
 * @param {string} meeting
 * @returns {Promise<Obstacle | undefined>}
 */
async function obstacleAt(meeting) {
  const access = accessTo(meeting);
  const { origin, hostname } = new URL(meeting);
  if (!(await chrome.permissions.contains(access))) return { kind: "not_allowed", site: hostname };
  const tabs = await chrome.tabs.query({ url: access.origins });
  const stale = await Promise.all(tabs.filter(({ url }) => url?.startsWith(`${origin}/`)).map(needsReload));
  return stale.includes(true) ? { kind: "reload", site: hostname } : undefined;
}

export class Obstacles {
  /** @type {Obstacle | undefined} */
  current;
  /** @type {string[]} */
  #meetings = [];
  #checks = 0;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** @param {string[]} meetings */
  follow(meetings) {
    if (meetings.join() === this.#meetings.join()) return;
    this.#meetings = meetings;
    this.check();
  }

  check = async () => {
    const mine = ++this.#checks;
    const found = (await Promise.all(this.#meetings.map(obstacleAt))).filter((each) => each !== undefined);
    if (mine !== this.#checks) return;
    this.current = found.find(({ kind }) => kind === "reload") ?? found[0];
    // Standing listeners would wake this script for every page that the student loads.
    if (this.current?.kind === "reload") {
      chrome.tabs.onUpdated.addListener(this.check);
      chrome.tabs.onRemoved.addListener(this.check);
    } else {
      chrome.tabs.onUpdated.removeListener(this.check);
      chrome.tabs.onRemoved.removeListener(this.check);
    }
    this.#changed();
  };
}
