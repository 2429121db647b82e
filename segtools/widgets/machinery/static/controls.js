// Sliders, lists and boxes. They are plain HTML, so every notebook host draws the same ones.

class Controls {
  constructor(app) {
    Object.assign(this, { app, parts: {}, element: make("div", { class: "segtools-controls" }) });
  }

  /** A control is ahead of Python while it moves, so the last value that it sent wins. */
  valueOf(name) {
    const sent = this.app.mailbox.events.findLast((event) => event.type === "set" && event.name === name);
    return sent ? sent.value : this.app.scene.settings[name];
  }

  update() {
    for (const [name, { element }] of Object.entries(this.parts)) element.hidden = !(name in this.app.scene.controls);
    for (const [name, looks] of Object.entries(this.app.scene.controls)) {
      if (!this.parts[name]) {
        const part = { slider: sliderPart, choice: choicePart, checkbox: checkboxPart }[looks.kind];
        const set = (value) => this.app.set(name, value);
        const { inputs } = (this.parts[name] = part(looks, set, (text) => this.app.complain(text)));
        const children = looks.kind === "checkbox" ? [...inputs, looks.description] : [looks.description, ...inputs];
        const attributes = { class: "segtools-control", "data-description": looks.description };
        this.parts[name].element = make(looks.kind === "slider" ? "span" : "label", attributes, ...children);
        this.element.append(this.parts[name].element);
      }
      for (const input of this.parts[name].inputs) input.disabled = looks.disabled || this.app.isOffline;
      this.parts[name].show(this.valueOf(name), looks);
    }
  }
}

function sliderPart({ description, positions }, set, complain) {
  let [isTyping, shown] = [false, ""];
  const handle = make("input", {
    type: "range",
    min: 0,
    "aria-label": description,
    style: `width: ${positions.length > 30 ? 220 : 120}px`,
    oninput: () => {
      isTyping = false;
      set(positions[handle.valueAsNumber]);
    },
  });
  const commit = () => {
    if (!isTyping) return;
    isTyping = false;
    const text = box.value.trim().replace("−", "-");
    // A comma separates thousands in 10,000, and is the decimal point in 0,5.
    const plain = /^[1-9]\d{0,2}(,\d{3})+$/.test(text) ? text.replaceAll(",", "") : text.replace(",", ".");
    box.value = shown;
    if (text && Number.isFinite(Number(plain))) set(Number(plain));
    else complain(`${description} must be a number.`);
  };
  const box = make("input", {
    type: "text",
    inputmode: "decimal",
    "aria-label": `${description}, typed`,
    oninput: () => (isTyping = true),
    onfocus: () => box.select(),
    onblur: commit,
    oncommit: commit,
    onkeydown: (event) => {
      if (event.key === "Enter") commit();
      else if (event.key === "Escape") [isTyping, box.value] = [false, shown];
      else if (isTyping && /^[zy]$/i.test(event.key)) event.stopPropagation(); // undo the typing
    },
  });
  const show = (value, looks) => {
    ({ positions } = looks);
    const distances = positions.map((position) => Math.abs(position - value));
    handle.max = positions.length - 1;
    handle.value = distances.indexOf(Math.min(...distances));
    shown = brief(value, 6);
    handle.setAttribute("aria-valuetext", shown);
    if (!isTyping && box.value !== shown) box.value = shown;
  };
  return { inputs: positions.length ? [handle, box] : [box], show };
}

function choicePart({ description, options }, set) {
  const list = make("select", { "aria-label": description, onchange: () => set(options[list.selectedIndex]) });
  const show = (value, looks) => {
    if (!list.length || String(options) !== String(looks.options)) {
      ({ options } = looks);
      list.replaceChildren(...options.map((option) => make("option", {}, String(option))));
    }
    if (options[list.selectedIndex] !== value) list.selectedIndex = options.indexOf(value);
  };
  return { inputs: [list], show };
}

function checkboxPart(_, set) {
  const box = make("input", { type: "checkbox", onchange: () => set(box.checked) });
  return { inputs: [box], show: (value) => (box.checked = value) };
}
