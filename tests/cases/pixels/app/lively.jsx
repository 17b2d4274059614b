"use client";
import dynamic from "next/dynamic";
import { useEffect, useRef, useState } from "react";

const Late = dynamic(() => import("./late"), { ssr: false, loading: () => <p>waiting</p> });

export function Lively() {
  const box = useRef(null);
  const [shown, setShown] = useState({});
  useEffect(() => {
    const show = (values) => setShown((earlier) => ({ ...earlier, ...values }));
    let [frames, ticks] = [0, 0];
    const frame = () => (show({ frames: ++frames }), requestAnimationFrame(frame));
    frame();
    box.current.animate({ translate: ["0", "200px"] }, { duration: 900, iterations: Infinity });
    setInterval(() => show({ ticks: ++ticks, clock: new Date().toISOString() }), 100);
    setTimeout(() => show({ timer: "fired" }), 450);
    show({ random: Math.random(), id: crypto.randomUUID() });
    show({ bytes: crypto.getRandomValues(new Uint8Array(4)).join() });
    fetch("/api/slow")
      .then((response) => response.json())
      .then((data) => show({ data, fetchedAt: performance.now() }));
  }, []);
  return (
    <>
      <div className="box spin" />
      <div className="box appear" />
      <div className="box" ref={box} />
      <input autoFocus />
      {Object.keys(shown).sort().map((name) => <p key={name}>{name} {shown[name]}</p>)}
      {shown.timer && <Late />}
    </>
  );
}
