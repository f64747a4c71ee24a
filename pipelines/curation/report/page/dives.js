const commonest = (step) => VERDICTS[step.counts.lastIndexOf(Math.max(...step.counts))];

// Frames are spaced evenly, so a long wait between two would not show.
function longPauses(steps) {
  const pauses = steps.map(({ pause }, index) => ({ pause, index })).sort((a, b) => b.pause - a.pause);
  const usual = pauses[pauses.length >> 1].pause;
  const long = pauses.filter(({ pause }) => pause >= Math.max(60, 10 * usual));
  const crowded = ({ index }, rank) =>
    long.slice(0, rank).some((longer) => Math.abs(longer.index - index) < steps.length / 8);
  return long.filter((...gap) => !crowded(...gap));
}

function drawProfile(svg, steps) {
  const [width, left, top, floor, strip] = [640, 28, 18, 122, 12];
  const pitch = (width - left) / steps.length;
  const x = (index) => left + (index + 0.5) * pitch;
  const y = (quality) => floor - ((quality * 100 - LOWEST) / (HIGHEST - LOWEST)) * (floor - top);
  svg.setAttribute("viewBox", `0 0 ${width} ${floor + 10 + strip}`);
  for (const quality of [LOWEST, (LOWEST + HIGHEST) / 2, HIGHEST].map((bin) => bin / 100)) {
    add(svg, "line", { class: "grid", x1: left, x2: width, y1: y(quality), y2: y(quality) });
    add(svg, "text", { class: "end", x: left - 4, y: y(quality) + 4 }, quality);
  }
  for (const { pause, index } of longPauses(steps)) {
    const wait = pause < 7200 ? `${Math.round(pause / 60)} min` : `${Math.round(pause / 3600)} h`;
    const at = x(index - 0.5);
    add(svg, "line", { class: "pause", x1: at, x2: at, y1: top - 4, y2: floor + 10 });
    add(svg, "text", { class: "middle", x: at, y: top - 8 }, `${wait} gap`);
  }
  const scored = steps.flatMap((step, index) => (step.quality === null ? [] : [{ step, index }]));
  const points = scored.map(({ step, index }) => [x(index), y(step.quality)]);
  add(svg, "polyline", { points: points.join(" ") });
  points.forEach(([cx, cy], at) => {
    add(svg, "circle", { class: commonest(scored[at].step), cx, cy, r: pitch > 4 ? 2.6 : 1.7 });
  });
  steps.forEach((step, index) => {
    let base = floor + 10;
    step.counts.forEach((count, verdict) => {
      const height = (strip * count) / sum(step.counts);
      const box = { x: x(index - 0.5), y: base, width: pitch, height };
      if (count) add(svg, "rect", { class: `strip ${VERDICTS[verdict]}`, ...box });
      base += height;
    });
  });
  const cursor = add(svg, "line", { class: "cursor", y1: top, y2: floor + 10 + strip });
  return (event) => {
    const box = svg.getBoundingClientRect();
    const place = (((event.clientX - box.left) / box.width) * width - left) / pitch;
    const index = Math.max(0, Math.min(steps.length - 1, Math.floor(place)));
    cursor.setAttribute("transform", `translate(${x(index)})`);
    return steps[index];
  };
}

function drawTrack(svg, steps) {
  const placed = steps.filter((step) => step.fix);
  if (!placed.length) {
    svg.remove();
    return () => {};
  }
  const [width, height, room, DEGREE] = [190, 160, 102, 111195];
  const [latitude, longitude] = placed[0].fix;
  // Taken from the first fix, so that a track across 180° stays whole.
  const east = (step) =>
    (((step.fix[1] - longitude + 540) % 360) - 180) * DEGREE * Math.cos((latitude * Math.PI) / 180);
  const north = (step) => (step.fix[0] - latitude) * DEGREE;
  const [across, up] = [east, north].map((metres) => {
    const [low, high] = [Math.min(...placed.map(metres)), Math.max(...placed.map(metres))];
    return { middle: (low + high) / 2, span: high - low };
  });
  const span = Math.max(across.span, up.span, 2);
  const point = (step) => [
    width / 2 + ((east(step) - across.middle) / span) * room,
    70 - ((north(step) - up.middle) / span) * room,
  ];
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  add(svg, "title", {}, `Starts at latitude ${latitude}, longitude ${longitude}`);
  add(svg, "polyline", { points: placed.map(point).join(" ") });
  for (const step of placed) {
    const [cx, cy] = point(step);
    add(svg, "circle", { class: commonest(step), cx, cy, r: 2.3 });
  }
  const [startX, startY] = point(placed[0]);
  add(svg, "text", { class: "middle halo", x: startX, y: startY + (startY > 70 ? 14 : -7) }, "start");
  const metres = roundBelow(span / 2);
  const length = (metres / span) * room;
  add(svg, "path", { class: "scale", d: `M10 146v4h${length}v-4` });
  add(svg, "text", { x: 15 + length, y: 152 }, metres < 1000 ? `${metres} m` : `${metres / 1000} km`);
  add(svg, "text", { class: "end", x: width - 8, y: 152 }, "N ↑");
  const cursor = add(svg, "circle", { class: "cursor", r: 6, cx: -9, cy: -9 });
  return (step) => {
    const [x, y] = step.fix ? point(step) : [-9, -9];
    cursor.setAttribute("cx", x);
    cursor.setAttribute("cy", y);
  };
}

function describe(step) {
  const frames = sum(step.counts);
  const quality = step.quality === null ? "no score" : `quality ${step.quality.toFixed(2)}`;
  if (frames === 1) return `${step.name}: ${quality}, ${commonest(step)}`;
  return `${number(frames)} frames from ${step.name}: ${quality}, ${number(step.counts[2])} rejected`;
}

function drawDive(card, index) {
  if (card.hidden || one(".profile", card).childElementCount) return;
  const stepUnder = drawProfile(one(".profile", card), data.dives[index]);
  const locate = drawTrack(one(".track", card), data.dives[index]);
  one(".profile", card).onpointermove = (event) => {
    const step = stepUnder(event);
    locate(step);
    one("figcaption", card).textContent = describe(step);
  };
}

all(".dive").forEach(drawDive);
one("#all-dives")?.addEventListener("click", (event) => {
  for (const card of all(".dive")) card.hidden = false;
  all(".dive").forEach(drawDive);
  event.target.remove();
});
