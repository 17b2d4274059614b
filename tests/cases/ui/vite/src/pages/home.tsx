import { Hero } from "@/components/hero";

export default function Home() {
  return <Hero title="Plants for every window" />;
}
