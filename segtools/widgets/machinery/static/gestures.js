// Turns mouse, pen and touch into one event per gesture. Points are (row, column) in the full image.

const GRAB_PIXELS = 9;
const CLICK_PIXELS = 3;
const TAP_PIXELS = 10;
const DOUBLE_CLICK_MS = 500;
const WIDTHS = { line: () => 2, eraser: (brush) => 1.5 * brush + 2, brush: (brush) => brush };
const MOST_POINTS = 5000; // keeps a message small

class Gestures {
  /** `app` gives the scene, the toolbar's choices, the panels, the zoom and the mailbox. */
  constructor(app, signal) {
    Object.assign(this, { app, current: null, cursor: null, takenBack: [], fingers: new Map(), isAimed: false });
    // A page that scrolls a picture under a resting pointer should go on scrolling.
    window.addEventListener("scroll", () => (this.isAimed = false), { capture: true, signal });
  }

  attach(view) {
    const { area } = view;
    const on = (name, handler) =>
      area.addEventListener(name, (event) => {
        if (!view.size) return;
        if (event.pointerType === "touch" && this.followFingers(view, event)) return;
        if (this.current?.tool !== "polygon" || view.panel.plane?.[0] === this.current.plane?.[0]) this.view = view;
        if (view === this.view && !this.app.isOffline) handler.call(this, event, view.pointAt(event));
        this.draw();
      });
    on("pointerdown", this.press);
    on("pointermove", this.move);
    on("pointerup", this.release);
    on("pointercancel", this.interrupt);
    on("pointerleave", this.leave);
    area.addEventListener("wheel", (event) => view.size && this.wheel(view, event), { passive: false });
    area.addEventListener("click", (event) => view.panel.chart && this.clickChart(view, event));
    area.addEventListener("contextmenu", (event) => {
      if (this.app.toolbar.tool.gesture !== "nodes") return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  /** Whether one finger draws or moves here. Elsewhere it scrolls the page. */
  holdsTouch(view) {
    const { gesture } = this.app.toolbar.tool;
    if (gesture === "move") return view.part[0][1] < 1;
    return gesture !== "pick" && (view === this.app.views[0] || Boolean(view.panel.plane));
  }

  wheel(view, event) {
    const isPinch = event.ctrlKey || event.metaKey; // that is how a touchpad's pinch arrives
    const pixels = event.deltaY * (event.deltaMode ? 33 : 1);
    if (!isPinch && (!this.isAimed || !pixels || (pixels > 0 && view.part[0][1] === 1))) return;
    event.preventDefault();
    event.stopPropagation();
    const factor = Math.exp(clamp(-pixels / (isPinch ? 100 : 300), -0.5, 0.5));
    this.app.zoom.place(view, view.pointAt(event), event, factor);
  }

  /** Two fingers zoom and move, and undo what the first began. Returns whether they are at it. */
  followFingers(view, event) {
    const { fingers } = this;
    const grip = () => {
      const [a, b] = fingers.values();
      const middle = { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 };
      return { middle, width: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1 };
    };
    if (event.type === "pointerdown" && event.isPrimary) {
      fingers.clear();
      this.isPinching = this.current?.pointer === "pen"; // a palm beside the pen is ignored
    }
    const before = fingers.size === 2 && grip();
    if (/down|move/.test(event.type)) fingers.set(event.pointerId, event);
    else fingers.delete(event.pointerId);
    if (fingers.size > 1 && this.current?.pointer !== "pen") {
      if (!this.isPinching) this.interrupt();
      this.isPinching = true;
      if (before && event.type === "pointermove") {
        const { middle, width } = grip();
        this.app.zoom.place(view, view.pointAt(before.middle), middle, width / before.width);
      }
    }
    return this.isPinching;
  }

  clickChart(view, event) {
    const [down, across] = view.pointAt(event).map((value) => value + 0.5);
    const [[left, right], [bottom, top]] = [view.panel.xlim, view.panel.ylim];
    const [x, y] = [left + across * (right - left), top + down * (bottom - top)];
    if (this.app.model.get("toolbar").chartsAnswer) this.post({ type: "chart", x, y, ...this.app.placeOf(view) });
  }

  pixelAt(point) {
    return point.map((value, axis) => clamp(Math.round(value), 0, this.view.size[axis] - 1));
  }

  /** Below 0.75 pixels a stroke could miss every center, so it runs through the centers. */
  get radius() {
    const { tool, brushSize } = this.app.toolbar;
    // On a small side view of a volume, the brush covers no more voxels than on the large picture.
    const scale = Math.max(this.view.scale, this.view.panel.plane ? this.app.views[0].scale : 0);
    const radius = (WIDTHS[tool.gesture]?.(brushSize) ?? 0) / 2 / scale;
    return radius >= 0.75 ? +radius.toFixed(2) : tool.gesture === "line" ? 0.75 : 0.5;
  }

  apart(a, b) {
    const [[x, y], [u, v]] = [this.view.spotOf(a), this.view.spotOf(b)];
    return Math.hypot(x - u, y - v);
  }

  /** The editable polygon, with any edit that Python has not yet confirmed. */
  get nodes() {
    const edit = this.app.mailbox.events.findLast((event) => event.type === "nodes");
    return this.current?.tool === "nodes" ? this.current.points : (edit?.points ?? this.app.scene.nodes);
  }

  press(event, point) {
    const { label, tool: chosen } = this.app.toolbar;
    const onlyTaps = event.pointerType === "touch" && !this.holdsTouch(this.view);
    const moves = event.button === 1 || event.shiftKey || (event.button === 2 && chosen.gesture !== "nodes");
    if (event.button === 2 && moves) return; // the browser's menu
    if (onlyTaps || moves || chosen.gesture === "move") {
      const picks = onlyTaps && /pick|rectangle|lasso/.test(chosen.gesture);
      this.drag = { origin: point, start: event, picks };
    } else if (chosen.gesture === "nodes") this.grabNode(event, point);
    else if (this.current?.tool === "polygon") this.corner = point;
    else if (!this.repeatsClosingClick(event, point)) {
      this.takenBack = [];
      const [tool, { plane }, pointer] = [chosen.gesture, this.view.panel, event.pointerType];
      this.current = { tool, label, plane, pointer, radius: this.radius, points: [point], origin: point };
      this.current.isFresh = true;
    }
    event.preventDefault();
    this.app.root.focus({ preventScroll: true });
    this.view.area.setPointerCapture(event.pointerId);
  }

  /** A click on the first corner closes the polygon, and so does a second click on the last. */
  addCorner(point, time) {
    const { points } = this.current;
    this.takenBack = [];
    const onFirst = this.apart(point, points[0]) < GRAB_PIXELS;
    if (onFirst || this.apart(point, points.at(-1)) < CLICK_PIXELS) this.closePolygon();
    else points.push(point);
    this.closingClick = this.current ? null : { point, time };
  }

  /** The second half of a double click must not start another polygon. */
  repeatsClosingClick(event, point) {
    const click = this.closingClick;
    const isPolygon = this.app.toolbar.tool.gesture === "polygon";
    return isPolygon && event.timeStamp - click?.time < DOUBLE_CLICK_MS && this.apart(point, click.point) < GRAB_PIXELS;
  }

  closePolygon() {
    if (this.current?.tool === "polygon" && this.current.points.length >= 3) this.send();
  }

  /** Undo within a polygon takes back one corner. */
  stepBack() {
    const gesture = this.current;
    if (gesture.tool === "polygon") {
      this.takenBack.push(gesture);
      this.current = gesture.points.length > 1 ? { ...gesture, points: gesture.points.slice(0, -1) } : null;
    } else this.cancel();
    this.app.showActivity();
  }

  stepForward() {
    this.current = this.takenBack.pop() ?? this.current;
    this.app.showActivity();
  }

  /** Drag a node, press an edge to add one, or double-click or right-click a node to delete it. */
  grabNode(event, point) {
    const points = [...this.nodes];
    const reach = event.pointerType === "touch" ? 2 * GRAB_PIXELS : GRAB_PIXELS;
    let index = nearest(points.map((node) => this.apart(node, point)), reach);
    if (index >= 0) {
      const again = this.lastGrab?.index === index && event.timeStamp - this.lastGrab.time < 400;
      this.lastGrab = { index, time: event.timeStamp };
      if (again || event.button === 2 || event.altKey) {
        this.lastGrab = null;
        if (points.length > 3) this.post({ type: "nodes", points: points.toSpliced(index, 1) });
        return;
      }
      this.current = { tool: "nodes", points, index, origin: point };
    } else if (event.button === 0) {
      const feet = points.map((node, i) => footOn(node, points[(i + 1) % points.length], point));
      index = nearest(feet.map((foot) => this.apart(foot, point)), reach);
      if (index < 0) return;
      points.splice(index + 1, 0, rounded(point));
      this.current = { tool: "nodes", points, index: index + 1, origin: point, moved: true };
    }
  }

  move(event, point) {
    this.isAimed ||= Boolean(event.movementX || event.movementY);
    if (this.drag) {
      const { origin, start } = this.drag;
      this.drag.picks &&= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < TAP_PIXELS;
      if (this.view.part[0][1] < 1) this.app.zoom.place(this.view, origin, event);
      return;
    }
    this.cursor = point;
    this.app.hover(this.view, point);
    const gesture = this.current;
    if (!gesture || gesture.tool === "polygon") return;
    gesture.moved ||= this.apart(point, gesture.origin) >= CLICK_PIXELS;
    if (gesture.tool === "rectangle") gesture.points[1] = point;
    else if (gesture.tool === "nodes") {
      if (!gesture.moved) return;
      gesture.points[gesture.index] = rounded(point.map((v, axis) => clamp(v, -0.5, this.view.size[axis] - 0.5)));
      this.lastGrab = null;
    } else if (this.apart(point, gesture.points.at(-1)) >= 1) gesture.points.push(point);
  }

  release(event, point) {
    const { current: gesture, drag, corner } = this;
    const pick = () => this.post({ type: "pick", point: this.view.inVolume(this.pixelAt(point)) });
    this.drag = this.corner = null;
    if (drag) return drag.picks && pick();
    if (!gesture) return;
    gesture.isFresh = false;
    if (gesture.tool === "polygon") return corner && this.addCorner(corner, event.timeStamp);
    this.move(event, point);
    const { tool, moved, points } = gesture;
    if (tool === "nodes") {
      if (moved) this.post({ type: "nodes", points });
    } else if (tool in WIDTHS) this.send();
    else if (tool === "pick" || !moved) pick();
    else if (tool === "rectangle" || points.length >= 3) this.send();
    this.current = null;
  }

  leave() {
    this.cursor = null;
    this.app.hover(null);
  }

  /** The press under way turned out to be a scroll or a pinch. A polygon keeps its other corners. */
  interrupt() {
    this.drag = this.corner = null;
    if (this.current?.tool !== "polygon" || this.current.isFresh) this.current = null;
    this.draw();
  }

  cancel() {
    this.current = this.drag = this.corner = null;
    this.takenBack = [];
  }

  send() {
    const { tool, label, radius, plane } = this.current;
    let { points } = this.current;
    if (tool === "rectangle") points = points.map((point) => this.pixelAt(point));
    else if (tool !== "polygon") {
      // Points on a straight stretch add nothing but length to the copied code.
      const all = tool in WIDTHS && radius === 0.5 ? points.map((point) => point.map(Math.round)) : points;
      let slack = 0.5;
      do points = simplified(all, (slack *= 1.2) / this.view.scale);
      while (points.length > MOST_POINTS);
      if (tool === "lasso" && points.length < 3) points = all.slice(0, MOST_POINTS);
    }
    [this.current, this.takenBack] = [null, []];
    this.post({ type: "draw", gesture: tool, label, radius, plane, points: points.map(rounded) });
  }

  post(event) {
    this.app.mailbox.post({ ...event, subject: this.app.scene.subject });
  }

  /** Show the gesture under way, and those that Python has not yet painted. */
  draw() {
    const { toolbar, mailbox, views } = this.app;
    const sent = mailbox.events.filter((event) => event.type === "draw");
    views.forEach((view, position) => {
      if (!view.size) return view.pen.replaceChildren();
      view.area.dataset.holdsTouch = this.holdsTouch(view);
      const circle = (point, r, kind) => {
        const [cx, cy] = view.spotOf(point);
        return make("circle", { cx, cy, r, class: kind });
      };
      const trace = ({ gesture, tool = gesture, label, radius, points }) => {
        const [first, last] = [points[0], points.at(-1)];
        if (tool === "rectangle") points = [first, [first[0], last[1]], last, [last[0], first[1]]];
        const color = toolbar.colorOf(label ?? 1);
        const d = `M${points.map((point) => view.spotOf(point)).join("L")}`;
        const [path, width, kind] = tool in WIDTHS ? [`${d}h0`, 2 * radius * view.scale, "stroke"] : [`${d}Z`, 2, "outline"];
        return make(
          "g",
          {},
          make("path", { d: path, "stroke-width": width + 2, class: "segtools-casing" }),
          make("path", { d: path, stroke: color, fill: color, "stroke-width": width, class: `segtools-${kind}` }),
        );
      };
      const parts = [];
      if (view === this.view) {
        const gesture = this.current;
        parts.push(...sent.filter(({ plane }) => String(plane) === String(view.panel.plane)).map(trace));
        if (gesture?.tool === "polygon") {
          parts.push(trace({ ...gesture, points: [...gesture.points, this.cursor ?? gesture.origin] }));
          parts.push(...gesture.points.map((point) => circle(point, 4, "segtools-node")));
        } else if (gesture && gesture.tool !== "pick" && gesture.tool !== "nodes") parts.push(trace(gesture));
        if (this.cursor && /brush|eraser/.test(toolbar.tool.gesture)) {
          parts.push(circle(this.cursor, this.radius * view.scale, "segtools-tip"));
        }
      }
      if (toolbar.tool.gesture === "nodes" && position === 0 && this.nodes.length) {
        parts.push(trace({ points: this.nodes }));
        parts.push(...this.nodes.map((point) => circle(point, 4.5, "segtools-node")));
      }
      view.pen.replaceChildren(...parts);
    });
  }
}

const rounded = (point) => point.map((value) => +value.toFixed(2));

/** The position of the smallest distance if it is within `reach`, or else -1. */
function nearest(distances, reach) {
  const smallest = Math.min(...distances);
  return smallest < reach ? distances.indexOf(smallest) : -1;
}

/** The point of segment ab that is nearest to p. */
function footOn(a, b, p) {
  const [rise, run] = [b[0] - a[0], b[1] - a[1]];
  const along = ((p[0] - a[0]) * rise + (p[1] - a[1]) * run) / (rise ** 2 + run ** 2 || 1);
  return [a[0] + clamp(along, 0, 1) * rise, a[1] + clamp(along, 0, 1) * run];
}

/** Douglas and Peucker's method: the few points whose path stays within `slack` of all of them. */
function simplified(points, slack) {
  if (points.length < 3) return points;
  let [farthest, at] = [0, 0];
  points.forEach((point, index) => {
    const foot = footOn(points[0], points.at(-1), point);
    const distance = Math.hypot(point[0] - foot[0], point[1] - foot[1]);
    if (distance > farthest) [farthest, at] = [distance, index];
  });
  if (farthest <= slack) return [points[0], points.at(-1)];
  return [...simplified(points.slice(0, at + 1), slack), ...simplified(points.slice(at), slack).slice(1)];
}
