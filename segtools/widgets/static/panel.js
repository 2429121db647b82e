// One panel: rasters on a canvas, under marks and axes in SVG, which follows the theme by itself.

const CHART_MARGIN = { left: 52, right: 10, bottom: 34 };
const marginOf = (panel) => (panel.chart ? CHART_MARGIN : { left: 0, right: 0, bottom: 0 });

class PanelView {
  constructor() {
    this.title = make("div", { class: "segtools-title" });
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
  update(panel, arrays, threshold, width, height) {
    Object.assign(this, { panel, arrays });
    const margin = marginOf(panel);
    this.width = Math.max(1, Math.round(width - margin.left - margin.right));
    this.height = Math.max(1, Math.round(height - margin.bottom));
    this.element.style.width = `${Math.max(Math.round(width), 60)}px`;
    this.element.dataset.kind = panel.chart ? "chart" : "picture";
    Object.assign(this.area.style, {
      width: `${this.width}px`,
      height: `${this.height}px`,
      margin: `0 0 ${margin.bottom}px ${margin.left}px`,
    });
    this.title.textContent = panel.title;
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", panel.title);
    this.marks.replaceChildren(...panel.marks.flatMap((mark) => this.drawMark(mark)));
    this.legend.replaceChildren(...this.legendEntries());
    this.paint(threshold);
  }

  get followsThreshold() {
    return this.panel.chart?.ruled || this.panel.rasters.some((raster) => raster.ticks);
  }

  paint(threshold) {
    this.axes.replaceChildren(...(this.panel.chart ? this.drawAxes(threshold) : []));
    const density = Math.min(window.devicePixelRatio || 1, 2);
    const [width, height] = [this.width, this.height].map((side) => Math.ceil(side * density));
    const live = this.followsThreshold ? threshold : null;
    const content = JSON.stringify([this.panel.rasters, width, height, live]);
    if (content === this.painted) return;
    this.painted = content;
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    const context = this.canvas.getContext("2d", { willReadFrequently: true });
    context.clearRect(0, 0, width, height);
    for (const raster of this.panel.rasters) {
      paintRaster(context, this.scratch, raster, this.arrays, threshold, density);
    }
  }

  screenX(x) {
    const [left, right] = this.panel.xlim;
    return +(((x - left) / (right - left)) * this.width).toFixed(1);
  }

  screenY(y) {
    const [bottom, top] = this.panel.ylim;
    return +(((y - top) / (bottom - top)) * this.height).toFixed(1);
  }

  drawMark(mark) {
    const { data } = this.arrays.get(mark.points.key);
    const color = colorOf(mark);
    if (mark.kind === "text") {
      const [x, y] = [this.screenX(data[0]), this.screenY(data[1])];
      return make("text", { x, y, style: `fill: ${color}` }, mark.text);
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
    const { xlabel, ylabel, xticks, yticks, ruled } = this.panel.chart;
    const { width, height } = this;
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
      ruled ? make("path", { class: "segtools-rule", d: `M${this.screenX(threshold)} 0V${height}` }) : "",
    ];
  }

  legendEntries() {
    const swatch = (kind, background, opacity = 1) =>
      make("span", {
        class: `segtools-swatch segtools-${kind}`,
        style: `background: ${background}; opacity: ${opacity}`,
      });
    const bars = this.panel.rasters
      .filter((raster) => raster.scale)
      .map(({ scale, colors }) => {
        const { data } = this.arrays.get(colors.key);
        const stops = [1, 33, 65, 96, 128, 160, 191, 223, 255].map(
          (index) => `rgb(${data.subarray(4 * index, 4 * index + 3)})`,
        );
        const bar = swatch("bar", `linear-gradient(to right, ${stops})`);
        return make("span", {}, `${scale.name} ${brief(scale.low, 3)}`, bar, brief(scale.high, 3));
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

/** Thousands are shortened, so that the numbers clear the axis's label. */
const tickLabel = (value) =>
  Math.abs(value) < 5000 ? brief(value, 6) : `${brief(value / 1000, 6)}k`;

const colorOf = (mark) => (mark.color === "ink" ? "currentColor" : mark.color);
