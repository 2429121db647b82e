// Everything that depends on the notebook's host: buffers, messages, files and keys.

const STAMP_BYTES = 16;
const PIECES_PER_REQUEST = 8;
const PATIENCE_MS = 2500; // then a request is repeated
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

/** Each store's pieces as they stand in the model, or null if one is missing or stale. */
function readStores(model) {
  const stores = {};
  for (const [name, { stamp, pieces }] of Object.entries(model.get("manifest"))) {
    stores[name] = [];
    for (let number = 0; number < pieces; number++) {
      const piece = bytesOf(model.get(`${name}_${number}`) || new ArrayBuffer(0));
      if (String.fromCharCode(...piece.subarray(0, STAMP_BYTES)) !== stamp) return null;
      stores[name].push(piece.subarray(STAMP_BYTES));
    }
  }
  return stores;
}

/** The scene, and its arrays as a Map by key. Those in `known` are not unpacked again. */
async function unpackScene(stores, known) {
  const unpacked = {};
  const contents = async (name) => (unpacked[name] ??= await inflate(join(stores[name])));
  const scene = JSON.parse(new TextDecoder().decode(await contents("description")));
  const arrays = new Map();
  for (const part of scene.layers.flatMap((layer) => [layer, layer.detail ?? {}]).flatMap(Object.values)) {
    if (!part?.key || arrays.has(part.key)) continue;
    const { store, start, length } = scene.arrays[part.key];
    const bytes = known.has(part.key) ? null : (await contents(store)).slice(start, start + length);
    arrays.set(part.key, known.get(part.key) ?? { shape: part.shape, data: new ARRAY_TYPES[part.type](bytes.buffer) });
  }
  for (const panel of scene.frames.flatMap((frame) => frame.panels)) {
    for (const kind of ["rasters", "marks"]) panel[kind] = panel[kind].map((index) => scene.layers[index]);
    panel.chart = "xticks" in panel;
  }
  return { scene, arrays };
}

function join(pieces) {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(sum(pieces.map((piece) => piece.length)));
  pieces.reduce((start, piece) => (whole.set(piece, start), start + piece.length), 0);
  return whole;
}

/** A `Response` would be shorter, but it waits its turn behind the page's other tasks, many times. */
async function inflate(bytes) {
  const { readable, writable } = new DecompressionStream("deflate");
  const [writer, reader] = [writable.getWriter(), readable.getReader()];
  writer.write(bytes);
  writer.close();
  const pieces = [];
  for (let piece; !(piece = await reader.read()).done; ) pieces.push(piece.value);
  return join(pieces);
}

/**
 * Sends events to Python with one request in flight. Events that pile up travel together. A request
 * is repeated until it is answered, and Python applies it once. `isUnheard` tells of a silence.
 */
class Mailbox {
  constructor(model, onActivity) {
    Object.assign(this, { model, onActivity, waiting: [], inFlight: null, count: 0, acts: 0 });
    this.sender = Math.random().toString(36).slice(2); // a widget may be shown more than once
    this.pieceBytes = model.get("toolbar").pieceBytes;
  }

  get events() {
    return [...(this.inFlight?.letters ?? []), ...this.waiting].map((letter) => letter.event);
  }

  get busy() {
    return Boolean(this.reading || this.inFlight);
  }

  post(event, buffer) {
    // Of a slider's values or of places to look at, only the latest matters.
    const last = this.waiting.at(-1)?.event;
    const isOutdated = last?.type === "look" || (last?.type === "set" && event.type === "set" && last.name === event.name);
    if (isOutdated) this.waiting.pop();
    if (event.type !== "look") this.acts++;
    this.waiting.push({ event, buffer });
    this.flush();
  }

  async upload(type, file) {
    this.reading = true;
    this.onActivity();
    const contents = await file.arrayBuffer().finally(() => {
      this.reading = false;
    });
    for (let start = 0, end; start === 0 || start < file.size; start = end) {
      end = start + PIECES_PER_REQUEST * this.pieceBytes;
      const event = { type: end < file.size ? "part" : type, name: file.name, start, size: file.size };
      this.post(event, contents.slice(start, end));
    }
  }

