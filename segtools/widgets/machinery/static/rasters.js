// Paints rasters at the size shown, so that the cost and the outlines do not depend on the image.

const OPAQUE = 0xff000000;
const CASING = 0xc8000000; // nearly black

/**
 * Draw a `part` of one raster over whatever `context` holds. The part has a start and a span for
 * rows and for columns, as fractions of the raster. `scratch` is a spare canvas.
 */
function paintRaster(context, scratch, raster, part, arrays, threshold, density) {
  const { width, height } = context.canvas;
  if (raster.pixels) {
    const photo = arrays.get(raster.pixels.key);
    context.drawImage(fittedPhoto(photo, part, width, height), 0, 0);
    return;
  }
  const { data, shape } = arrays.get(raster.indices.key);
  const colors = raster.veil
    ? veilColors(raster.ticks && arrays.get(raster.ticks.key).data, threshold, raster)
    : new Uint32Array(arrays.get(raster.colors.key).data.buffer);
  const image = new ImageData(width, height);
  const out = new Uint32Array(image.data.buffer);
  const reach = raster.kind === "regions" ? Math.round(1.5 * density) : 0;
  const [rows, columns] = [height, width].map((side, axis) => sources(side, shape[axis], part[axis], reach));
  const shown = sampled(data, shape[1], rows, columns);
  if (reach) colorWithOutlines(out, width, shown, colors, reach, raster.cased);
  else for (let pixel = 0; pixel < out.length; pixel++) out[pixel] = colors[shown[pixel]];
  if (raster.veil) lightenSquares(out, width, raster.square * density, raster.contrast * 0x010101);
  if (scratch.width !== width || scratch.height !== height) Object.assign(scratch, { width, height });
  scratch.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(scratch, 0, 0);
}

function sampled(data, stride, rows, columns) {
  const shown = new Uint8Array(rows.length * columns.length);
  for (let y = 0, to = 0; y < rows.length; y++) {
    const row = rows[y] * stride;
    for (let x = 0; x < columns.length; x++) shown[to++] = data[row + columns[x]];
  }
  return shown;
}

/** `shown` has a margin of `reach`, which is how far an outline extends from a region's edge. */
function colorWithOutlines(out, width, shown, colors, reach, isCased) {
  const stride = width + 2 * reach;
  const down = reach * stride;
  for (let to = 0, from = down + reach; to < out.length; from += 2 * reach) {
    for (const end = to + width; to < end; to++, from++) {
      const index = shown[from];
      const isEdge =
        shown[from - down] !== index || shown[from + down] !== index || shown[from - reach] !== index || shown[from + reach] !== index;
      if (isEdge && index) out[to] = colors[index] | OPAQUE;
      else out[to] = isEdge && isCased ? CASING : colors[index];
    }
  }
}

function lightenSquares(out, width, square, lighter) {
  const isOdd = Uint8Array.from({ length: width }, (_, x) => (x / square) & 1);
  for (let y = 0, to = 0; to < out.length; y++) {
    const isOddRow = (y / square) & 1;
    for (let x = 0; x < width; x++) out[to++] += lighter * (isOdd[x] ^ isOddRow);
  }
}

/** The array position under each screen pixel, with `margin` more on both sides. */
function sources(shown, stored, [start, span], margin) {
  return Int32Array.from({ length: shown + 2 * margin }, (_, position) =>
    clamp(Math.floor(start * stored + ((position - margin + 0.5) * stored * span) / shown), 0, stored - 1),
  );
}

/** An index counts the ticks below a pixel's score, so a threshold is only a change of colors. */
function veilColors(ticks, threshold, { veil, inverted }) {
  const distances = ticks?.map((tick) => Math.abs(tick - threshold)) ?? [0];
  const nearest = distances.indexOf(Math.min(...distances));
  const [color] = new Uint32Array(Uint8Array.from(veil).buffer);
  return new Uint32Array(256).map((_, index) => (index > nearest === inverted ? color : 0));
}

function fittedPhoto(photo, part, width, height) {
  const wanted = JSON.stringify([part, width, height]);
  photo.fitted ??= new Map(); // panels of a few sizes share a photo
  if (photo.fitted.has(wanted)) return photo.fitted.get(wanted);
  if (photo.fitted.size > 3) photo.fitted.clear();
  const [rows, columns] = photo.shape;
  const [[top, down], [left, across]] = part;
  const fitted = make("canvas", { width, height });
  const context = fitted.getContext("2d");
  context.imageSmoothingEnabled = width < 2 * columns * across; // enlarged pixels stay squares
  context.imageSmoothingQuality = "high";
  context.setTransform(width / across / columns, 0, 0, height / down / rows, (-left * width) / across, (-top * height) / down);
  context.drawImage((photo.whole ??= wholePhoto(photo)), 0, 0);
  photo.fitted.set(wanted, fitted);
  return fitted;
}

function wholePhoto({ data, shape: [rows, columns, channels = 1] }) {
  const image = new ImageData(columns, rows);
  const step = channels === 3 ? 1 : 0;
  for (let from = 0, to = 0; to < image.data.length; from += channels, to += 4) {
    image.data[to] = data[from];
    image.data[to + 1] = data[from + step];
    image.data[to + 2] = data[from + 2 * step];
    image.data[to + 3] = 255;
  }
  const whole = make("canvas", { width: columns, height: rows });
  whole.getContext("2d").putImageData(image, 0, 0);
  return whole;
}

/** The pixel under a `point` of a picture, and the values there. */
function readout(view, point) {
  const cellOf = ({ box }, part) =>
    [0, 1].map((axis) => {
      const fraction = ((point[axis] + 0.5) / view.size[axis] - box[axis][0]) / box[axis][1];
      return clamp(Math.floor(fraction * part.shape[axis]), 0, part.shape[axis] - 1);
    });
  const valuesIn = (layer, part) => {
    const [[row, column], [, columns, channels = 1]] = [cellOf(layer, part), part.shape];
    const start = (row * columns + column) * channels;
    return [...view.arrays.get(part.key).data.subarray(start, start + channels)];
  };
  // A reduced photo holds samples of the full one: name the pixel that the value came from.
  const [first] = view.layers;
  const stored = first.raster.values ?? first.raster.indices;
  const pixel = cellOf(first, stored).map((cell, axis) => {
    const [start, span] = first.box[axis].map((fraction) => fraction * view.size[axis]);
    return Math.floor(start + ((cell + 0.5) * span) / stored.shape[axis] + 1e-6);
  });
  const place = view.inVolume(pixel);
  const names = ["plane", "row", "column"].slice(-place.length);
  const parts = [place.map((value, axis) => `${names[axis]} ${value}`).join(", ")];
  for (const layer of view.layers) {
    const { values, indices, kind, name, low, high } = layer.raster;
    if (values) {
      const found = valuesIn(layer, values);
      const text = `${found.length === 3 ? "RGB" : "value"} ${found.map((value) => brief(value)).join(", ")}`;
      parts.push(found.some(Number.isNaN) ? "no data" : text);
    } else if (kind === "heat" && valuesIn(layer, indices)[0] > 0) {
      const value = low + ((valuesIn(layer, indices)[0] - 1) / 254) * (high - low);
      parts.push(`${name} ≈ ${brief(value, 2)}`);
    }
  }
  return parts.join(" · ");
}
