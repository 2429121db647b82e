// Turns mouse, pen and touch into one event per gesture. Points are (row, column) in the full image.

const GRAB_PIXELS = 9;
const CLICK_PIXELS = 3;

class Gestures {
  /** `app` gives the scene, the toolbar's choices, the picture panels and the mailbox. */
  constructor(app) {
    Object.assign(this, { app, current: null, cursor: null });
  }

  attach(view) {
    const { area } = view;
    const onPicture = (handler) => (event) => {
      if (view.panel.chart || !event.isPrimary || this.app.offline) return;
      this.view = view;
      handler.call(this, event, this.pointAt(event));
      this.draw();
    };
    area.addEventListener("pointerdown", onPicture(this.press));
    area.addEventListener("pointermove", onPicture(this.move));
    area.addEventListener("pointerup", onPicture(this.release));
    area.addEventListener("pointercancel", onPicture(this.cancel));
    area.addEventListener("pointerleave", onPicture(this.leave));
    area.addEventListener("contextmenu", (event) => {
      if (this.app.toolbar.tool !== "nodes") return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  pointAt(event) {
    const box = this.view.area.getBoundingClientRect();
    const [rows, columns] = this.app.scene.shape;
    return [
      ((event.clientY - box.top) / box.height) * rows - 0.5,
      ((event.clientX - box.left) / box.width) * columns - 0.5,
    ];
  }

  pixelAt(point) {
    return point.map((value, axis) => clamp(Math.round(value), 0, this.app.scene.shape[axis] - 1));
  }

  /** Screen pixels per image pixel. */
  get zoom() {
    return this.view.width / this.app.scene.shape[1];
  }

  get radius() {
    return Math.max(this.app.toolbar.brushSize / 2 / this.zoom, 0.75);
  }

  apart(a, b) {
    return Math.hypot(a[0] - b[0], a[1] - b[1]) * this.zoom;
  }

  /** The editable polygon, with any edit that Python has not yet confirmed. */
  get nodes() {
    const edit = this.app.mailbox.events.findLast((event) => event.type === "nodes");
    return this.current?.tool === "nodes" ? this.current.points : (edit?.points ?? this.app.scene.nodes);
  }

  press(event, point) {
    const { tool, label } = this.app.toolbar;
    if (!tool || (event.button !== 0 && tool !== "nodes")) return;
    event.preventDefault();
    this.app.root.focus({ preventScroll: true });
    this.view.area.setPointerCapture(event.pointerId);
    if (tool === "nodes") return this.grabNode(event, point);
    if (tool === "polygon" && this.current) return this.addCorner(point);
    this.current = { tool, label, radius: this.radius, points: [point], origin: point };
  }

  /** A click on the first corner closes the polygon, and so does a second click on the last. */
  addCorner(point) {
    const { points } = this.current;
    const onFirst = this.apart(point, points[0]) < GRAB_PIXELS;
    if (onFirst || this.apart(point, points.at(-1)) < CLICK_PIXELS) this.closePolygon();
    else points.push(point);
  }

  closePolygon() {
    if (this.current?.tool === "polygon" && this.current.points.length >= 3) this.send();
  }

  /** Drag a node, press an edge to add one, or double-click or right-click a node to delete it. */
  grabNode(event, point) {
    const points = [...this.nodes];
    let index = nearest(points.map((node) => this.apart(node, point)));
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
      index = nearest(feet.map((foot) => this.apart(foot, point)));
      if (index < 0) return;
      points.splice(index + 1, 0, point);
      this.current = { tool: "nodes", points, index: index + 1, origin: point, moved: true };
    }
  }

  move(event, point) {
    this.cursor = point;
    this.app.hover(this.view, point);
    const gesture = this.current;
    if (!gesture || gesture.tool === "polygon") return;
    gesture.moved ||= this.apart(point, gesture.origin) >= CLICK_PIXELS;
    if (gesture.tool === "rectangle") gesture.points[1] = point;
    else if (gesture.tool === "nodes") {
      if (!gesture.moved) return;
      const { shape } = this.app.scene;
      gesture.points[gesture.index] = point.map((v, axis) => clamp(v, -0.5, shape[axis] - 0.5));
      this.lastGrab = null;
    } else if (this.apart(point, gesture.points.at(-1)) >= 1) gesture.points.push(point);
  }

  release(event, point) {
    const gesture = this.current;
    if (!gesture || gesture.tool === "polygon") return;
    this.move(event, point);
    const { tool, moved, points } = gesture;
    if (tool === "nodes") {
      if (moved) this.post({ type: "nodes", points });
    } else if (tool === "brush" || tool === "eraser") this.send();
    else if (tool === "pick" || !moved) this.post({ type: "pick", point: this.pixelAt(point) });
    else if (tool === "rectangle" || points.length >= 3) this.send();
    this.current = null;
  }

  leave() {
    this.cursor = null;
    this.app.hover(null);
  }

  cancel() {
    this.current = null;
  }

  send() {
    const { tool, label, radius } = this.current;
    let { points } = this.current;
    if (tool === "rectangle") points = points.map((point) => this.pixelAt(point));
    this.current = null;
    this.post({ type: "draw", tool, label, radius, points });
  }

  post(event) {
    this.app.mailbox.post({ ...event, subject: this.app.scene.subject });
  }

  /** Show the gesture under way, and those that Python has not yet painted. */
  draw() {
    const { scene, toolbar, mailbox, views } = this.app;
    const sent = mailbox.events.filter((event) => event.type === "draw");
    views.forEach((view, position) => {
      if (view.panel.chart) return view.pen.replaceChildren();
      const spot = ([row, column]) => [
        ((column + 0.5) / scene.shape[1]) * view.width,
        ((row + 0.5) / scene.shape[0]) * view.height,
      ];
      const circle = (point, r, kind) => {
        const [cx, cy] = spot(point);
        return make("circle", { cx, cy, r, class: kind });
      };
      const trace = ({ tool, label, radius, points }) => {
        const [first, last] = [points[0], points.at(-1)];
        if (tool === "rectangle") points = [first, [first[0], last[1]], last, [last[0], first[1]]];
        const color = tool === "eraser" ? "gray" : toolbar.colorOf(label ?? 1);
        const d = `M${points.map(spot).join("L")}`;
        if (tool !== "brush" && tool !== "eraser") {
          return make("path", { d: `${d}Z`, stroke: color, fill: color, class: "segtools-outline" });
        }
        const width = (2 * radius * view.width) / scene.shape[1];
        return make("path", { d: `${d}h0`, stroke: color, "stroke-width": width, class: "segtools-stroke" });
      };
      const parts = [];
      if (view === this.view) {
        const gesture = this.current;
        parts.push(...sent.map(trace));
        if (gesture?.tool === "polygon") {
          parts.push(trace({ ...gesture, points: [...gesture.points, this.cursor ?? gesture.origin] }));
          parts.push(...gesture.points.map((point) => circle(point, 4, "segtools-node")));
        } else if (gesture && gesture.tool !== "pick" && gesture.tool !== "nodes") parts.push(trace(gesture));
        if (this.cursor && /brush|eraser/.test(toolbar.tool)) {
          parts.push(circle(this.cursor, this.radius * this.zoom, "segtools-tip"));
        }
      }
      if (toolbar.tool === "nodes" && position === 0 && this.nodes.length) {
        parts.push(trace({ points: this.nodes }));
        parts.push(...this.nodes.map((point) => circle(point, 4.5, "segtools-node")));
      }
      view.pen.replaceChildren(...parts);
    });
  }
}

/** The position of the smallest distance if it is within reach, or else -1. */
function nearest(distances) {
  const smallest = Math.min(...distances);
  return smallest < GRAB_PIXELS ? distances.indexOf(smallest) : -1;
}

/** The point of segment ab that is nearest to p. */
function footOn(a, b, p) {
  const [rise, run] = [b[0] - a[0], b[1] - a[1]];
  const along = ((p[0] - a[0]) * rise + (p[1] - a[1]) * run) / (rise ** 2 + run ** 2 || 1);
  return [a[0] + clamp(along, 0, 1) * rise, a[1] + clamp(along, 0, 1) * run];
}
