// Where the panels go, and how large they are. The first panel is the one to draw on.

const GAP = 10;
const NARROWEST = 70; // a panel's title needs this much
const TITLE_HEIGHT = 25;
const LEGEND_HEIGHT = 18;
const CHART_HEIGHTS = [165, 330]; // the least that is easy to read, and the most that is of use
const MANY_PANELS = 6;
const MANY_PANELS_HEIGHT = 690; // in a lower window, rather scroll than squint
const AMPLE = 340; // to draw on, as the root of the area: less is cramped, and more gains little

/**
 * The arrangement that makes the most of a `width` and a `height`. `sizes` holds each panel's width
 * and height. The first panel may `lead`, "beside" or "above" the others' grid of `columns`.
 * `favor`, from 0 to 1, is how much its size counts against that of the smallest other;
 * above one half, the first panel was asked to be large.
 */
function arrange(panels, width, height, favor) {
  const [first, ...others] = panels;
  const aspect = aspectOf(first);
  if (panels.length >= MANY_PANELS) [height, favor] = [Math.max(height, MANY_PANELS_HEIGHT), favor - 0.25];
  // A photo on its own awaits its results. It leaves them room, so as not to jump when they come.
  if (!others.length) return bestGrid(panels, width * (favor + 0.1), height, aspect);
  if (first.plane) favor = favor > 0.5 ? 0.97 : 0.85; // the side views may be slivers
  const even = bestGrid(panels, width, height, aspect);
  const scoreOf = (size, smallest) => {
    const side = sideOf(size);
    return (favor > 0.5 ? side : Math.min(side ** 2 / AMPLE, (side + 3 * AMPLE) / 4)) ** favor * Math.min(smallest, side) ** (1 - favor);
  };
  let best = { ...even, score: 1.03 * scoreOf(even.sizes[0], even.smallest) };
  const tallest = Math.min(height - TITLE_HEIGHT, width / aspect);
  for (let share = 1; share > 0.4; share -= 0.03) {
    const size = sizeOf(first, Math.floor(share * tallest));
    const rooms = {
      beside: [width - size[0] - GAP, height],
      above: [width, height - size[1] - TITLE_HEIGHT],
    };
    for (const [lead, room] of Object.entries(rooms)) {
      const rest = bestGrid(others, ...room, aspect);
      const score = scoreOf(size, rest.smallest);
      const leads = rest.sizes.every((other, index) => others[index].chart || sideOf(other) <= sideOf(size));
      if (leads && score > best.score) best = { lead, score, columns: rest.columns, sizes: [size, ...rest.sizes] };
    }
  }
  if (best.lead !== "beside" || best.columns > 1) return best;
  // Charts in one column take what width is left, unless they are meant to be square.
  const spare = width - best.sizes[0][0] - GAP;
  const widened = ([across, down], index) =>
    panels[index].chart && panels[index].aspect !== 1 ? [Math.min(spare, 1.5 * across), down] : [across, down];
  return { ...best, sizes: best.sizes.map(widened) };
}

/** The grid whose smallest panel is largest. A further row must earn the height that it takes. */
function bestGrid(panels, width, height, photoAspect) {
  const grids = panels.map((_, index) => fitGrid(panels, panels.length - index, width, height, photoAspect));
  return grids.reduce((best, grid) => (grid.smallest > 1.1 * best.smallest ? grid : best));
}

/** The largest pictures of one height that fit. Beside tall photos, charts give up their width. */
function fitGrid(panels, columns, width, height, photoAspect) {
  const rows = Math.ceil(panels.length / columns);
  const rowHeight = height / rows - TITLE_HEIGHT;
  for (let tall = rowHeight; ; tall *= 0.97) {
    const wished = clamp(tall * Math.min(photoAspect, 1.25), Math.min(CHART_HEIGHTS[0], 1.4 * tall), CHART_HEIGHTS[1]);
    const sizes = panels.map((panel) => {
      const legend = panel.chart || panel.rasters.some((raster) => raster.kind === "heat") ? LEGEND_HEIGHT : 0;
      const fitting = panel.plane && columns === 1 ? width / aspectOf(panel) : Infinity; // a sliver shrinks alone
      return sizeOf(panel, Math.floor(Math.max(1, Math.min(panel.chart ? wished : tall, rowHeight - legend, fitting))));
    });
    const widths = Array(columns).fill(0);
    sizes.forEach(([across], index) => (widths[index % columns] = Math.max(widths[index % columns], across, NARROWEST)));
    if (sum(widths) + GAP * (columns - 1) > width && tall > 8) continue;
    // A chart's axes take room of their own, so a small one is worse than a small picture.
    const worth = (size, index) => (panels[index].chart ? 1.3 * Math.max(0, size[1] - 50) : sideOf(size));
    return { sizes, columns, smallest: tall > 8 ? Math.min(...sizes.map(worth)) : 0 };
  }
}

const aspectOf = (panel) => clamp(panel.aspect, 0.02, 50);
const sideOf = ([width, height]) => Math.sqrt(width * height);

/** A chart's aspect is that of the area within its margins. */
function sizeOf(panel, height) {
  const { left, right, bottom } = marginOf(panel);
  return [Math.max(0, height - bottom) * aspectOf(panel) + left + right, height];
}
