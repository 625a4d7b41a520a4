const TICK_FOR_MS = 120_000;

/** The pages whose camera is on. They are not trusted: what they send reaches the host as pixels, and nothing else. */
export class Cameras {
  /** @type {Map<number, {port: chrome.runtime.Port, tab: number, url: string, own?: string, inFrame: boolean, slowUntil: number}>} */
  #pages = new Map();
  /** @type {number[]} */
  #timers = [];
  #nextId = 0;
  #events;

  /** @param {{changed(): void, pixels(message: object): void}} events */
  constructor(events) {
    this.#events = events;
  }

  get size() {
    return this.#pages.size;
  }

  list() {
    return [...this.#pages].map(([id, { tab, url, own }]) => ({ id, tab, url, own }));
  }

  /** @param {Look} look */
  ask(look) {
    const page = this.#pages.get(look.page);
    if (!page) return;
    const ticks = performance.now() < page.slowUntil;
    const tick = (/** @type {number} */ index) => this.#pages.get(look.page)?.port.postMessage(index);
    const later = Array.from({ length: look.frames - 1 }, (_, index) => index + 1);
    // Firefox slows every clock of a hidden, silent page, so a page that falls behind is told when to take each frame.
    const overdue = () => {
      page.slowUntil = performance.now() + TICK_FOR_MS;
      later.forEach(tick);
    };
    this.#timers.forEach(clearTimeout);
    page.port.postMessage({ ...look, ticks });
    if (ticks) this.#timers = later.map((index) => setTimeout(tick, index * look.frame_ms, index));
    else if (later.length) this.#timers = [setTimeout(overdue, (look.frames + 2) * look.frame_ms)];
  }

  /**
   * @param {chrome.runtime.Port} port
   * @param {boolean} ours whether it comes from one of Heedful's own pages
   */
  add(port, ours) {
    const id = this.#nextId++;
    const { url, own } = JSON.parse(port.name);
    const { tab, frameId } = port.sender ?? {};
    // A frame is known by its tab's address, unless that is a site that we have no access to.
    const tabUrl = frameId ? tab?.url : undefined;
    const place = { tab: tab?.id ?? -1, url: tabUrl ?? url, inFrame: Boolean(tabUrl) };
    this.#pages.set(id, { port, ...place, slowUntil: 0, own: ours ? own : undefined });
    port.onMessage.addListener(({ id, width, height, faces, scene, portrait }) => {
      this.#timers.forEach(clearTimeout);
      this.#events.pixels({ type: "pixels", id, width, height, faces, scene, portrait });
    });
    port.onDisconnect.addListener(() => {
      this.#pages.delete(id);
      this.#changed();
    });
    this.#changed();
  }

  #changed() {
    // A standing listener would wake this script for every page that the student loads.
    if (this.size) chrome.tabs.onUpdated.addListener(this.#followTab);
    else chrome.tabs.onUpdated.removeListener(this.#followTab);
    this.#events.changed();
  }

  /** @type {(tab: number, change: {url?: string}) => void} */
  #followTab = (tab, { url }) => {
    const moved = [...this.#pages.values()].filter((page) => page.inFrame && page.tab === tab);
    if (!url || !moved.length) return;
    for (const page of moved) page.url = url;
    this.#events.changed();
  };
}
