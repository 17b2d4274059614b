import { useParams } from "react-router";
import { Badge } from "@/components/ui/badge";
import { plants } from "@/lib/plants";

export default function PlantPage() {
  const { slug } = useParams();
  const plant = plants.find((each) => each.slug === slug);
  if (!plant) return <p>No such plant.</p>;
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">{plant.name}</h1>
      <Badge variant="muted">In stock</Badge>
      <p>{plant.care}</p>
    </div>
  );
}
