// The widget: puts the toolbar, the panels and the messages together, and keeps them current.

const OFFLINE = "The kernel has stopped or restarted. Run the cells again to go on.";

class App {
  constructor(model, el, signal) {
    Object.assign(this, { model, views: [], arrays: new Map(), loading: Promise.resolve() });
    this.mailbox = new Mailbox(model, () => this.showActivity());
    this.toolbar = new Toolbar(this, model.get("toolbar"));
    this.player = new Player(() => this.draw());
    this.gestures = new Gestures(this);
    const line = (name, attributes) => make("div", { class: `segtools-${name}`, ...attributes });
    this.panels = line("panels");
    this.message = line("message", { role: "status" });
    this.pointer = line("pointer");
    this.error = line("error", { role: "alert" });
    this.call = line("call");
    this.working = line("working");
    this.working.append("Working…", make("span", {}, " The first run compiles, and takes longer."));
    this.root = make(
      "div",
      {
        class: "segtools-canvas",
        tabindex: 0,
        "data-lm-suppress-shortcuts": "true", // or JupyterLab takes the keys
        onkeydown: (event) => this.press(event),
      },
      this.toolbar.element,
      make("div", { class: "segtools-stage" }, this.panels, this.working),
      this.player.element,
      this.error,
      make("div", { class: "segtools-status" }, this.message, this.pointer),
      this.call,
    );
    el.append(this.root);

    model.on("change:scene", () => this.load());
    model.on("msg:custom", (message, buffers) => this.receive(message, buffers));
    model.on("comm_live_update", () => this.disconnect());
    model.on("comm:close", () => this.disconnect());
    const { slider } = model.get("scene");
    if (slider) followSlider(model, slider, (value) => this.moveThreshold(value), signal);
    const observer = new ResizeObserver(() => {
      if (this.root.clientWidth !== this.drawnWidth) requestAnimationFrame(() => this.draw());
    });
    observer.observe(this.root);
    window.addEventListener("resize", () => this.enlarged && this.draw(), { signal });
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.player.pause();
    });
    this.load();
  }

  load() {
    const scene = this.model.get("scene");
    const unpacking = unpackArrays(this.model, scene, this.arrays);
    this.loading = this.loading
      .then(async () => {
        const arrays = await unpacking;
        if (scene.subject !== this.scene?.subject) this.gestures.cancel();
        Object.assign(this, { scene, arrays });
        this.root.dataset.shape = JSON.stringify(scene.shape);
        this.player.load(scene.frames.length);
        this.toolbar.undo.disabled = !scene.canUndo;
        this.call.textContent = scene.call;
        this.showError(scene.error);
        this.hover(null);
        this.draw();
      })
      .catch((error) => this.showError(`The picture could not be drawn: ${error}`));
  }

  async receive(message, buffers) {
    if (message.type === "changed") return this.mailbox.post({ type: "refresh" });
    await this.loading; // keep the pen's trace until its pixels are on show
    if (this.mailbox.settle(message) && message.filename) saveFile(message.filename, buffers[0]);
  }

  /** The slider is ahead of Python while it moves, so its own value wins. */
  get threshold() {
    return this.sliderValue ?? this.scene.threshold;
  }

  moveThreshold(value) {
    this.sliderValue = value;
    for (const view of this.views) if (view.followsThreshold) view.paint(value);
  }

  draw() {
    if (!this.scene) return;
    const frame = this.scene.frames[this.player.frame];
    this.drawnWidth = this.root.clientWidth;
    const chrome = this.toolbar.element.offsetHeight + 2 * TITLE_HEIGHT; // a title and a message
    const enlargedHeight = this.enlarged ? visibleHeight() - chrome : 0;
    const { sizes, columns, span = [1, 1] } = arrange(frame.panels, this.drawnWidth || 900, enlargedHeight);
    for (const view of this.views.splice(frame.panels.length)) view.element.remove();
    while (this.views.length < frame.panels.length) {
      const view = new PanelView();
      this.gestures.attach(view);
      this.views.push(view);
      this.panels.append(view.element);
    }
    this.panels.style.gridTemplateColumns = `repeat(${columns}, max-content)`;
    this.views[0].element.style.gridArea = `span ${span[0]} / span ${span[1]}`;
    this.views.forEach((view, index) =>
      view.update(frame.panels[index], this.arrays, this.threshold, ...sizes[index]),
    );
    this.levelTitles();
    this.message.textContent = frame.message;
    this.gestures.draw();
  }

  /** When one title wraps, the pictures beside it stay level with its own. */
  levelTitles() {
    const titles = this.views.map((view) => view.title);
    for (const title of titles) title.style.minHeight = "";
    const boxes = titles.map((title) => title.getBoundingClientRect());
    titles.forEach((title, index) => {
      const row = boxes.filter((box) => box.top === boxes[index].top);
      title.style.minHeight = `${Math.max(...row.map((box) => box.height))}px`;
    });
  }

  enlarge(enlarged) {
    this.enlarged = enlarged;
    this.draw();
    this.root.scrollIntoView({ block: enlarged ? "start" : "nearest" });
  }

  hover(view, [row, column] = []) {
    const { shape } = this.scene;
    this.pointer.textContent = view
      ? readout(view.panel, this.arrays, shape, (row + 0.5) / shape[0], (column + 0.5) / shape[1])
      : this.toolbar.hint;
  }

  showError(sentence) {
    this.error.textContent = this.offline ? OFFLINE : sentence;
    this.showActivity();
  }

  showActivity() {
    this.root.setAttribute("aria-busy", this.mailbox.busy && !this.offline);
    this.gestures.draw();
  }

  disconnect() {
    this.offline = true;
    this.showError();
  }

  toolChanged() {
    this.gestures.cancel();
    this.gestures.draw();
    this.hover(null);
  }

  undo() {
    if (this.gestures.current) this.toolChanged();
    else this.mailbox.post({ type: "undo" });
  }

  clear() {
    this.gestures.cancel();
    this.mailbox.post({ type: "clear" });
  }

  press(event) {
    if (event.key.startsWith("Arrow")) event.stopPropagation(); // they are for the sliders here
    if (event.key === "Escape") this.toolChanged();
    else if (event.key === "Enter" && event.target === this.root) this.gestures.closePolygon();
    else if (event.key === "z" && (event.ctrlKey || event.metaKey)) this.undo();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}

export default {
  render({ model, el }) {
    const lifetime = new AbortController();
    new App(model, el, lifetime.signal);
    return () => lifetime.abort();
  },
};
