/** What a cart costs, in cents. Each item is { name, price, quantity }. */
export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}
