export default function Late() {
  return <p>imported at {performance.now()}</p>;
}
