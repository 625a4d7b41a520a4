// Firefox has no switch that plays a file as its camera, so this answers getUserMedia with a canvas that does.
if (globalThis.MediaDevices) {
  MediaDevices.prototype.getUserMedia = async (wanted) => {
    const address = "/meeting/projector.js";
    const policy = /** @type {any} */ (globalThis).trustedTypes?.createPolicy("camera", { createScriptURL: String });
    const projector = new Worker(policy?.createScriptURL(address) ?? address);
    const canvas = document.createElement("canvas");
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
    const stream = /** @type {MediaStream & {requestFrame(): void}} */ (canvas.captureStream(0));
    await new Promise((started) => {
      projector.onmessage = ({ data: picture }) => {
        if (canvas.width !== picture.width) Object.assign(canvas, { width: picture.width, height: picture.height });
        context.drawImage(picture, 0, 0);
        stream.requestFrame();
        picture.close();
        started(undefined);
      };
    });
    const silence = wanted?.audio ? new AudioContext().createMediaStreamDestination().stream.getTracks() : [];
    return new MediaStream([...stream.getTracks(), ...silence]);
  };
}
