import { Link } from "react-router";

export function Header() {
  return (
    <header className="flex gap-4 border-b border-border p-4">
      <Link to="/" className="font-semibold">
        Fernhouse
      </Link>
      <Link to="/plants">Plants</Link>
      <Link to="/pricing">Pricing</Link>
      <Link to="/about">About</Link>
    </header>
  );
}
