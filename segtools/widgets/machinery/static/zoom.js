// Which part of the image the pictures show. A part is a [start, span] for rows and one for
// columns, as fractions. All pictures share one part; a volume has one for each axis.

const WHOLE = [[0, 1], [0, 1]];
const FEWEST_PIXELS = 12;
const PAUSE_MS = 120; // of stillness, before Python is asked for a sharper picture

class Zoom {
  constructor(app) {
    Object.assign(this, { app, parts: new Map(), timer: null });
  }

  partOf(view) {
    return this.parts.get(view.panel.plane?.[0]) ?? WHOLE;
  }

  get isZoomed() {
    return [...this.parts.values()].some((part) => part[0][1] < 1);
  }

  /** Magnify by `factor`, and bring the image's `point` under the pointer `event`. */
  place(view, point, event, factor = 1) {
    const box = view.area.getBoundingClientRect();
    const at = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width];
    const least = Math.min(1, FEWEST_PIXELS / Math.max(...view.size));
    const span = clamp(this.partOf(view)[0][1] / factor, least, 1);
    const starts = point.map((place, axis) => (place + 0.5) / view.size[axis] - at[axis] * span);
    const part = span > 0.999 ? WHOLE : starts.map((start) => [clamp(start, 0, 1 - span), span]);
    this.parts.set(view.panel.plane?.[0], part);
    this.app.draw();
    this.sharpenSoon();
  }

  by(factor) {
    const byAxis = new Map(this.app.views.filter((view) => view.size).map((view) => [view.panel.plane?.[0], view]));
    for (const view of byAxis.values()) {
      const { left, top, width, height } = view.area.getBoundingClientRect();
      const middle = { clientX: left + width / 2, clientY: top + height / 2 };
      this.place(view, view.pointAt(middle), middle, factor);
    }
  }

  reset() {
    this.parts.clear();
    this.app.draw();
    this.sharpenSoon();
  }

  /** A raster, or its full-size detail if that covers the part, with the `box` that it spans. */
  sharpest(raster, part) {
    const box = raster.detail && this.detailBox;
    return box && covers(box, part) ? { raster: raster.detail, box } : { raster, box: WHOLE };
  }

  get detailBox() {
    const { window, shape } = this.app.scene;
    return window && [0, 1].map((axis) => [window.box[axis] / shape[axis], (window.box[axis + 2] - window.box[axis]) / shape[axis]]);
  }

  sharpenSoon() {
    const { scene } = this.app;
    if (!scene.isReduced || !(this.isZoomed || scene.window)) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = null;
      this.sharpen();
      this.app.showActivity();
    }, PAUSE_MS);
    this.app.showActivity();
  }

  /** A large photo is held at a working size. Ask for the part in view at the screen's own size. */
  sharpen() {
    const { scene, mailbox, views, gestures } = this.app;
    if (mailbox.busy || gestures.current) return; // the next answer comes back here
    const [view] = views;
    const look = (box, step) => mailbox.post({ type: "look", box, step, subject: scene.subject });
    const shown = view.part[1][1] * scene.shape[1];
    const step = Math.max(1, Math.round(shown / view.width));
    const workingStep = scene.shape[1] / (view.panel.rasters[0].pixels ?? view.panel.rasters[0].indices).shape[1];
    if (!this.isZoomed || step >= workingStep) return scene.window && look(null, 1);
    if (scene.window?.step === step && covers(this.detailBox, view.part)) {
      return scene.isSharp || look(scene.window.box, step);
    }
    const [[top, bottom], [left, right]] = view.part.map(([start, span], axis) => {
      const side = scene.shape[axis];
      const first = Math.max(0, Math.floor((start - span / 16) * side));
      const count = Math.ceil((Math.min(1, start + span * (17 / 16)) * side - first) / step);
      const last = Math.min(side, first + count * step);
      return [Math.max(0, last - count * step), last];
    });
    look([top, left, bottom, right], step);
  }
}

const covers = (box, part) =>
  part.every(([start, span], axis) => start >= box[axis][0] - 1e-9 && start + span <= sum(box[axis]) + 1e-9);
