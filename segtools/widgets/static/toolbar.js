// The buttons above the panels, and the replay bar below them.

const TOOLS = {
  rectangle: ["Rectangle", "Drag to add a rectangle."],
  lasso: ["Lasso", "Drag around a region to add it."],
  polygon: ["Polygon", "Click each corner, then the first again. Escape cancels."],
  brush: ["Brush", "Drag to paint."],
  eraser: ["Eraser", "Drag to erase."],
  pick: ["Pick", "Click a pixel."],
  nodes: ["Nodes", "Drag a node. Press an edge to add one; double-click one to delete it."],
};

const button = (text, onclick, attributes = {}) =>
  make("button", { type: "button", onclick, ...attributes }, text);
const group = (...children) => make("span", { class: "segtools-group" }, ...children);

/** Buttons of which one is pressed. */
function radioGroup(entries, onChoose) {
  const choose = (chosen) => {
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", index === chosen));
    onChoose(chosen);
  };
  const buttons = entries.map(([text, attributes], index) =>
    button(text, () => choose(index), { "aria-pressed": index === 0, ...attributes }),
  );
  return group(...buttons);
}

class Toolbar {
  constructor(app, { tools, labels, buttons, downloads, palette, maxBytes }) {
    Object.assign(this, { palette, tool: tools[0], label: 1, brushSize: 10 });
    const post = (event) => () => app.mailbox.post(event);
    const chooseTool = (index) => {
      this.tool = tools[index];
      app.toolChanged();
    };
    const toolButtons = radioGroup(
      tools.map((tool) => [TOOLS[tool][0], { title: TOOLS[tool][1] }]),
      chooseTool,
    );
    const labelButtons = radioGroup(
      labels.map((name, index) => [
        name,
        { class: "segtools-label", style: `--label: ${this.colorOf(index + 1)}` },
      ]),
      (index) => {
        this.label = index + 1;
        if (!/eraser|pick/.test(this.tool)) return;
        toolButtons.children[Math.max(tools.indexOf("brush"), 0)].click(); // a color is for painting
      },
    );
    const size = make("input", {
      type: "range",
      min: 2,
      max: 40,
      value: this.brushSize,
      title: "Brush size",
      "aria-label": "Brush size",
      oninput: () => (this.brushSize = size.valueAsNumber),
    });
    const chooser = make("input", {
      type: "file",
      accept: "image/*,.heic,.heif,.avif,.tif,.tiff",
      hidden: "",
      onchange: () => {
        const [file] = chooser.files;
        if (file?.size > maxBytes) {
          app.showError(`${file.name} is over ${maxBytes / 1e6} MB. Downscale it first.`);
        } else if (file) app.mailbox.upload(file).catch((error) => app.showError(`${error}`));
        chooser.value = ""; // so that the same file can be chosen again
      },
    });
    this.undo = button("Undo", () => app.undo());
    const enlarge = button(
      "Enlarge",
      () => {
        enlarge.setAttribute("aria-pressed", !app.enlarged);
        app.enlarge(!app.enlarged);
      },
      { "aria-pressed": false, title: "Give the first picture the whole window" },
    );
    const draws = tools.some((tool) => tool !== "pick");
    const groups = [
      toolButtons,
      tools.includes("brush") ? size : group(),
      labels.length > 1 ? labelButtons : group(),
      group(this.undo, ...(draws ? [button("Clear", () => app.clear())] : [])),
      group(enlarge),
      group(...buttons.map((name) => button(name, post({ type: "button", name })))),
      group(
        button("Upload", () => chooser.click(), { title: "Use your own image" }),
        ...downloads.map((name) =>
          button(`Save ${name}`, post({ type: "download", name }), { title: "Download at full size" }),
        ),
      ),
    ];
    this.element = make("div", { class: "segtools-toolbar" }, ...groups, chooser);
  }

  colorOf(label) {
    return this.palette[(label - 1) % this.palette.length];
  }

  get hint() {
    return TOOLS[this.tool]?.[1] ?? "";
  }
}

/** Plays and scrubs frames that are all in the browser already. */
class Player {
  constructor(onFrame) {
    this.onFrame = onFrame;
    this.toggle = button("Play", () => (this.timer ? this.pause() : this.play()));
    this.scrubber = make("input", {
      type: "range",
      min: 0,
      "aria-label": "Step",
      oninput: () => {
        this.pause();
        onFrame();
      },
    });
    this.element = make("div", { class: "segtools-player" }, this.toggle, this.scrubber);
  }

  get frame() {
    return this.scrubber.valueAsNumber;
  }

  /** A new replay rests on its last frame, which is the answer. */
  load(count) {
    this.pause();
    this.scrubber.max = this.last = count - 1;
    this.scrubber.value = this.last;
    this.element.hidden = count < 2;
  }

  play() {
    if (this.frame === this.last) this.scrubber.value = 0;
    this.onFrame();
    this.toggle.textContent = "Pause";
    const advance = () => {
      this.scrubber.stepUp();
      this.onFrame();
      if (this.frame === this.last) this.pause();
    };
    this.timer = setInterval(advance, clamp(6000 / this.last, 50, 500));
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.toggle.textContent = "Play";
  }
}
