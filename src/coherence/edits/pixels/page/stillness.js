// Stops all that moves by itself, and loads all that would wait to be scrolled to.

const handled = new WeakSet();

function* roots(root = document) {
  yield root;
  for (const element of root.querySelectorAll("*"))
    if (element.shadowRoot) yield* roots(element.shadowRoot);
}

const everywhere = (selector) => [...roots()].flatMap((r) => [...r.querySelectorAll(selector)]);

function isNew(thing) {
  return !handled.has(thing) && handled.add(thing);
}

function stopAnimation(animation) {
  const followsTime = animation.timeline instanceof DocumentTimeline;
  if (animation.playState !== "running" || !followsTime || !animation.playbackRate) return;
  if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) {
    animation.finish();
    needsFrame = true; // Its end is announced with the next frame.
  } else {
    animation.pause();
    animation.currentTime = 0;
  }
}

function stopVideo(video) {
  video.autoplay = false;
  if (!video.paused || video.currentTime) {
    video.pause();
    video.currentTime = 0;
    if (video.seeking) track(firstOf(video, "seeked", "error", "emptied"));
  }
  if (video.networkState === video.NETWORK_LOADING && video.readyState < 2 && isNew(video))
    track(firstOf(video, "loadeddata", "error", "emptied"), PATIENCE_MS / 3);
}

function loadImage(image) {
  if (image.loading === "lazy") image.loading = "eager";
  if (image.decoding !== "sync") image.decoding = "sync"; // Or it may be painted a frame late.
  if (!image.complete && isNew(image)) track(firstOf(image, "load", "error"));
}

function holdStill() {
  for (const root of roots()) {
    root.getAnimations().forEach(stopAnimation);
    root.querySelectorAll("video").forEach(stopVideo);
    root.querySelectorAll("img").forEach(loadImage);
    for (const frame of root.querySelectorAll("iframe[loading=lazy]")) frame.loading = "eager";
  }
  document.documentElement?.getBoundingClientRect(); // Fonts load once a layout needs them.
  if (document.fonts.status === "loading" && !gaveUp) track(document.fonts.ready);
}

// Pausing a video that is about to play would be reported as the page's own error.
HTMLMediaElement.prototype.play = () => RealPromise.resolve();
