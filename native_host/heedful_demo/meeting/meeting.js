const video = /** @type {HTMLVideoElement} */ (document.querySelector("video"));
const button = /** @type {HTMLButtonElement} */ (document.querySelector("button"));
const notice = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));

async function toggleCamera() {
  if (video.srcObject instanceof MediaStream) {
    for (const track of video.srcObject.getTracks()) track.stop();
    video.srcObject = null;
  } else {
    try {
      video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } });
      notice.textContent = "";
    } catch (error) {
      notice.textContent = `The camera did not open: ${error}`;
    }
  }
  button.textContent = `Turn the camera ${video.srcObject ? "off" : "on"}`;
}

button.addEventListener("click", toggleCamera);
toggleCamera();
