// The same random numbers on every visit.

let seed = 0;

// Called as the clock moves, so that one draw more or less does not shift all later ones.
function reseed(time) {
  seed = Math.imul(time + 1, 0x2c1b3c6d);
}

function draw() {
  seed = (seed + 0x9e3779b9) | 0;
  let bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

Math.random = () => draw() / 2 ** 32;

Crypto.prototype.getRandomValues = (array) => {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let at = 0; at < bytes.length; at++) bytes[at] = draw();
  return array;
};

Crypto.prototype.randomUUID = () =>
  "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) =>
    (place === "x" ? draw() % 16 : 8 + (draw() % 4)).toString(16),
  );
