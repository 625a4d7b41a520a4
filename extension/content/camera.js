// Runs beside the page, out of its reach. It holds a port open while the page's camera is on,
// and answers the host's requests for views. It is never told a result.
(() => {
  const CHECK_MS = 500; // stop() and `enabled` fire no event
  const IDLE_MS = 3000;

  /** @type {MediaStreamTrack[]} The page's own tracks, newest last. A clone would hold the camera open. */
  let tracks = [];
  /** @type {chrome.runtime.Port | undefined} */
  let port;
  /** @type {{track: MediaStreamTrack, video: HTMLVideoElement} | undefined} */
  let playing;
  /** @type {Map<string, OffscreenCanvasRenderingContext2D>} */
  const canvases = new Map();
  /** @type {number | undefined} */
  let timer;
  let askedAt = 0;

  const currentTrack = () => tracks.findLast((track) => track.readyState === "live" && track.enabled);

  function stopPlaying() {
    if (playing) playing.video.srcObject = null;
    playing = undefined;
    canvases.clear();
  }

  function check() {
    // An extension that was removed or updated leaves this script behind with no id.
    tracks = chrome.runtime?.id ? tracks.filter((track) => track.readyState === "live") : [];
    const track = currentTrack();
    if (playing && (playing.track !== track || performance.now() - askedAt > IDLE_MS)) stopPlaying();
    if (track && !port) {
      port = chrome.runtime.connect({ name: "camera" });
      port.onMessage.addListener(answer);
      port.onDisconnect.addListener(() => {
        void chrome.runtime.lastError; // read, so that it is not logged in the page's console
        port = undefined;
      });
    } else if (!track && port) {
      port.disconnect();
      port = undefined;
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

  /**
   * @param {HTMLVideoElement} video
   * @param {View} view
   * @returns {string} its grey pixels, in base64
   */
  function cut(video, [x, y, width, height, columns, rows]) {
    const size = `${columns}x${rows}`;
    let context = canvases.get(size);
    if (!context) {
      const canvas = new OffscreenCanvas(columns, rows);
      context = /** @type {OffscreenCanvasRenderingContext2D} */ (
        canvas.getContext("2d", { willReadFrequently: true })
      );
      canvases.set(size, context);
    }
    context.clearRect(0, 0, columns, rows);
    context.drawImage(video, x, y, width, height, 0, 0, columns, rows);
    const rgba = context.getImageData(0, 0, columns, rows).data;
    const grey = new Uint8Array(columns * rows);
    for (let pixel = 0, at = 0; pixel < grey.length; pixel++, at += 4) {
      grey[pixel] = (77 * rgba[at] + 150 * rgba[at + 1] + 29 * rgba[at + 2] + 128) >> 8;
    }
    return grey.toBase64();
  }

  /** @param {Look} look */
  function answer({ id, views }) {
    askedAt = performance.now();
    const track = currentTrack();
    const video = track && !track.muted ? play(track) : undefined;
    const picture =
      video && video.readyState >= video.HAVE_CURRENT_DATA
        ? { width: video.videoWidth, height: video.videoHeight, views: views.map((view) => cut(video, view)) }
        : { width: 0, height: 0, views: [] };
    port?.postMessage({ id, ...picture });
  }

  document.addEventListener("heedful-camera", (event) => {
    const { track } = /** @type {MediaStreamTrackEvent} */ (event);
    if (track?.kind !== "video" || tracks.includes(track) || track.getSettings().displaySurface) return;
    tracks.push(track);
    check();
  });
})();
