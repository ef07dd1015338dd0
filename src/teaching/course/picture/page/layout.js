// Where each visible card goes in its row. A unit is the width of one card and its gap.

/** @typedef {{ parent: object | null }} Branch */

/**
 * The places nearest to those wanted that keep their order, a unit apart, from 0 to `last`.
 * Neighbours that overlap are pooled, and move together to their mean.
 * @param {number[]} wanted
 * @param {number} last
 */
function spread(wanted, last) {
  const pools = /** @type {{ sum: number, size: number }[]} */ ([]);
  wanted.forEach((place, index) => {
    const pool = { sum: place - index, size: 1 };
    for (let top; (top = pools.at(-1)) && top.sum / top.size > pool.sum / pool.size; pools.pop()) {
      pool.sum += top.sum;
      pool.size += top.size;
    }
    pools.push(pool);
  });
  const slack = last - (wanted.length - 1);
  const shifts = pools.flatMap(({ sum, size }) => Array.from({ length: size }, () => sum / size));
  return shifts.map((shift, index) => index + Math.min(Math.max(shift, 0), slack));
}

/**
 * Centres the widest row. Those above sit over their children, and those below under their parents.
 * @param {Branch[][]} rows
 * @param {number} room How many cards fit across the window.
 */
export function layOut(rows, room) {
  const most = Math.max(...rows.map((row) => row.length));
  const [widest, width] = [rows.findIndex((row) => row.length === most), Math.max(most, room)];
  const places = /** @type {Map<object | null, number>} */ (new Map());
  const placeOf = (/** @type {object | null | undefined} */ card) =>
    places.get(card ?? null) ?? NaN;
  const put = (/** @type {Branch[]} */ row, /** @type {number[]} */ wanted) =>
    spread(wanted, width - 1).forEach((place, index) => places.set(row[index], place));
  const families = Map.groupBy(rows.flat(), (card) => card.parent);

  put(
    rows[widest],
    rows[widest].map((_, index) => index + (width - most) / 2),
  );
  for (const row of rows.slice(0, widest).reverse()) {
    const middles = row.map((card) => {
      const children = families.get(card) ?? [];
      return (placeOf(children[0]) + placeOf(children.at(-1))) / 2;
    });
    const open = [...middles.keys()].filter((index) => !Number.isNaN(middles[index]));
    const nearestOpen = (/** @type {number} */ index) =>
      open.reduce((a, b) => (Math.abs(b - index) < Math.abs(a - index) ? b : a));
    put(
      row,
      row.map((_, index) => middles[nearestOpen(index)] + index - nearestOpen(index)),
    );
  }
  for (const row of rows.slice(widest + 1)) {
    const wanted = row.map((card) => {
      const siblings = families.get(card.parent) ?? [];
      return placeOf(card.parent) + siblings.indexOf(card) - (siblings.length - 1) / 2;
    });
    put(row, wanted);
  }
  return { placeOf, width };
}
