// Everything that depends on the notebook's host: buffers, messages, and the threshold slider.

const UPLOAD_PIECE_BYTES = 4 << 20;
const ARRAY_TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** Hosts deliver a DataView, a typed array or an ArrayBuffer. */
function bytesOf(data) {
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** The arrays that a scene names, as a Map by key. Those in `known` are not unpacked again. */
async function unpackArrays(model, scene, known) {
  const pending = new Map();
  for (const panel of scene.frames.flatMap((frame) => frame.panels)) {
    for (const part of [...panel.rasters, ...panel.marks].flatMap(Object.values)) {
      if (!part?.key || pending.has(part.key)) continue;
      pending.set(part.key, known.get(part.key) ?? unpack(model.get(part.store)[part.key], part));
    }
  }
  const arrays = await Promise.all(pending.values());
  return new Map([...pending.keys()].map((key, index) => [key, arrays[index]]));
}

async function unpack(data, { type, shape, packed }) {
  const buffer = packed ? await inflate(bytesOf(data)) : bytesOf(data).slice().buffer;
  return { shape, data: new ARRAY_TYPES[type](buffer) };
}

function inflate(bytes) {
  const { readable, writable } = new DecompressionStream("deflate");
  const writer = writable.getWriter();
  writer.write(bytes);
  writer.close();
  return new Response(readable).arrayBuffer();
}

/** Sends events to Python with one request in flight. Events that pile up travel together. */
class Mailbox {
  constructor(model, onActivity) {
    Object.assign(this, { model, onActivity, waiting: [], inFlight: null, count: 0 });
    this.name = Math.random().toString(36).slice(2); // a widget may be shown more than once
  }

  get events() {
    return [...(this.inFlight?.letters ?? []), ...this.waiting].map((letter) => letter.event);
  }

  get busy() {
    return Boolean(this.reading || this.inFlight);
  }

  post(event, buffer) {
    if (event.type === "refresh" && this.waiting.length) return; // every request redraws
    this.waiting.push({ event, buffer });
    this.flush();
  }

  async upload(file) {
    this.reading = true;
    this.onActivity();
    const contents = await file.arrayBuffer().finally(() => {
      this.reading = false;
    });
    for (let start = 0; start === 0 || start < file.size; start += UPLOAD_PIECE_BYTES) {
      const end = start + UPLOAD_PIECE_BYTES;
      const event = { type: "upload", name: file.name, first: start === 0, last: end >= file.size };
      this.post(event, file.size ? contents.slice(start, end) : undefined);
    }
  }

  flush() {
    if (!this.inFlight && this.waiting.length) {
      // A request carries at most one file, in or out.
      const file = this.waiting.findIndex(({ event }) => /^(up|down)load$/.test(event.type));
      const letters = this.waiting.splice(0, file < 0 ? Infinity : file + 1);
      this.inFlight = { request: `${this.name}-${this.count++}`, letters };
      const events = letters.map((letter) => letter.event);
      const buffers = letters.flatMap((letter) => letter.buffer ?? []);
      this.model.send({ request: this.inFlight.request, events }, undefined, buffers);
    }
    this.onActivity();
  }

  /** Returns whether the answer was to this view's request. */
  settle(answer) {
    if (answer.request !== this.inFlight?.request) return false;
    this.inFlight = null;
    this.flush();
    return true;
  }
}

/** The height left for a notebook's cells. Colab's frame grows with its output, so ask the screen. */
function visibleHeight() {
  const [browserBars, notebookBars] = [130, 120];
  return (window === window.top ? innerHeight : screen.availHeight - browserBars) - notebookBars;
}

function saveFile(name, data) {
  const url = URL.createObjectURL(new Blob([bytesOf(data)], { type: "image/png" }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Listen to the slider directly: Colab loads only the models on show, which leaves out jslink. */
async function followSlider(model, id, onMove, signal) {
  const slider = await model.widget_manager.get_model(id);
  const listed = () => slider.get("_options_labels")?.[slider.get("index")];
  const report = () => onMove(Number(listed() ?? slider.get("value")));
  // Not plain "change", which ipywidgets drops when a slider's view writes the value back.
  const changes = "change:value change:index change:_options_labels";
  slider.on(changes, report);
  signal.addEventListener("abort", () => slider.off(changes, report));
}

/** An HTML or SVG element. Children that are strings are set as text, never as markup. */
function make(tag, attributes = {}, ...children) {
  const isSvg = /^(svg|g|path|rect|circle|text)$/.test(tag);
  const element = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const brief = (value, digits = 4) =>
  String(Number.isInteger(value) && Math.abs(value) < 1e7 ? value : +value.toPrecision(digits));
