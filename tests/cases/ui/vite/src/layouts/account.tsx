import { Outlet } from "react-router";

export default function AccountLayout() {
  return (
    <section>
      <p className="mb-4 text-sm text-muted-foreground">Your account</p>
      <Outlet />
    </section>
  );
}
