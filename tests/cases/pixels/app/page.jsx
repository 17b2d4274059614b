import { Lively } from "./lively";

export default function Home() {
  return <Lively />;
}
