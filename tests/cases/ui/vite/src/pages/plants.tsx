import { Link } from "react-router";
import { Card, CardContent, CardTitle } from "@/components/ui/card";
import { plants } from "@/lib/plants";

export default function Plants() {
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">Plants</h1>
      {plants.map((plant) => (
        <Card key={plant.slug}>
          <CardTitle>
            <Link to={`/plants/${plant.slug}`}>{plant.name}</Link>
          </CardTitle>
          <CardContent>{plant.care}</CardContent>
        </Card>
      ))}
    </div>
  );
}
