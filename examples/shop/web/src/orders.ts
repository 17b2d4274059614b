import { request } from "./api";

export interface Order {
  id: number;
  item: string;
  cents: number;
  receipt: string | null;
}

export function listOrders(): Promise<Order[]> {
  return request("GET", "/orders");
}

export function payOrder(order: Order): Promise<{ receipt: string }> {
  return request("POST", `/orders/${order.id}/payment`);
}
