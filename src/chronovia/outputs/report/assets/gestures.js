// Turns mouse, touch and keys into moves of the view and choices on the map.

import { clamp } from "./dom.js";

export function listen(node, view, { moved, choose, undo, hover, clear }) {
  const down = new Map();
  let [travelled, reach] = [0, 8];
  const place = (event) => {
    const box = node.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const grip = () => {
    const [a, b = a] = down.values();
    return { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  };

  node.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    travelled = down.size ? Infinity : 0;
    down.set(event.pointerId, place(event));
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => {
    if (!down.has(event.pointerId)) return hover(place(event));
    const before = grip();
    down.set(event.pointerId, place(event));
    const after = grip();
    travelled += Math.hypot(after.x - before.x, after.y - before.y);
    if (travelled < 5) return;
    view.pan(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) view.zoom(after.spread / before.spread, after.x, after.y);
    hover(null);
    moved();
  });
  node.addEventListener("pointerup", (event) => {
    down.delete(event.pointerId);
    reach = event.pointerType === "touch" ? 18 : 8;
  });
  node.addEventListener("click", (event) => {
    if (travelled < 5 && event.detail < 2) choose(place(event), reach);
  });
  node.addEventListener("pointercancel", (event) => down.delete(event.pointerId));
  node.addEventListener("pointerleave", () => hover(null));
  node.addEventListener("dblclick", (event) => {
    undo(); // its first click chose something
    view.zoom(2, ...place(event));
    moved();
  });

  // The wheel scrolls the page until the map has been clicked. A pinch on a touchpad sets ctrlKey.
  const wheel = (event) => {
    if (!event.ctrlKey && document.activeElement !== node) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    view.zoom(2 ** clamp(-pixels / (event.ctrlKey ? 60 : 240), -0.6, 0.6), ...place(event));
    hover(null);
    moved();
  };
  node.addEventListener("wheel", wheel, { passive: false });

  node.addEventListener("keydown", (event) => {
    const step = event.shiftKey ? 120 : 24;
    const action = {
      ArrowLeft: () => view.pan(step, 0),
      ArrowRight: () => view.pan(-step, 0),
      ArrowUp: () => view.pan(0, step),
      ArrowDown: () => view.pan(0, -step),
      "+": () => view.zoom(2),
      "=": () => view.zoom(2),
      "-": () => view.zoom(0.5),
      Home: () => view.showWhole(),
      Enter: () => choose([view.width / 2, view.height / 2], 18),
      Escape: clear,
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    moved();
  });
}
