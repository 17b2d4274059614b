import View from "./_coherence/view";

export const metadata = { title: "Design system", robots: "noindex" };

export default function DesignSystemPage() {
  return <View />;
}
