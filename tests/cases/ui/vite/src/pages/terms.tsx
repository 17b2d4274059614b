export default function Terms() {
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">Terms</h1>
      <p>Plants are sold as they are.</p>
    </div>
  );
}
