// Runs beside the page, out of its reach. It holds a port open while the page's camera is on,
// and answers the host's requests for views. It is never told a result.
(() => {
  const CHECK_MS = 500; // stop() and `enabled` fire no event
  const IDLE_MS = 3000;
  const MAX_TRACKS = 32;
  const FIREFOX = chrome.runtime.getURL("").startsWith("moz-extension:");

  /** @type {MediaStreamTrack[]} The page's own tracks, newest last. A clone would hold the camera open. */
  let tracks = [];
  /** @type {chrome.runtime.Port | undefined} */
  let port;
  /** @type {{track: MediaStreamTrack, video: HTMLVideoElement} | undefined} */
  let playing;
  /** @type {number | undefined} */
  let timer;
  /** @type {{look: Look, faces: string[], taken: number} | undefined} */
  let batch;
  /** @type {Int32Array | undefined} */
  let neverSet;
  let lastCut = Promise.resolve("");
  let askedAt = 0;

  const currentTrack = () => tracks.findLast((track) => track.readyState === "live" && track.enabled);

  function stopPlaying() {
    if (playing) playing.video.srcObject = null;
    playing = undefined;
  }

  // Pages move from one call to another without reloading. Only Heedful's own page is believed about `own`.
  const portName = () => JSON.stringify({ url: location.href, own: document.documentElement.dataset.own });

  function check() {
    // An extension that was removed or updated leaves this script behind with no id.
    tracks = chrome.runtime?.id ? tracks.filter((track) => track.readyState === "live") : [];
    const track = currentTrack();
    if (playing && (playing.track !== track || performance.now() - askedAt > IDLE_MS)) stopPlaying();
    if (port && (!track || port.name !== portName())) {
      port.disconnect();
      port = undefined;
    }
    if (track && !port) {
      port = chrome.runtime.connect({ name: portName() });
      port.onMessage.addListener(answer);
      port.onDisconnect.addListener(() => {
        void chrome.runtime.lastError; // read, so that it is not logged in the page's console
        port = undefined;
        if (performance.now() - askedAt < IDLE_MS) check(); // the background was ended in mid-lecture
      });
    }
    if (tracks.length) {
      timer ??= setInterval(check, CHECK_MS);
    } else {
      clearInterval(timer);
      timer = undefined;
    }
  }

  /** @param {MediaStreamTrack} track */
  function play(track) {
    if (playing?.track !== track) {
      stopPlaying();
      const video = document.createElement("video");
      video.muted = true;
      video.srcObject = new MediaStream([track]);
      video.play().catch(() => {}); // a video that does not play has no picture, and the host is told so
      playing = { track, video };
    }
    return playing.video;
  }

  /** @param {Look & {ticks: boolean} | number} message a request, or word that it is time for its frame of this number */
  async function answer(message) {
    if (typeof message === "number") return takeFrame(message);
    askedAt = performance.now();
    const mine = { look: message, faces: [], taken: 0 };
    batch = mine;
    for (let index = 0; batch === mine && index < message.frames; index++) {
      takeFrame(index);
      if (message.ticks) return;
      await sleep(Math.max(0, askedAt + (index + 1) * message.frame_ms - performance.now()));
    }
  }

  /**
   * Timers slow to one a second in a hidden tab, and in Chromium `waitAsync` does not. In Firefox's content scripts it
   * never ends, but there a tab that plays sound keeps its timers.
   * @param {number} milliseconds
   */
  function sleep(milliseconds) {
    if (FIREFOX) return new Promise((resolve) => setTimeout(resolve, milliseconds));
    // WebAssembly gives shared memory to pages that have no SharedArrayBuffer.
    neverSet ??= new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
    return Atomics.waitAsync(neverSet, 0, 0, milliseconds).value;
  }

  /** @param {number} index */
  async function takeFrame(index) {
    const [mine, asker] = [batch, port];
    if (!asker || mine?.taken !== index) return;
    mine.taken++;
    const { id, frames, face, scene, portrait, parts } = mine.look;
    const track = asker.name === portName() ? currentTrack() : undefined;
    let reply;
    let frame;
    try {
      if (!track || track.muted) throw new Error("the camera is off");
      frame = new VideoFrame(play(track)); // throws until the video has a picture
      if (face) mine.faces[index] = await cutInTurn(frame, parts[index] ? views.partOf(face, parts[index]) : face);
      if (index < frames - 1) return;
      const size = { width: frame.displayWidth, height: frame.displayHeight };
      const colour = face && portrait ? views.inColour(frame, face) : null;
      reply = { id, ...size, faces: mine.faces, portrait: colour, scene: scene && (await cutInTurn(frame, scene)) };
    } catch {
      reply = { id, width: 0, height: 0 };
      check();
    } finally {
      frame?.close();
    }
    if (batch !== mine || port !== asker) return;
    batch = undefined;
    asker.postMessage(reply);
  }

  /**
   * Cuts share one buffer, and a busy page gets its ticks all at once.
   * @param {VideoFrame} frame
   * @param {View} view
   */
  function cutInTurn(frame, view) {
    const cut = () => views.inGrey(frame, view);
    lastCut = lastCut.then(cut, cut);
    return lastCut;
  }

  // The background script asks, to find meetings that were opened before their site was allowed.
  chrome.runtime.onMessage.addListener((_question, _sender, reply) => reply(true));

  document.addEventListener("heedful-camera", (event) => {
    const { track } = /** @type {MediaStreamTrackEvent} */ (event);
    if (track?.kind !== "video" || tracks.includes(track)) return;
    // Chromium marks a shared screen in its settings, and Firefox in its constraints.
    const { mediaSource = "camera" } = /** @type {{mediaSource?: string}} */ (track.getConstraints());
    if (track.getSettings().displaySurface || mediaSource !== "camera") return;
    tracks = [...tracks.slice(1 - MAX_TRACKS), track];
    check();
  });
})();
