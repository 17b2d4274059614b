export const dynamic = "force-dynamic";

export async function GET() {
  await new Promise((wake) => setTimeout(wake, 200 + Math.random() * 300));
  return Response.json("fetched");
}
