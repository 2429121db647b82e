// One panel: rasters on a canvas, under marks and axes in SVG, which follows the theme by itself.

const CHART_MARGIN = { left: 52, right: 10, bottom: 34 };
const marginOf = (panel) => (panel.chart ? CHART_MARGIN : { left: 0, right: 0, bottom: 0 });

class PanelView {
  constructor(app, onSave) {
    this.app = app;
    this.caption = make("span");
    this.save = button("↓", onSave, { title: "Save this panel as a picture", "aria-label": "Save panel" });
    this.title = make("div", { class: "segtools-title" }, this.caption, this.save);
    this.canvas = make("canvas");
    this.scratch = make("canvas");
    this.marks = make("svg", { class: "segtools-marks" });
    this.axes = make("svg", { class: "segtools-axes" });
    this.pen = make("svg", { class: "segtools-pen" });
    this.legend = make("div", { class: "segtools-legend" });
    this.area = make("div", { class: "segtools-area" }, this.canvas, this.marks, this.axes, this.pen);
    this.element = make("div", { class: "segtools-panel" }, this.title, this.area, this.legend);
  }

  /** `width` and `height` are those of a picture; a chart's margins lie within the height. */
  update(panel, width, height) {
    const { scene, arrays, zoom } = this.app;
    Object.assign(this, { panel, arrays });
    // A picture of the image, or of a slice, has a `size` in its pixels. It can be zoomed.
    const isOfImage = panel.zooms && (scene.shape.length === 2 || panel.plane);
    this.size = isOfImage ? scene.shape.filter((_, axis) => axis !== panel.plane?.[0]) : null;
    this.part = this.size ? zoom.partOf(this) : WHOLE;
    this.layers = panel.rasters.map((raster) => zoom.sharpest(raster, this.part));
    const margin = marginOf(panel);
    this.width = Math.max(1, Math.round(width - margin.left - margin.right));
    this.height = Math.max(1, Math.round(height - margin.bottom));
    this.element.style.width = `${Math.max(Math.round(width), NARROWEST)}px`;
    this.element.dataset.kind = panel.chart ? "chart" : "picture";
    Object.assign(this.area.style, {
      width: `${this.width}px`,
      height: `${this.height}px`,
      margin: `0 0 ${margin.bottom}px ${margin.left}px`,
    });
    this.caption.textContent = panel.title;
    this.save.hidden = !panel.title;
    this.area.dataset.size = JSON.stringify(this.size);
    this.area.dataset.part = JSON.stringify(this.part);
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", panel.title);
    this.marks.replaceChildren(...panel.marks.flatMap((mark) => this.drawMark(mark)));
    this.legend.replaceChildren(...this.legendEntries());
    this.paint(this.app.threshold);
  }

  /** The (row, column) under a pointer. */
  pointAt({ clientX, clientY }) {
    const box = this.area.getBoundingClientRect();
    const fractions = [(clientY - box.top) / box.height, (clientX - box.left) / box.width];
    return this.part.map(([start, span], axis) => (start + fractions[axis] * span) * (this.size?.[axis] ?? 1) - 0.5);
  }

  /** The x and y of a (row, column) within the area. */
  spotOf(point) {
    const [down, across] = this.part.map(([start, span], axis) => ((point[axis] + 0.5) / this.size[axis] - start) / span);
    return [across * this.width, down * this.height];
  }

  /** Screen pixels per image pixel. Where a slice's pixels are oblong, along their longer side. */
  get scale() {
    return Math.max(this.height / this.size[0], this.width / this.size[1]) / this.part[0][1];
  }

  inVolume(pixel) {
    const { plane } = this.panel;
    return plane ? pixel.toSpliced(plane[0], 0, plane[1]) : pixel;
  }

  get followsThreshold() {
    return typeof this.panel.threshold === "number" || this.panel.rasters.some((raster) => raster.ticks);
  }

  paint(threshold) {
    this.axes.replaceChildren(...(this.panel.chart ? this.drawAxes(threshold) : []));
    const density = Math.min(window.devicePixelRatio || 1, 2);
    const [width, height] = [this.width, this.height].map((side) => Math.ceil(side * density));
    const live = this.followsThreshold ? threshold : null;
    const content = JSON.stringify([this.layers, this.part, width, height, live]);
    if (content === this.painted) return;
    this.painted = content;
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    const context = this.canvas.getContext("2d", { willReadFrequently: true });
    context.clearRect(0, 0, width, height);
    for (const { raster, box } of this.layers) {
      const part = this.part.map(([start, span], axis) => [(start - box[axis][0]) / box[axis][1], span / box[axis][1]]);
      paintRaster(context, this.scratch, raster, part, this.arrays, threshold, density);
    }
  }

  screenX(x) {
    const [left, right] = this.panel.xlim;
    const [start, span] = this.part[1];
    return +((((x - left) / (right - left) - start) / span) * this.width).toFixed(1);
  }

  screenY(y) {
    const [bottom, top] = this.panel.ylim;
    const [start, span] = this.part[0];
    return +((((y - top) / (bottom - top) - start) / span) * this.height).toFixed(1);
  }

