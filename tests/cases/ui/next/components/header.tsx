import Link from "next/link";

export function Header() {
  return (
    <header className="flex gap-4 border-b border-border p-4">
      <Link href="/" className="font-semibold">
        Fernhouse
      </Link>
      <Link href="/plants">Plants</Link>
      <Link href="/pricing">Pricing</Link>
      <Link href="/about">About</Link>
    </header>
  );
}
