function drawHistogram(svg) {
  // The slider that lies over the chart has the same margins.
  const [width, top, floor] = [1000, 30, 190];
  const [left, right] = [0.05 * width, 0.98 * width];
  const x = (bin) => left + ((bin - LOWEST) / (HIGHEST - LOWEST)) * (right - left);
  const tallest = Math.max(...data.histogram.map(sum));
  const height = (count) => (count / tallest) * (floor - top);
  svg.setAttribute("viewBox", `0 0 ${width} 228`);

  const step = roundBelow(Math.max(tallest / 2, 1));
  for (let count = 0; count <= tallest; count += step) {
    const y = floor - height(count);
    add(svg, "line", { class: "grid", x1: left, x2: right, y1: y, y2: y });
    add(svg, "text", { class: "end", x: left - 6, y: y + 4 }, number(count));
  }
  for (let bin = LOWEST; bin <= Math.min(HIGHEST, 100); bin += 10) {
    add(svg, "text", { class: "middle", x: x(bin), y: floor + 17 }, (bin / 100).toFixed(1));
  }
  add(svg, "text", { class: "middle", x: (left + right) / 2, y: 225 }, "Frames by quality");
  for (const bin of occupied) {
    let y = floor;
    data.histogram[bin].forEach((count, index) => {
      y -= height(count);
      const box = { x: x(bin) + 1, y, width: x(1) - x(0) - 2, height: height(count) };
      add(svg, "rect", { class: VERDICTS[index], ...box });
    });
  }
  const veil = add(svg, "rect", { class: "veil", x: left, y: top, height: floor - top });
  const handle = add(svg, "g", { class: "handle" });
  add(handle, "line", { y1: 20, y2: floor });
  add(handle, "rect", { x: -30, y: 1, width: 60, height: 22, rx: 11 });
  const label = add(handle, "text", { class: "middle", y: 16 });
  return (cut) => {
    veil.setAttribute("width", x(cut) - left);
    handle.setAttribute("transform", `translate(${x(cut)})`);
    label.textContent = `‹ ${(cut / 100).toFixed(2)} ›`;
  };
}

function showSide(side, shots) {
  side.replaceChildren();
  if (!shots.length) add(side, "p", { class: "aside" }, "No frames.");
  for (const shot of shots) {
    const figure = add(side, "figure", { "data-quality": shot.quality });
    if (shot.problem) add(figure, "div", { class: "missing" }, `No picture: ${shot.problem}.`);
    else add(figure, "img", { src: data.pictures[shot.picture], alt: shot.key });
    const caption = add(figure, "figcaption", { title: shot.key });
    add(caption, "b", {}, `${(Math.floor(shot.quality * 1000) / 1000).toFixed(3)} `);
    add(caption, "bdi", {}, shot.key);
  }
}

function setUpCut(slider) {
  const moveTo = drawHistogram(one(".histogram svg"));
  const passing = (cut) => sum(data.histogram.slice(cut).map(([keep, review]) => keep + review));
  const total = passing(0);
  Object.assign(slider, { min: LOWEST, max: HIGHEST });
  slider.value = occupied.findLast((bin) => passing(bin) >= 0.8 * total);
  slider.oninput = () => {
    const cut = Math.min(slider.valueAsNumber, 100);
    const minimum = cut / 100;
    moveTo(cut);
    one("#cut-value").textContent = minimum.toFixed(2);
    one("#cut-summary").textContent =
      `A minimum of ${minimum.toFixed(2)} passes ${number(passing(cut))} of the ` +
      `${number(total)} frames that are not rejected, and leaves out ${number(total - passing(cut))}.`;
    showSide(one("#below"), data.ladder.filter((shot) => shot.quality < minimum).slice(-4));
    showSide(one("#above"), data.ladder.filter((shot) => shot.quality >= minimum).slice(0, 4));
  };
  slider.oninput();
}

all("#cut").forEach(setUpCut);