  flush() {
    if (!this.inFlight && this.waiting.length) {
      // A request ends with its one file, in or out, or when it is large.
      let size = 0;
      const end = this.waiting.findIndex(({ event }) => {
        size += JSON.stringify(event).length;
        return size > this.pieceBytes / 4 || /^(part|upload|load|download|picture|code)$/.test(event.type);
      });
      const letters = this.waiting.splice(0, end < 0 ? Infinity : end + 1);
      this.inFlight = { request: this.count++, letters, pieces: [], wait: PATIENCE_MS };
      this.transmit();
    }
    this.onActivity();
  }

  transmit() {
    const { request, letters, wait } = this.inFlight;
    this.timer = setTimeout(() => {
      this.isUnheard = !this.inFlight.isHeard;
      if (this.isUnheard) this.whenIdle = null;
      this.inFlight.wait = Math.min(2 * wait, 4 * PATIENCE_MS);
      this.transmit();
      this.onActivity();
    }, wait);
    const events = letters.map((letter) => letter.event);
    const { buffer = new ArrayBuffer(0) } = letters.at(-1);
    const first = (events.at(-1).start ?? 0) / this.pieceBytes; // a file's pieces are numbered throughout
    const pieces = first + Math.ceil(buffer.byteLength / this.pieceBytes);
    try {
      for (let piece = first, start = 0; piece < pieces; piece++) {
        this.model.send({ sender: this.sender, request, piece }, undefined, [buffer.slice(start, (start += this.pieceBytes))]);
      }
      this.model.send({ sender: this.sender, request, events, pieces });
    } catch {
      this.isUnheard = true; // JupyterLab throws once the kernel is shut down
    }
  }

  /** Returns the request that the message completes, if it does. */
  receive(message, buffers) {
    const request = this.inFlight;
    if (message.sender !== this.sender || message.request !== request?.request) return null;
    request.isHeard = true;
    if (this.isUnheard) {
      this.isUnheard = false;
      this.onActivity();
    }
    if (message.type === "piece") request.pieces.push(bytesOf(buffers[0]));
    if (message.type !== "done" || request.isDone) return null;
    request.isDone = true;
    this.stop();
    return request;
  }

  next() {
    this.inFlight = null;
    this.flush();
    if (this.busy) return;
    const { whenIdle } = this;
    this.whenIdle = null;
    whenIdle?.();
  }

  stop() {
    clearTimeout(this.timer);
  }
}

/** The height left for a notebook's cells. Colab's frame grows with its output, so ask the screen. */
function visibleHeight() {
  const [browserBars, notebookBars] = [130, 120];
  return (window === window.top ? innerHeight : screen.availHeight - browserBars) - notebookBars;
}

function saveFile(name, pieces) {
  const url = URL.createObjectURL(new Blob(pieces, { type: "application/octet-stream" }));
  const link = make("a", { href: url, download: name, hidden: "" });
  document.body.append(link); // VS Code ignores a link that is not on the page
  link.click();
  link.remove();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * JupyterLab takes every key that is not suppressed, so a letter typed in a list would change the
 * cell. Decide key by key, before it looks: saving, running and moving between cells stay its own.
 * A key that runs the cell is held back until the `mailbox` is empty, or the last change would be lost.
 */
function shareKeys(root, mailbox, signal) {
  const holdBack = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    mailbox.whenIdle = () => event.target.dispatchEvent(new KeyboardEvent("keydown", event));
  };
  const decide = (event) => {
    if (!root.contains(event.target)) return;
    const { key, ctrlKey, metaKey, shiftKey, altKey } = event;
    const isCommand = (ctrlKey || metaKey) && !/^([zyacvx]|Arrow.*|Backspace)$/i.test(key);
    const runs = key === "Enter" && (shiftKey || altKey || ctrlKey || metaKey);
    const leaves = /^Arrow(Up|Down)$/.test(key) && !event.target.matches("input, select, textarea");
    if (isCommand || runs) event.target.dispatchEvent(new Event("commit"));
    if (runs && mailbox.busy && !mailbox.isUnheard) return holdBack(event);
    // On an ancestor the attribute would not do, as the shortcuts match whatever has the focus.
    event.target.toggleAttribute("data-lm-suppress-shortcuts", !(isCommand || runs || leaves));
  };
  window.addEventListener("keydown", decide, { capture: true, signal });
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

const sum = (values) => values.reduce((a, b) => a + b, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const brief = (value, digits = 4) =>
  String(Number.isInteger(value) && Math.abs(value) < 1e7 ? value : +value.toPrecision(digits));
