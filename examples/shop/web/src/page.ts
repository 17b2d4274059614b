import { listOrders, payOrder, type Order } from "./orders";

function row(order: Order): HTMLElement {
  const pay = document.createElement("button");
  pay.textContent = `Pay ${(order.cents / 100).toFixed(2)}`;
  pay.onclick = () => payOrder(order).then(showOrders);
  const line = document.createElement("p");
  line.append(`${order.item} `, order.receipt ? "(paid)" : pay);
  return line;
}

async function showOrders(): Promise<void> {
  document.body.replaceChildren(...(await listOrders()).map(row));
}

await showOrders();
