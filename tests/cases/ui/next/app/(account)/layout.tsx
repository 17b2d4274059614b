import type { ReactNode } from "react";

export default function AccountLayout({ children }: { children: ReactNode }) {
  return (
    <section>
      <p className="mb-4 text-sm text-muted-foreground">Your account</p>
      {children}
    </section>
  );
}
