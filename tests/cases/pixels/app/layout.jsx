import Link from "next/link";
import "./styles.css";

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <Link href="/linked">Linked</Link>
        {children}
      </body>
    </html>
  );
}
