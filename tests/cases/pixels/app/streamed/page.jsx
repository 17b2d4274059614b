import { Suspense } from "react";
import { Lively } from "../lively";

export const dynamic = "force-dynamic";

async function Slow({ children }) {
  await new Promise((wake) => setTimeout(wake, Math.random() * 400));
  return <section>{children}</section>;
}

export default function Streamed() {
  return (
    <>
      <Suspense fallback="waiting"><Slow>first part</Slow></Suspense>
      <Suspense fallback="waiting">
        <Slow>
          <Suspense fallback="waiting"><Slow>inner part<Lively /></Slow></Suspense>
        </Slow>
      </Suspense>
    </>
  );
}
