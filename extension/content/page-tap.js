// Runs in the page's own world. It shows each camera track that the page opens to camera.js,
// and changes nothing that the page gets.
(() => {
  /** @type {WeakSet<MediaStreamTrack>} */
  const cameraTracks = new WeakSet();

  /** @param {MediaStreamTrack} track */
  function announce(track) {
    cameraTracks.add(track);
    // A CustomEvent's detail arrives as null in Chromium; this event carries the track across worlds.
    document.dispatchEvent(new MediaStreamTrackEvent("heedful-camera", { track }));
  }

  /**
   * @param {MediaStream} stream
   * @param {any} constraints
   */
  function opened(stream, constraints) {
    const video = constraints?.video;
    const sharesScreen = video?.mediaSource || video?.mandatory?.chromeMediaSource;
    if (!sharesScreen) stream.getVideoTracks().forEach(announce);
    return stream;
  }

  /**
   * A proxy keeps the function's name and length.
   * @param {any} owner
   * @param {string} name
   * @param {(original: Function, self: any, args: any[]) => unknown} apply
   */
  function wrap(owner, name, apply) {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
  }

  wrap(globalThis.MediaDevices?.prototype, "getUserMedia", (original, self, args) =>
    Reflect.apply(original, self, args).then((/** @type {MediaStream} */ stream) => opened(stream, args[0])),
  );

  for (const name of ["getUserMedia", "webkitGetUserMedia", "mozGetUserMedia"]) {
    wrap(Navigator.prototype, name, (original, self, args) => {
      const [constraints, succeed, ...rest] = args;
      if (typeof succeed !== "function") return Reflect.apply(original, self, args);
      const tapped = (/** @type {MediaStream} */ stream) => succeed(opened(stream, constraints));
      return Reflect.apply(original, self, [constraints, tapped, ...rest]);
    });
  }

  wrap(MediaStreamTrack.prototype, "clone", (original, self, args) => {
    const copy = Reflect.apply(original, self, args);
    if (cameraTracks.has(self)) announce(copy);
    return copy;
  });

  wrap(MediaStream.prototype, "clone", (original, self, args) => {
    const copy = Reflect.apply(original, self, args);
    const tracks = self.getVideoTracks();
    // A copy's tracks come in no promised order, so a stream that also holds a screen is left alone.
    if (tracks.every((/** @type {MediaStreamTrack} */ track) => cameraTracks.has(track))) {
      copy.getVideoTracks().forEach(announce);
    }
    return copy;
  });
})();
