"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const VERDICTS = ["keep", "review", "reject"];

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const number = (count) => count.toLocaleString("en");

// Text only ever enters the page as textContent, so no file name can become markup.
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// The largest of 1, 2, 5, 10, 20 and so on that is no more than `limit`.
function roundBelow(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) ?? 1);
}

// The hundredths of quality that all charts span.
const occupied = data.histogram.flatMap((counts, bin) => (sum(counts) ? [bin] : []));
const LOWEST = Math.min(Math.floor((occupied[0] ?? 0) / 10) * 10, 90);
const HIGHEST = Math.ceil(((occupied.at(-1) ?? 99) + 1) / 10) * 10;

for (const image of all("img[data-picture]")) image.src = data.pictures[image.dataset.picture];

for (const pair of all(".pair")) {
  const slider = one("input", pair);
  slider.oninput = () => pair.style.setProperty("--split", `${slider.value}%`);
  slider.oninput();
}
