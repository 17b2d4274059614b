import type { ReactNode } from "react";
$stylesheets
export default function DesignSystemLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
