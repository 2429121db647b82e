// Where the panels go, and how large they are. The first panel is the one to draw on.

const GAP = 10;
const TITLE_HEIGHT = 25;
const LEGEND_HEIGHT = 32;
const TALLEST = 440; // with the controls and the messages, this fits a laptop's screen
const AMPLE = 330; // a picture's shorter side needs no more
const CRAMPED = 200; // too narrow to paint on
const SHORTEST = 130; // rather than go below this, overflow the screen's height
const SHORTEST_CHART = 230;

const sum = (values) => values.reduce((a, b) => a + b, 0);

/**
 * `sizes` holds each panel's width and height, in a grid of `columns`. The first panel may `span`
 * several rows and columns. With `enlargedHeight`, it takes that height or all of the width.
 */
function arrange(panels, width, enlargedHeight) {
  const [first, ...others] = panels;
  const aspect = aspectOf(first);
  // Beside a tall photo, charts give up their width.
  const grid = (members, across, down) => bestGrid(members, across, down, Math.min(aspect, 1));
  const led = (tallest) => {
    const size = sizeOf(first, Math.floor(Math.min(tallest, (width - GAP) / aspect)));
    const spare = width - size[0] - GAP;
    const beside = grid(others, spare, size[1]);
    const fits = spare >= CRAMPED && beside.total <= size[1] && beside.height >= SHORTEST;
    const rest = fits ? beside : grid(others, width, TALLEST);
    return {
      height: rest.height,
      sizes: [size, ...rest.sizes],
      columns: rest.columns + fits,
      span: fits ? [rest.rows, 1] : [1, rest.columns],
    };
  };
  if (enlargedHeight) return led(Math.max(enlargedHeight, TALLEST));
  const even = grid(panels, width, TALLEST);
  if (aspect >= 1 || even.sizes[0][0] >= CRAMPED) return even;
  const uneven = led(TALLEST);
  return uneven.columns > uneven.span[1] && uneven.height >= 0.8 * even.height ? uneven : even;
}

/** One row, unless more rows make the pictures clearly larger. */
function bestGrid(panels, width, height, chartScale) {
  let best = { height: 0, total: 0, sizes: [], rows: 1, columns: 1 };
  for (let rows = 1; rows <= panels.length; rows++) {
    const grid = fitGrid(panels, Math.ceil(panels.length / rows), width, height, chartScale);
    if (grid.height >= 1.2 * best.height || best.height === 1) best = grid;
  }
  return best;
}

/** The largest pictures of one `height` that fit. `total` is the height of all the rows. */
function fitGrid(panels, columns, width, tallest, chartScale) {
  const rows = Math.ceil(panels.length / columns);
  for (let height = Math.floor(Math.min(AMPLE / chartScale, tallest)); ; height--) {
    const chartHeight = Math.max(Math.floor(height * chartScale), SHORTEST_CHART);
    const sizes = panels.map((panel) => sizeOf(panel, panel.chart ? chartHeight : height));
    const [widths, heights] = [Array(columns).fill(0), Array(rows).fill(0)];
    sizes.forEach(([across, down], index) => {
      const [row, column] = [Math.floor(index / columns), index % columns];
      widths[column] = Math.max(widths[column], across + GAP);
      heights[row] = Math.max(heights[row], down + (panels[index].chart ? LEGEND_HEIGHT : 0));
    });
    const total = sum(heights) + (rows - 1) * TITLE_HEIGHT;
    const fits = sum(widths) <= width && (total <= tallest || height <= SHORTEST);
    if (fits || height <= 1) return { height, total, sizes, rows, columns };
  }
}

const aspectOf = (panel) => clamp(panel.aspect, 0.02, 50);

/** A chart's aspect is that of the area within its margins. */
function sizeOf(panel, height) {
  const { left, right, bottom } = marginOf(panel);
  return [(height - bottom) * aspectOf(panel) + left + right, height];
}
