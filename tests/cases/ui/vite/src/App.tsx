import { Route, Routes } from "react-router";
import AccountLayout from "@/layouts/account";
import RootLayout from "@/layouts/root";
import About from "@/pages/about";
import Home from "@/pages/home";
import Orders from "@/pages/orders";
import PlantPage from "@/pages/plant";
import Plants from "@/pages/plants";
import Pricing from "@/pages/pricing";
import Settings from "@/pages/settings";
import Terms from "@/pages/terms";

export default function App() {
  return (
    <Routes>
      <Route element={<RootLayout />}>
        <Route index element={<Home />} />
        <Route path="about" element={<About />} />
        <Route path="terms" element={<Terms />} />
        <Route path="pricing" element={<Pricing />} />
        <Route path="plants">
          <Route index element={<Plants />} />
          <Route path=":slug" element={<PlantPage />} />
        </Route>
        <Route element={<AccountLayout />}>
          <Route path="orders" element={<Orders />} />
          <Route path="settings" element={<Settings />} />
        </Route>
      </Route>
    </Routes>
  );
}
