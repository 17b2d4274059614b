import { Button } from "@/components/ui/button";
import { Card, CardContent, CardTitle } from "@/components/ui/card";

export default function Pricing() {
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">Pricing</h1>
      <Card>
        <CardTitle>Monthly box</CardTitle>
        <CardContent>Three seedlings for 12 euros.</CardContent>
      </Card>
      <Button variant="outline">Subscribe</Button>
    </div>
  );
}
