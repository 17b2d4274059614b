import { Badge } from "@/components/ui/badge";
import { Card, CardContent, CardTitle } from "@/components/ui/card";

export default function Orders() {
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">Orders</h1>
      <Card>
        <CardTitle>Order 1042</CardTitle>
        <CardContent>
          <Badge>Shipped</Badge>
        </CardContent>
      </Card>
    </div>
  );
}
