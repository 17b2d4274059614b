export default function Linked() {
  return <h1>Linked</h1>;
}
