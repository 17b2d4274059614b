import { Outlet } from "react-router";
import { Footer } from "@/components/footer";
import { Header } from "@/components/header";

export default function RootLayout() {
  return (
    <>
      <Header />
      <main className="mx-auto max-w-3xl p-6">
        <Outlet />
      </main>
      <Footer />
    </>
  );
}
