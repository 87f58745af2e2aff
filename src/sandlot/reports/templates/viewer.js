"use strict";

const PIXELS = 1120;

function startReplay(root) {
  const find = (selector) => root.querySelector(selector);
  const footage = JSON.parse(find("script").textContent);
  const [canvas, playButton, scrub, speed, seatPicker] =
    ["canvas", ".play", ".scrub", ".speed", ".seat"].map(find);
  const [left, top, right, bottom] = footage.bounds;
  const scale = PIXELS / (right - left);
  const last = footage.frames.length - 1;
  canvas.width = PIXELS;
  canvas.height = Math.round((bottom - top) * scale);
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
  let time = 0; // in ticks, with a fraction while playing
  let animation = null;

  const pictures = new Map();
  function drawPicture(address, [x, y, farX, farY]) {
    if (!pictures.has(address)) {
      pictures.set(address, Object.assign(new Image(), { src: address, onload: show }));
    }
    pen.drawImage(pictures.get(address), x, y, farX - x, farY - y);
  }

  function drawShape([colour, radius, , ...points]) {
    if (colour.startsWith("data:")) return drawPicture(colour, points);
    pen.beginPath();
    pen.fillStyle = pen.strokeStyle = colour;
    if (points.length === 2) pen.arc(points[0], points[1], radius, 0, 2 * Math.PI);
    else for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
    pen.lineWidth = 2 * radius;
    if (points.length === 4) pen.stroke();
    else pen.fill();
  }

  // The circle round a shape, as [x, y, radius].
  function extent([, radius, , ...points]) {
    const mean = (start) =>
      points.filter((_, i) => i % 2 === start).reduce((a, b) => a + b) / (points.length / 2);
    const [x, y] = [mean(0), mean(1)];
    return [x, y, radius + Math.hypot(points[0] - x, points[1] - y)];
  }

  function show() {
    const tick = Math.floor(time);
    const { shapes } = footage.frames[tick];
    const seat = seatPicker.value === "" ? -1 : Number(seatPicker.value);
    pen.fillStyle = footage.colour;
    pen.fillRect(left, top, right - left, bottom - top);
    footage.backdrop.forEach(drawShape);
    shapes.forEach(drawShape);
    const picked = shapes.find((shape) => shape[2] === seat);
    if (picked) {
      const [x, y, radius] = extent(picked);
      pen.beginPath();
      pen.arc(x, y, radius + 6 / scale, 0, 2 * Math.PI);
      pen.strokeStyle = "#ff3fd1";
      pen.lineWidth = 6 / scale;
      pen.stroke();
    }
    scrub.value = tick;
    find(".tick").textContent = `tick ${tick} / ${last}`;
    explain(seat, tick);
  }

  function explain(seat, tick) {
    const rows = find(".senses tbody");
    rows.replaceChildren();
    find(".choice").textContent = "";
    if (seat < 0) return;
    const { role, player } = footage.seats[seat];
    const lines = [`Played by ${player}`, `Reward so far: ${footage.frames[tick].rewards[seat]}`];
    let when = tick;
    while (when >= 0 && !footage.frames[when].decisions[seat]) when--;
    if (when < 0) lines.push("Has not yet had to decide.");
    else {
      const [action, ...values] = footage.frames[when].decisions[seat];
      lines.push(`At tick ${when} it chose “${footage.roles[role].actions[Array.isArray(action) ? -1 : action] ?? action.join(", ")}”, sensing:`);
      footage.roles[role].features.forEach(([name, unit], index) => {
        const row = rows.insertRow();
        for (const text of [name, values[index], unit]) row.insertCell().textContent = text;
      });
    }
    find(".choice").textContent = lines.join("\n");
  }

  function pause() {
    cancelAnimationFrame(animation);
    animation = null;
    playButton.textContent = "Play";
  }

  function play() {
    if (time >= last) time = 0;
    playButton.textContent = "Pause";
    let before = null;
    const advance = (now) => {
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25); // a hidden tab stands still
      const shown = Math.floor(time);
      before = now;
      time = Math.min(last, time + seconds * footage.rate * Number(speed.value));
      if (Math.floor(time) !== shown) show();
      if (time < last) animation = requestAnimationFrame(advance);
      else pause();
    };
    animation = requestAnimationFrame(advance);
    show();
  }

  function goTo(tick) {
    pause();
    time = Math.max(0, Math.min(last, tick));
    show();
  }

  function changeSpeed(steps) {
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + steps));
  }

  const toggle = () => (animation === null ? play() : pause());
  const keys = {
    " ": toggle,
    ArrowLeft: () => goTo(Math.floor(time) - 1),
    ArrowRight: () => goTo(Math.floor(time) + 1),
    Home: () => goTo(0),
    End: () => goTo(last),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
  };

  playButton.addEventListener("click", toggle);
  scrub.addEventListener("input", () => goTo(Number(scrub.value)));
  seatPicker.addEventListener("change", show);
  root.addEventListener("keydown", (event) => {
    const isOthers = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select");
    if (isOthers || !(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]();
  });
  canvas.addEventListener("click", (event) => {
    const x = left + (event.offsetX / canvas.clientWidth) * (right - left);
    const y = top + (event.offsetY / canvas.clientHeight) * (bottom - top);
    let [nearest, least] = ["", Infinity];
    for (const shape of footage.frames[Math.floor(time)].shapes) {
      const [centreX, centreY, radius] = extent(shape);
      const distance = Math.hypot(centreX - x, centreY - y);
      if (shape[2] !== null && distance < Math.min(least, radius + 20 / scale)) {
        [nearest, least] = [shape[2], distance];
      }
    }
    seatPicker.value = nearest;
    show();
  });
  show();
}

document.querySelectorAll(".replay").forEach(startReplay);
document.querySelector("h1 + .replay")?.focus({ preventScroll: true });
