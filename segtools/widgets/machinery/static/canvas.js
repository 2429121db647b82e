// The widget: puts the controls, the panels and the messages together, and keeps them current.

const OFFLINE = "The kernel has stopped or restarted. Run the cells again to go on: your work comes back.";
const UNHEARD =
  "Python is not answering, so this picture is out of date. If a cell is running, wait for it. " +
  "If not, the kernel has stopped: run the cells again.";
const AROUND_PANELS = 190; // the height of the controls, the buttons and the messages

class App {
  constructor(model, el, signal) {
    Object.assign(this, { model, views: [], arrays: new Map(), loading: Promise.resolve(), isOffline: false });
    const options = model.get("toolbar");
    this.mailbox = new Mailbox(model, () => this.showActivity());
    this.controls = new Controls(this);
    this.toolbar = new Toolbar(this, options);
    this.files = new FileBar(this, options);
    this.player = new Player(() => this.draw());
    this.zoom = new Zoom(this);
    this.gestures = new Gestures(this, signal);
    const line = (name, attributes) => make("div", { class: `segtools-${name}`, ...attributes });
    for (const name of ["panels", "others", "pointer", "call", "note", "working"]) this[name] = line(name);
    this.message = line("message", { role: "status" });
    this.error = line("error", { role: "alert" });
    this.code = make("textarea", { class: "segtools-code", readonly: "", rows: 6, hidden: "", "aria-label": "Code" });
    this.task = document.createTextNode("");
    this.working.append(this.task, make("span", {}, " The first run compiles, and takes longer."));
    this.panels.append(this.others);
    this.root = make(
      "div",
      { class: "segtools-canvas", tabindex: 0, onkeydown: (event) => this.press(event) },
      this.controls.element,
      this.toolbar.element,
      make("div", { class: "segtools-stage" }, this.panels, this.working),
      this.player.element,
      this.error,
      make("div", { class: "segtools-status" }, this.message, this.pointer),
      this.call,
      this.files.element,
      this.note,
      this.code,
    );
    el.append(make("div", { class: `segtools-explorer ${options.kind}` }, this.root));
    shareKeys(this.root, this.mailbox, signal);

    model.on("change:manifest", () => this.load());
    model.on("msg:custom", (message, buffers) => this.receive(message, buffers));
    model.on("comm_live_update", () => this.disconnect());
    model.on("comm:close", () => this.disconnect());
    const observer = new ResizeObserver(() => {
      if (this.root.clientWidth !== this.drawnWidth) requestAnimationFrame(() => this.draw());
    });
    observer.observe(this.root);
    window.addEventListener("resize", () => this.draw(), { signal });
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.player.pause();
      this.mailbox.stop();
    });
    this.load();
  }

  /** Show the scene that the model holds. If a piece of it was lost, ask for it again. */
  load() {
    const description = this.model.get("manifest").description?.stamp;
    if (!description || description === this.description) return;
    const stores = readStores(this.model);
    if (!stores) return this.askAgain();
    this.description = description;
    this.loading = this.loading
      .then(async () => {
        if (description !== this.description) return; // a newer one is waiting
        const { scene, arrays } = await unpackScene(stores, this.arrays);
        const before = this.scene;
        Object.assign(this, { scene, arrays });
        if (scene.subject !== before?.subject) {
          this.gestures.cancel();
          this.zoom.parts.clear();
          if (this.toolbar.chosenLabel !== 1) this.toolbar.labelButtons.firstChild.click();
        }
        if (scene.revision !== before?.revision) {
          this.player.load(scene.frames.length);
          this.code.hidden = true;
        }
        this.draw(); // first, since it measures the page, which costs a layout after each change
        this.root.dataset.shape = JSON.stringify(scene.shape);
        this.files.update(scene.files);
        this.call.textContent = scene.call;
        this.note.textContent = scene.note;
        this.hover(null);
        this.zoom.sharpenSoon();
        this.showActivity();
      })
      .catch((error) => this.complain(`The picture could not be drawn: ${error}`));
  }

  askAgain() {
    if (!this.mailbox.events.some((event) => event.type === "resend")) this.mailbox.post({ type: "resend" });
  }

  async receive(message, buffers) {
    const request = this.mailbox.receive(message, buffers);
    if (!request) return;
    this.load();
    const isBehind = message.description !== this.description;
    await this.loading; // keep the pen's trace until its pixels are on show
    this.mailbox.next();
    if (isBehind) this.askAgain();
    this.zoom.sharpenSoon();
    if (!message.filename) return;
    if (request.pieces.length !== message.pieces) this.complain("Part of the file was lost. Press the button again.");
    else if (request.letters.at(-1).event.type === "code") this.showCode(new TextDecoder().decode(join(request.pieces)));
    else saveFile(message.filename, request.pieces);
  }

  /** A frame within another site may have no right to the clipboard, so the code is shown too. */
  async showCode(text) {
    Object.assign(this.code, { hidden: false, value: text });
    this.code.select();
    this.note.textContent = "Copy this code, and paste it into a cell.";
    await navigator.clipboard?.writeText(text).then(
      () => (this.note.textContent = "Copied. Paste it into a cell."),
      () => {},
    );
  }

  get threshold() {
    return this.controls.valueOf("threshold");
  }

  set(name, value) {
    this.mailbox.post({ type: "set", name, value });
  }

  draw() {
    if (!this.scene) return;
    const frame = this.scene.frames[this.player.frame];
    const { sizes, columns, lead } = this.arrangement(frame.panels);
    for (const view of this.views.splice(frame.panels.length)) view.element.remove();
    while (this.views.length < frame.panels.length) {
      const view = new PanelView(this, () => this.mailbox.post({ type: "picture", ...this.placeOf(view) }));
      this.gestures.attach(view);
      this.views.push(view);
      this.others.append(view.element);
    }
    const home = lead ? this.panels : this.others;
    if (this.views[0].element.parentNode !== home) home.prepend(this.views[0].element);
    this.panels.style.flexDirection = lead === "above" ? "column" : "row";
    this.others.style.gridTemplateColumns = `repeat(${columns}, max-content)`;
    this.views.forEach((view, index) => view.update(frame.panels[index], ...sizes[index]));
    this.levelTitles();
    this.message.textContent = frame.message;
    this.toolbar.fit.disabled = !this.zoom.isZoomed;
    this.gestures.draw();
  }

  /** The layout is kept while the panels keep their shapes, so that nothing moves under the pen. */
  arrangement(panels) {
    this.drawnWidth = this.root.clientWidth;
    this.root.dataset.room = `${this.drawnWidth} ${innerHeight}`;
    const above = this.controls.element.offsetHeight + this.toolbar.element.offsetHeight;
    const room = this.enlarged
      ? [Math.max(visibleHeight() - above - 30, 440), 0.8]
      : [clamp(visibleHeight() - AROUND_PANELS, 380, 700), 0.5];
    const key = JSON.stringify([panels.map((panel) => [panel.aspect, !panel.chart]), this.drawnWidth, room]);
    if (key !== this.arranged?.key) this.arranged = { key, ...arrange(panels, (this.drawnWidth || 900) - 2, ...room) };
    return this.arranged;
  }

  placeOf(view) {
    return { frame: this.player.frame, panel: this.views.indexOf(view) };
  }

  /** When one title wraps, the pictures beside it stay level with its own. */
  levelTitles() {
    const titles = this.views.map((view) => view.title);
    for (const title of titles) title.style.minHeight = "";
    const boxes = titles.map((title) => title.getBoundingClientRect());
    titles.forEach((title, index) => {
      if (!index && this.arranged.lead) return; // the photo must not move under the pen
      const row = boxes.filter((box) => box.top === boxes[index].top);
      title.style.minHeight = `${Math.max(...row.map((box) => box.height))}px`;
    });
  }

  enlarge(enlarged) {
    this.enlarged = enlarged;
    this.draw();
    this.zoom.sharpenSoon();
    this.root.scrollIntoView({ block: enlarged ? "start" : "nearest" });
  }

  hover(view, point) {
    this.pointer.textContent = view ? readout(view, point) : this.toolbar.tool.hint;
  }

  /** A problem that the browser found by itself. It stays until the student acts again. */
  complain(sentence) {
    this.complaint = sentence;
    this.complainedAt = this.mailbox.acts;
    this.showActivity();
  }

  showActivity() {
    const { mailbox, scene } = this;
    if (mailbox.acts !== this.complainedAt) this.complaint = "";
    const silence = this.isOffline ? OFFLINE : mailbox.isUnheard ? UNHEARD : "";
    const sentence = silence || this.complaint || scene?.error || "";
    if (this.error.textContent !== sentence) this.error.textContent = sentence;
    this.root.dataset.offline = Boolean(silence);
    this.root.setAttribute("aria-busy", (mailbox.busy || Boolean(this.zoom.timer)) && !this.isOffline);
    const [event] = mailbox.events;
    this.task.data = event?.type === "part" ? `Uploading, ${Math.round((100 * event.start) / event.size)}%…` : "Working…";
    if (!scene) return;
    this.controls.update();
    // The threshold needs no answer from Python.
    const { threshold } = this;
    if (threshold !== this.paintedThreshold) {
      for (const view of this.views) if (view.followsThreshold) view.paint(threshold);
    }
    this.paintedThreshold = threshold;
    this.toolbar.undo.disabled = !scene.canUndo && !this.gestures.current && this.toolbar.tool.gesture !== "polygon";
    this.toolbar.redo.disabled = !scene.canRedo && !this.gestures.takenBack.length;
    this.gestures.draw();
  }

  disconnect() {
    this.isOffline = this.mailbox.isUnheard = true;
    this.mailbox.stop();
    this.showActivity();
  }

  toolChanged() {
    this.root.dataset.gesture = this.toolbar.tool.gesture;
    this.gestures.cancel();
    this.hover(null);
    this.showActivity();
  }

  undo() {
    if (this.gestures.current) this.gestures.stepBack();
    else this.act("undo");
  }

  redo() {
    if (this.gestures.takenBack.length || this.gestures.current?.tool === "polygon") this.gestures.stepForward();
    else this.act("redo");
  }

  act(type) {
    this.gestures.cancel();
    this.mailbox.post({ type });
  }

  press(event) {
    const { key, shiftKey, target } = event;
    const command = (event.ctrlKey || event.metaKey) && key.toLowerCase();
    const isPlain = target === this.root && !command && !event.altKey;
    if (key.startsWith("Arrow") && target.matches("input, select, textarea")) event.stopPropagation();
    if (command === "z" && !shiftKey) this.undo();
    else if (command === "z" || command === "y") this.redo();
    else if (key === "Escape" && this.gestures.current) this.toolChanged();
    else if (key === "Escape") this.root.parentElement.closest("[tabindex]")?.focus({ preventScroll: true }); // the cell
    else if (isPlain && key === "Enter" && !shiftKey) this.gestures.closePolygon();
    else if (isPlain && key === "Backspace" && this.gestures.current) this.undo();
    else if (isPlain && /^[-+=]$/.test(key)) this.zoom.by(key === "-" ? 0.5 : 2);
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
