import { notFound } from "next/navigation";
import { Badge } from "@/components/ui/badge";
import { plants } from "@/lib/plants";

export default async function PlantPage({ params }: PageProps<"/plants/[slug]">) {
  const { slug } = await params;
  const plant = plants.find((each) => each.slug === slug);
  if (!plant) notFound();
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">{plant.name}</h1>
      <Badge variant="muted">In stock</Badge>
      <p>{plant.care}</p>
    </div>
  );
}
