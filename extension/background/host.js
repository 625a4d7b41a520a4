const HOST_NAME = "org.heedful.host";
const PROTOCOL_VERSION = 4;
const RETRY_MS = { first: 500, longest: 8000 };
const LINGER_MS = 20_000; // long enough for the host to close its last summary and send it

/** The native host, kept running only while it has something to do. */
export class Host {
  /** @type {chrome.runtime.Port | undefined} */
  #port;
  /** @type {number | undefined} */
  #timer;
  #needed = false;
  #waiting = 0;
  #retryMs = RETRY_MS.first;
  #events;

  /** @param {{started(): void, message(message: HostMessage): void, unavailable(cause: Unavailable["cause"]): void}} events */
  constructor(events) {
    this.#events = events;
  }

  /** @param {boolean} needed whether a camera is on or one of our pages is open */
  setNeeded(needed) {
    this.#needed = needed;
    if (needed) this.start();
    else this.#stopWhenIdle();
  }

  /**
   * Returns whether there was a host to take it.
   * @param {object} message
   */
  send(message) {
    this.#port?.postMessage(message);
    return Boolean(this.#port);
  }

  start() {
    if (this.#port) return;
    const port = chrome.runtime.connectNative(HOST_NAME);
    this.#port = port;
    let answered = false;
    port.onMessage.addListener((message) => {
      answered = true;
      this.#receive(message);
    });
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError; // read, so that it is not logged
      this.#port = undefined;
      this.#retry(answered ? "stopped" : "missing");
    });
    this.#events.started();
    this.#stopWhenIdle();
  }

  /** @param {HostMessage} message */
  #receive(message) {
    if (message.type === "status") {
      if (message.version !== PROTOCOL_VERSION) {
        this.#stop();
        this.#retry("mismatched");
        return;
      }
      this.#waiting = message.waiting;
      if (message.state) this.#retryMs = RETRY_MS.first;
    }
    this.#events.message(message);
  }

  /** @param {Unavailable["cause"]} cause */
  #retry(cause) {
    this.#events.unavailable(cause);
    setTimeout(() => this.#needed && this.start(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.longest);
  }

  #stopWhenIdle() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#needed || !this.#port) return;
      if (this.#waiting) this.#stopWhenIdle();
      else this.#stop();
    }, LINGER_MS);
  }

  #stop() {
    this.#port?.disconnect();
    this.#port = undefined;
  }
}
