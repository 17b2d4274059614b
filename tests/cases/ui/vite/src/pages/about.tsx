export default function About() {
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">About</h1>
      <p>We grow plants slowly.</p>
    </div>
  );
}
