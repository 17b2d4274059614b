import { Button } from "@/components/ui/button";

export function Hero({ title }: { title: string }) {
  return (
    <section className="rounded-lg bg-muted p-8">
      <h1 className="mb-4 text-4xl font-bold">{title}</h1>
      <Button>Start a garden</Button>
    </section>
  );
}
