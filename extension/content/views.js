// Cuts views from a video frame. Content scripts cannot be modules, so camera.js finds this on the global object,
// which the page cannot reach.
globalThis.views = (() => {
  const PLANAR = ["I420", "I420A", "I422", "I444", "NV12"]; // the first plane is already grey
  const ONE = 256; // fixed-point scale
  const FULL_RANGE = Uint8ClampedArray.from({ length: 256 }, (_, level) => level);
  const LIMITED_RANGE = FULL_RANGE.map((level) => ((level - 16) * 255) / 219);

  let copied = new Uint8Array(0);
  /** @type {OffscreenCanvasRenderingContext2D | undefined} */
  let canvas;

  /**
   * For each output pixel along one axis: the source pixel at or before it, and how far past that it lies.
   * @param {number} start the view's start, from the start of what was copied
   * @param {number} length
   * @param {number} count
   * @param {number} available
   */
  function samples(start, length, count, available) {
    const places = new Int32Array(count);
    for (let index = 0; index < count; index++) {
      const centre = start + ((index + 0.5) * length) / count;
      const outside = centre < 0 || centre > available;
      places[index] = outside ? -1 : Math.min(Math.max((centre - 0.5) * ONE, 0), (available - 1) * ONE - 1);
    }
    return places;
  }

  /**
   * Nearly all of the page's work. It is small and whole-numbered so that a hidden tab's compiler still makes it fast.
   * @param {number} above where the source's row starts
   * @param {number} below and the next
   * @param {number} lower how far between them
   * @param {Int32Array} places
   * @param {Uint8ClampedArray} levels
   * @param {Uint8Array} grey
   * @param {number} to
   */
  function blendRow(above, below, lower, places, levels, grey, to) {
    const plane = copied;
    const count = places.length;
    for (let column = 0; column < count; column++) {
      const at = places[column] >> 8;
      const further = places[column] & 255;
      const topLeft = plane[above + at];
      const bottomLeft = plane[below + at];
      const top = (topLeft << 8) + Math.imul(plane[above + at + 1] - topLeft, further);
      const bottom = (bottomLeft << 8) + Math.imul(plane[below + at + 1] - bottomLeft, further);
      grey[to + column] = levels[((top << 8) + Math.imul(bottom - top, lower) + 32768) >> 16];
    }
  }

  /**
   * Copies just the view's rectangle. Drawing would first convert the whole frame to RGB, at many times the cost.
   * @param {VideoFrame} frame
   * @param {DOMRectReadOnly} visible
   * @param {View} view
   */
  async function fromPlane(frame, visible, [x, y, width, height, columns, rows]) {
    const grey = new Uint8Array(columns * rows);
    // Edges are even, as the colour planes require.
    const [left, top] = [Math.max(x, 0) & ~1, Math.max(y, 0) & ~1];
    const right = Math.min(x + width + 1, visible.width) & ~1;
    const bottom = Math.min(y + height + 1, visible.height) & ~1;
    if (right <= left || bottom <= top) return grey;
    const rect = { x: visible.x + left, y: visible.y + top, width: right - left, height: bottom - top };
    const size = frame.allocationSize({ rect });
    if (copied.length < size) copied = new Uint8Array(size);
    const [{ offset, stride }] = await frame.copyTo(copied, { rect });

    const levels = frame.colorSpace.fullRange === false ? LIMITED_RANGE : FULL_RANGE;
    const across = samples(x - left, width, columns, rect.width);
    const down = samples(y - top, height, rows, rect.height);
    const [first, last] = [across.findIndex((place) => place >= 0), across.findLastIndex((place) => place >= 0)];
    const inside = across.subarray(first, last + 1);
    for (let row = 0; row < rows; row++) {
      if (down[row] < 0) continue;
      const line = offset + (down[row] >> 8) * stride;
      blendRow(line, line + stride, down[row] & 255, inside, levels, grey, row * columns + first);
    }
    return grey;
  }

  /**
   * @param {VideoFrame} frame
   * @param {View} view
   */
  function drawn(frame, [x, y, width, height, columns, rows]) {
    canvas ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(256, 256).getContext("2d", { willReadFrequently: true })
    );
    canvas.clearRect(0, 0, columns, rows);
    canvas.drawImage(frame, x, y, width, height, 0, 0, columns, rows);
    return canvas.getImageData(0, 0, columns, rows).data;
  }

  /**
   * @param {VideoFrame} frame
   * @param {View} view
   */
  function fromCanvas(frame, view) {
    const rgba = drawn(frame, view);
    const grey = new Uint8Array(rgba.length / 4);
    for (let pixel = 0, at = 0; pixel < grey.length; pixel++, at += 4) {
      grey[pixel] = (77 * rgba[at] + 150 * rgba[at + 1] + 29 * rgba[at + 2] + 128) >> 8;
    }
    return grey;
  }

  /** @type {typeof views.inColour} */
  function inColour(frame, view) {
    const rgba = drawn(frame, view);
    const bgr = new Uint8Array((3 * rgba.length) / 4);
    for (let to = 0, at = 0; to < bgr.length; to += 3, at += 4) {
      bgr[to] = rgba[at + 2];
      bgr[to + 1] = rgba[at + 1];
      bgr[to + 2] = rgba[at];
    }
    return bgr.toBase64();
  }

  /** @type {typeof views.inGrey} */
  async function inGrey(frame, view) {
    const { visibleRect, rotation, flip } = /** @type {VideoFrame & {rotation?: number, flip?: boolean}} */ (frame);
    const asShown = visibleRect?.width === frame.displayWidth && visibleRect.height === frame.displayHeight;
    const plain = asShown && !rotation && !flip && PLANAR.includes(frame.format ?? "");
    return (plain ? await fromPlane(frame, visibleRect, view) : fromCanvas(frame, view)).toBase64();
  }

  /** @type {typeof views.partOf} */
  function partOf([x, y, width, height, columns, rows], [left, top, partColumns, partRows]) {
    const [across, down] = [width / columns, height / rows];
    return [x + left * across, y + top * down, partColumns * across, partRows * down, partColumns, partRows];
  }

  return { inGrey, inColour, partOf };
})();
