// Draws what the host's networks were given.
import { text } from "../wording.js";
import { on, send } from "./connection.js";
import { element, input, show } from "./page.js";

const FACE_COLUMNS = 128;
const ZOOM = 2;

/**
 * @param {string} id
 * @param {string} base64 grey pixels
 * @param {number} columns
 */
function draw(id, base64, columns) {
  const grey = Uint8Array.fromBase64(base64);
  const image = new ImageData(columns, grey.length / columns);
  for (const [pixel, level] of grey.entries()) image.data.fill(level, 4 * pixel, 4 * pixel + 3)[4 * pixel + 3] = 255;
  const canvas = /** @type {HTMLCanvasElement} */ (element(id));
  [canvas.width, canvas.height] = [ZOOM * image.width, ZOOM * image.height];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.putImageData(image, 0, 0);
  context.scale(ZOOM, ZOOM);
  context.drawImage(canvas, 0, 0);
  return context;
}

on("sight", ({ scene, scene_columns, face, outlines, gaze, light }) => {
  show("views", input("mirror").checked);
  show("light", light ? text(`light_${light}`) : "");
  draw("scene", scene, scene_columns);
  show("face-figure", Boolean(face));
  if (!face) return;
  const context = Object.assign(draw("face", face, FACE_COLUMNS), { strokeStyle: "#ffdc3c", lineWidth: 0.75 });
  for (const outline of outlines) context.stroke(new Path2D(`M${outline.join(" ")}Z`));
  Object.assign(context, { strokeStyle: "#ff50c8", lineWidth: 1.25, lineCap: "round" });
  for (const line of gaze) context.stroke(new Path2D(`M${line.join(" ")}`));
});

/** It costs more than plain watching, so it runs only while it can be seen. */
function update() {
  send({ type: "mirror", on: input("mirror").checked && !document.hidden });
  if (!input("mirror").checked) show("views", false);
}

let watching = false;
on("status", ({ activity }) => {
  if (watching === (activity === "watching")) return;
  watching = !watching;
  if (watching) update();
  else show("views", false);
});
input("mirror").addEventListener("change", update);
document.addEventListener("visibilitychange", update);
