export function Footer() {
  return (
    <footer className="border-t border-border p-4 text-sm text-muted-foreground">
      Fernhouse, a nursery that does not exist.
    </footer>
  );
}
