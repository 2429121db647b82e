// Paints rasters at the size shown, so that the cost and the outlines do not depend on the image.

const OPAQUE = 0xff000000;

/** Draw one raster over whatever `context` holds. `scratch` is a spare canvas. */
function paintRaster(context, scratch, raster, arrays, threshold, density) {
  const { width, height } = context.canvas;
  if (raster.pixels) {
    const photo = arrays.get(raster.pixels.key);
    context.drawImage(fittedPhoto(photo, width, height), 0, 0);
    return;
  }
  const { data, shape } = arrays.get(raster.indices.key);
  const colors = raster.ticks
    ? veilColors(arrays.get(raster.ticks.key).data, threshold, raster)
    : new Uint32Array(arrays.get(raster.colors.key).data.buffer);
  const image = new ImageData(width, height);
  const out = new Uint32Array(image.data.buffer);
  const reach = raster.outlined ? Math.round(1.5 * density) : 0;
  const square = (raster.checks?.square ?? 1) * density;
  const lighter = (raster.checks?.contrast ?? 0) * 0x010101;
  const [rows, columns] = [sources(height, shape[0], reach), sources(width, shape[1], reach)];
  for (let y = 0; y < height; y++) {
    const [above, row, below] = [0, 1, 2].map((step) => rows[y + step * reach] * shape[1]);
    for (let x = 0; x < width; x++) {
      const column = columns[x + reach];
      const index = data[row + column];
      const onOutline =
        reach > 0 &&
        index > 0 &&
        (data[above + column] !== index ||
          data[below + column] !== index ||
          data[row + columns[x]] !== index ||
          data[row + columns[x + 2 * reach]] !== index);
      const shade = lighter * ((y / square ^ x / square) & 1);
      out[y * width + x] = onOutline ? colors[index] | OPAQUE : colors[index] + shade;
    }
  }
  if (scratch.width !== width || scratch.height !== height) Object.assign(scratch, { width, height });
  scratch.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(scratch, 0, 0);
}

/** The array position under each screen pixel, with `margin` more on both sides. */
function sources(shown, stored, margin) {
  return Int32Array.from({ length: shown + 2 * margin }, (_, position) =>
    clamp(Math.floor(((position - margin + 0.5) * stored) / shown), 0, stored - 1),
  );
}

/** An index counts the ticks below a pixel's score, so a threshold is only a change of colors. */
function veilColors(ticks, threshold, { veil, inverted }) {
  const distances = ticks.map((tick) => Math.abs(tick - threshold));
  const nearest = distances.indexOf(Math.min(...distances));
  const [color] = new Uint32Array(Uint8Array.from(veil).buffer);
  return new Uint32Array(256).map((_, index) => (index > nearest === inverted ? color : 0));
}

function fittedPhoto(photo, width, height) {
  if (photo.fitted?.width === width && photo.fitted?.height === height) return photo.fitted;
  const [rows, columns, channels = 1] = photo.shape;
  const image = new ImageData(columns, rows);
  const step = channels === 3 ? 1 : 0;
  for (let from = 0, to = 0; to < image.data.length; from += channels, to += 4) {
    image.data[to] = photo.data[from];
    image.data[to + 1] = photo.data[from + step];
    image.data[to + 2] = photo.data[from + 2 * step];
    image.data[to + 3] = 255;
  }
  const whole = make("canvas", { width: columns, height: rows });
  whole.getContext("2d").putImageData(image, 0, 0);
  photo.fitted = make("canvas", { width, height });
  const context = photo.fitted.getContext("2d");
  context.imageSmoothingEnabled = width < 2 * columns; // enlarged pixels stay squares
  context.imageSmoothingQuality = "high";
  context.drawImage(whole, 0, 0, width, height);
  return photo.fitted;
}

/** "(row, column)" and the values there, for a point given as fractions of the panel. */
function readout(panel, arrays, shape, down, across) {
  const cell = (fraction, count) => clamp(Math.floor(fraction * count), 0, count - 1);
  const valuesIn = (part) => {
    const { data, shape: [rows, columns, channels = 1] } = arrays.get(part.key);
    const start = (cell(down, rows) * columns + cell(across, columns)) * channels;
    return [...data.subarray(start, start + channels)];
  };
  // A reduced photo holds samples of the full one: name the pixel that the value came from.
  const first = panel.rasters[0];
  const stored = (first.values ?? first.indices).shape;
  const [row, column] = [down, across].map((fraction, axis) =>
    Math.floor(((cell(fraction, stored[axis]) + 0.5) * shape[axis]) / stored[axis]),
  );
  const parts = [`row ${row}, column ${column}`];
  for (const { values, indices, scale } of panel.rasters) {
    if (values) {
      const found = valuesIn(values).map((value) => brief(value));
      parts.push(`${found.length === 3 ? "RGB" : "value"} ${found.join(", ")}`);
    } else if (scale && valuesIn(indices)[0] > 0) {
      const value = scale.low + ((valuesIn(indices)[0] - 1) / 254) * (scale.high - scale.low);
      parts.push(`${scale.name} ≈ ${brief(value, 2)}`);
    }
  }
  return parts.join(" · ");
}
