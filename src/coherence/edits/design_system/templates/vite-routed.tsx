import { MemoryRouter } from $router;
import View from "./view";

// Previews may hold links, which need a router.
export default function Routed() {
  return (
    <MemoryRouter>
      <View />
    </MemoryRouter>
  );
}
