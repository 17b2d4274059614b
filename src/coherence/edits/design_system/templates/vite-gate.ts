/// <reference types="vite/client" />
import { Suspense, createElement, lazy } from "react";
import type { ReactNode } from "react";

// At any other address this returns the application as it is, and loads nothing more.
export function withDesignSystem(application: ReactNode): ReactNode {
  const base = new URL(import.meta.env.BASE_URL, location.origin).pathname;
  const here = location.pathname.replace(/\/$$/, "");
  if (here !== $url && here !== base.replace(/\/$$/, "") + $url) {
    return application;
  }
  return createElement(Suspense, null, createElement(lazy(() => import($page))));
}
