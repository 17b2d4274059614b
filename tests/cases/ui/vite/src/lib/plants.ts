export type Plant = { slug: string; name: string; care: string };

export const plants: Plant[] = [
  { slug: "fern", name: "Fern", care: "Shade and damp soil." },
  { slug: "sage", name: "Sage", care: "Full sun and little water." },
  { slug: "ivy", name: "Ivy", care: "Anything, anywhere." },
];
