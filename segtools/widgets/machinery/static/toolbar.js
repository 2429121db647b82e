// The tools above the panels, and the replay bar and the file buttons below them.

const MOVE = { name: "Move", gesture: "move", hint: "Drag to move. Zoom with the wheel, or pinch." };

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
  constructor(app, { tools: own, labels, buttons, palette }) {
    const tools = [...own, MOVE];
    Object.assign(this, { palette, tool: tools[0], chosenLabel: 1, brushSize: 10 });
    const toolButtons = radioGroup(
      tools.map(({ name, hint }) => [name, { title: hint }]),
      (index) => {
        this.tool = tools[index];
        app.toolChanged();
      },
    );
    const paints = ({ gesture, label }) => label === null && !/pick|nodes/.test(gesture);
    this.labelButtons = radioGroup(
      labels.map((name, index) => [
        name,
        { class: "segtools-label", style: `--label: ${this.colorOf(index + 1)}` },
      ]),
      (index) => {
        this.chosenLabel = index + 1;
        if (!paints(this.tool)) toolButtons.children[tools.findIndex(paints)]?.click(); // a color is for painting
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
    this.undo = button("Undo", () => app.undo(), { title: "Ctrl+Z" });
    this.redo = button("Redo", () => app.redo(), { title: "Ctrl+Shift+Z" });
    this.fit = button("Fit", () => app.zoom.reset(), { title: "Show the whole image" });
    const enlarge = button(
      "Enlarge",
      () => {
        enlarge.setAttribute("aria-pressed", !app.enlarged);
        app.enlarge(!app.enlarged);
      },
      { "aria-pressed": false, title: "Give the first picture more of the window" },
    );
    const zoom = (text, name, factor) =>
      button(text, () => app.zoom.by(factor), { title: `${name}: or use the wheel, or pinch`, "aria-label": name });
    this.draws = own.some(({ gesture }) => gesture !== "pick");
    const groups = [
      toolButtons,
      own.some(({ gesture }) => gesture === "brush") ? size : group(),
      labels.length > 1 && own.some(paints) ? this.labelButtons : group(),
      group(this.undo, this.redo, ...(this.draws ? [button("Clear", () => app.act("clear"))] : [])),
      group(zoom("+", "Zoom in", 2), zoom("−", "Zoom out", 0.5), this.fit, enlarge),
      group(...buttons.map((name) => button(name, () => app.mailbox.post({ type: "button", name })))),
    ];
    this.element = make("div", { class: "segtools-toolbar" }, ...groups);
  }

  get label() {
    return this.tool.label ?? this.chosenLabel;
  }

  colorOf(label) {
    return label ? this.palette[(label - 1) % this.palette.length] : "gray";
  }
}

/** Upload, the downloads, and the buttons that keep work or give it up. */
class FileBar {
  constructor(app, { maxBytes }) {
    const opener = (text, type, title, accept) => {
      const chooser = make("input", {
        type: "file",
        accept,
        hidden: "",
        onchange: () => {
          const [file] = chooser.files;
          if (file?.size > maxBytes) app.complain(`${file.name} is over the limit of ${maxBytes / 1e6} MB.`);
          else if (file) app.mailbox.upload(type, file).catch((error) => app.complain(`${error}`));
          chooser.value = ""; // so that the same file can be chosen again
        },
      });
      return [button(text, () => chooser.click(), { title }), chooser];
    };
    this.saver = (name, title) => button(`Save ${name}`, () => app.mailbox.post({ type: "download", name }), { title });
    this.downloads = group();
    const code = button("Copy as code", () => app.mailbox.post({ type: "code" }), { title: "The drawing, as Python" });
    this.element = make(
      "div",
      { class: "segtools-toolbar segtools-files" },
      group(...opener("Upload", "upload", "Use your own image", "image/*,.heic,.heif,.avif,.tif,.tiff,.nii,.gz")),
      this.downloads,
      app.toolbar.draws ? group(code) : group(),
      group(
        this.saver("work", "The photos, drawings and settings of all this notebook's explorers, in one file"),
        ...opener("Load work", "load", "Go on from a file that Save work made", ""),
      ),
      group(button("Reset", () => app.act("reset"), { title: "Return to the example. Undo takes this back." })),
    );
  }

  update(files) {
    if (String(files) === String(this.files)) return;
    this.files = files;
    this.downloads.replaceChildren(...files.map((name) => this.saver(name, "Download at full size")));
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
