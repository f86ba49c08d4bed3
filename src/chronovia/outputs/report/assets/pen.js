// Draws lines and marks on a canvas, in the looks of theme.py.

/** The radius of a mark of size 1, and the width of a line of width 1, in pixels. */
export const MARK_RADIUS = 3.4;
const LINE_WIDTH = 1.5;

export const FONT = 'system-ui, "Segoe UI", "Noto Sans", sans-serif';

const CORNERS = {
  square: [-1, -1, 1, -1, 1, 1, -1, 1],
  triangle: [0, -1.2, 1, 0.7, -1, 0.7],
  diamond: [0, -1.3, 1.3, 0, 0, 1.3, -1.3, 0],
};

/** Clear a canvas, and give a pen that measures it in the page's pixels. */
export function surface(canvas, width, height, ratio = Math.min(devicePixelRatio, 2)) {
  const size = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

/** Add a line to the pen's path, without the vertices that are too close to tell apart. */
export function trace(pen, view, { x, y, start }, line) {
  const last = start[line + 1] - 1;
  let penX = view.toX(x[start[line]]);
  let penY = view.toY(y[start[line]]);
  pen.moveTo(penX, penY);
  for (let i = start[line] + 1; i <= last; i++) {
    const nextX = view.toX(x[i]);
    const nextY = view.toY(y[i]);
    if (i < last && Math.abs(nextX - penX) + Math.abs(nextY - penY) <= 1.5) continue;
    pen.lineTo(nextX, nextY);
    penX = nextX;
    penY = nextY;
  }
}

export function stroke(pen, view, paths, lines, { colour, width, pattern }, bold = 1) {
  const lineWidth = Math.max(0.9, width * LINE_WIDTH * bold);
  if (pattern === "dot") return dotted(pen, view, paths, lines, colour, Math.max(1.1, lineWidth * 1.2));
  Object.assign(pen, { strokeStyle: colour, lineWidth, lineJoin: "bevel" });
  pen.lineCap = lineWidth > 1.8 ? "round" : "butt";
  pen.setLineDash(pattern === "dash" ? [7, 3] : []);
  // Many short paths are drawn much faster than one long one.
  for (let first = 0; first < lines.length; first += 16) {
    pen.beginPath();
    for (const line of lines.slice(first, first + 16)) trace(pen, view, paths, line);
    pen.stroke();
  }
  pen.setLineDash([]);
}

/** Draw dots that stay apart. A dash pattern starts anew on each line, so short ones would look solid. */
function dotted(pen, view, { x, y, start }, lines, colour, size) {
  const gap = Math.ceil(size) + 1;
  const columns = Math.ceil(view.width) + 2 * gap + 1;
  const taken = new Uint8Array(columns * (Math.ceil(view.height) + 2 * gap + 1));
  const dot = (left, top) => {
    if (left < 0 || top < 0 || left > view.width || top > view.height) return;
    const corner = Math.floor(top) * columns + Math.floor(left);
    if (taken[corner + gap * columns + gap]) return;
    for (let row = 0; row <= 2 * gap; row++)
      taken.fill(1, corner + row * columns, corner + row * columns + 2 * gap + 1);
    pen.fillRect(left - size / 2, top - size / 2, size, size);
  };
  pen.fillStyle = colour;
  for (const line of lines) {
    for (let i = start[line] + 1; i < start[line + 1]; i++) {
      const left = view.toX(x[i - 1]);
      const top = view.toY(y[i - 1]);
      const across = view.toX(x[i]) - left;
      const down = view.toY(y[i]) - top;
      const steps = Math.ceil(Math.abs(across) + Math.abs(down));
      for (let step = 0; step < steps; step++) dot(left + (across * step) / steps, top + (down * step) / steps);
    }
  }
}

export function mark(pen, x, y, { shape, fill, edge, size }, bold = 1) {
  const radius = MARK_RADIUS * size * bold;
  Object.assign(pen, { fillStyle: fill, strokeStyle: edge, lineWidth: radius > 7 ? 1.5 : Math.min(1, radius / 2) });
  pen.beginPath();
  if (shape === "cross") {
    for (const side of [-0.7, 0.7]) {
      pen.moveTo(x - 0.7 * radius, y - side * radius);
      pen.lineTo(x + 0.7 * radius, y + side * radius);
    }
    Object.assign(pen, { strokeStyle: fill, lineWidth: radius / 2.5 });
  } else {
    const corners = CORNERS[shape] ?? [];
    for (let i = 0; i < corners.length; i += 2) pen.lineTo(x + corners[i] * radius, y + corners[i + 1] * radius);
    if (shape === "circle") pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.closePath();
    if (fill) pen.fill();
  }
  pen.stroke();
}