  drawMark(mark) {
    const { data } = this.arrays.get(mark.points.key);
    const color = colorOf(mark);
    if (mark.kind === "text") {
      const inView = mark.texts
        .map((text, i) => ({ text, x: this.screenX(data[2 * i]), y: this.screenY(data[2 * i + 1]) }))
        .filter(({ x, y }) => x >= 0 && x <= this.width && y >= 0 && y <= this.height);
      if (inView.length > mark.most) return [];
      // On a picture, a halo sets the text off from any background.
      const [fill, halo] = /^(black|ink|#([0-5].){3})$/.test(mark.color) ? ["black", "white"] : [color, "black"];
      const style = this.panel.chart ? `fill: ${color}` : `fill: ${fill}; stroke: ${halo}`;
      return inView.map(({ text, x, y }) => make("text", { x, y, style }, text));
    }
    let [d, penIsDown] = ["", false];
    for (let i = 0; i < Math.min(data.length, 2 * (mark.upto ?? Infinity)); i += 2) {
      const [x, y] = [this.screenX(data[i]), this.screenY(data[i + 1])];
      const finite = Number.isFinite(x + y);
      if (finite) d += mark.kind === "dots" ? `M${x} ${y}h0` : `${penIsDown ? "L" : "M"}${x} ${y}`;
      penIsDown = finite;
    }
    const width = mark.size ?? mark.width;
    const path = make("path", {
      d,
      stroke: color,
      "stroke-width": width,
      "stroke-dasharray": mark.dotted ? "0 5" : mark.dashed ? "5 5" : "none",
      fill: mark.filled ? color : "none",
      "fill-opacity": 0.35,
      opacity: mark.opacity,
    });
    if (!mark.ringed) return path;
    return [make("path", { d, stroke: "black", "stroke-width": width + 3 }), path];
  }

  drawAxes(threshold) {
    const { xlabel, ylabel } = this.panel;
    const { width, height } = this;
    const given = Object.entries(this.panel.xticks).map(([x, value]) => [+x, value]);
    const xticks = given.length ? given : roundTicks(this.panel.xlim, width / 36).map((x) => [x, x]);
    const yticks = roundTicks(this.panel.ylim, height / 22);
    const ticks = [
      ...xticks.map(([x]) => `M${this.screenX(x)} ${height}v4`),
      ...yticks.map((y) => `M0 ${this.screenY(y)}h-4`),
    ];
    const upright = `translate(${7 - CHART_MARGIN.left} ${height / 2}) rotate(-90)`;
    return [
      make("path", { class: "segtools-frame", d: `M0 0H${width}V${height}H0Z${ticks.join("")}` }),
      ...xticks.map(([x, value]) => make("text", { x: this.screenX(x), y: height + 12 }, brief(value, 6))),
      ...yticks.map((y) =>
        make("text", { class: "segtools-end", x: -6, y: this.screenY(y) }, tickLabel(y)),
      ),
      make("text", { x: width / 2, y: height + 27 }, xlabel),
      make("text", { transform: upright }, ylabel),
      this.panel.threshold !== null ? make("path", { class: "segtools-rule", d: `M${this.screenX(threshold)} 0V${height}` }) : "",
    ];
  }

  legendEntries() {
    const swatch = (kind, background, opacity = 1) =>
      make("span", {
        class: `segtools-swatch segtools-${kind}`,
        style: `background: ${background}; opacity: ${opacity}`,
      });
    const bars = this.panel.rasters
      .filter((raster) => raster.kind === "heat")
      .map(({ name, low, high, colors }) => {
        const { data } = this.arrays.get(colors.key);
        const stops = [1, 33, 65, 96, 128, 160, 191, 223, 255].map(
          (index) => `rgb(${data.subarray(4 * index, 4 * index + 3)})`,
        );
        const bar = swatch("bar", `linear-gradient(to right, ${stops})`);
        return make("span", {}, `${name} ${brief(low, 3)}`, bar, brief(high, 3));
      });
    const marks = this.panel.marks
      .filter((mark) => mark.label)
      .map((mark) => {
        const kind = mark.dotted ? "dotted" : mark.dashed ? "dashes" : mark.kind;
        return make("span", {}, swatch(kind, colorOf(mark), mark.opacity), mark.label);
      });
    return [...bars, ...marks];
  }
}

/** Multiples of 1, 2 or 5 times a power of ten, with no more gaps than there is `room` for. */
function roundTicks(limits, room) {
  const [low, high] = limits.toSorted((a, b) => a - b);
  const least = (high - low) / clamp(room, 2, 5);
  const step = [1, 2, 5, 10].map((m) => m * 10 ** Math.floor(Math.log10(least))).find((s) => s >= least * 0.999);
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  return Array.from({ length: last - first + 1 || 0 }, (_, index) => (first + index) * step + 0);
}

/** Thousands and millions are shortened, so that the numbers clear the axis's label. */
function tickLabel(value) {
  const [unit, letter] = Math.abs(value) >= 1e6 ? [1e6, "M"] : Math.abs(value) >= 5000 ? [1e3, "k"] : [1, ""];
  return brief(value / unit, 6) + letter;
}

const colorOf = (mark) => (mark.color === "ink" ? "currentColor" : mark.color);
