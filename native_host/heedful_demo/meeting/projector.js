// Plays the footage for firefox-camera.js. It is a worker, because a worker's timers keep their pace in a hidden tab.
const FRAME_MS = 1000 / 30;

async function play() {
  const file = await (await fetch("/camera.mjpeg")).blob();
  const bytes = new Uint8Array(await file.arrayBuffer());
  const starts = [];
  for (let at = 0; at >= 0; at = bytes.indexOf(0xff, at + 1)) if (bytes[at + 1] === 0xd8) starts.push(at);
  const began = performance.now();
  for (let due = 0; ; due++) {
    due = Math.max(due, Math.ceil((performance.now() - began) / FRAME_MS)); // a late frame is dropped
    const index = due % starts.length;
    const picture = await createImageBitmap(file.slice(starts[index], starts[index + 1], "image/jpeg"));
    await new Promise((wake) => setTimeout(wake, began + due * FRAME_MS - performance.now()));
    postMessage(picture, { transfer: [picture] });
  }
}

play();
