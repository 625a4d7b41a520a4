// Firefox has no switch that plays a file as its camera, so this answers getUserMedia with one.
if (globalThis.MediaDevices) {
  MediaDevices.prototype.getUserMedia = async () => {
    const video = Object.assign(document.createElement("video"), { src: "/camera.webm", loop: true, muted: true });
    await video.play();
    return /** @type {any} */ (video).captureStream();
  };
}
