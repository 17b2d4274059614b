import { Row } from "./row";

export const dynamic = "force-dynamic";

export default async function Page({ params }) {
  return <Row name={(await params).row} />;
}
