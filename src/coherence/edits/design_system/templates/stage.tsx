import { Component, Suspense, useEffect, useState } from "react";
import type { ComponentType, ReactNode } from "react";
import type { Part, Preview } from "./types";

type Loaded = { Shown?: ComponentType<Record<string, unknown>>; error?: string };

function Failure({ name, error }: { name: string; error: string }) {
  useEffect(() => console.error(`The preview of ${name} failed. ${error}`), [name, error]);
  return <p className="cohds-failure">This preview failed. {error}</p>;
}

class Boundary extends Component<{ name: string; children: ReactNode }, { error: string }> {
  override state = { error: "" };

  override render() {
    const { name, children } = this.props;
    return this.state.error ? <Failure name={name} error={this.state.error} /> : children;
  }
}

// Not a member, whose keyword is also a Tailwind class.
Object.assign(Boundary, {
  getDerivedStateFromError: (error: unknown) => ({ error: String(error) || "Error" }),
});

// It loads in the browser only, so a preview that throws cannot fail the build.
export function Stage({ part, preview }: { part: Part; preview: Preview }) {
  const [{ Shown, error }, setLoaded] = useState<Loaded>({});
  useEffect(() => {
    preview.load().then(
      (found) => setLoaded({ Shown: found as NonNullable<Loaded["Shown"]> }),
      (cause: unknown) => setLoaded({ error: String(cause) || "Error" }),
    );
  }, [preview]);
  return (
    <div className="cohds-stage" data-preview={part.name}>
      {error && <Failure name={part.name} error={error} />}
      <Boundary name={part.name}>
        <Suspense>
          {Shown && !preview.bare && <Shown />}
          {Shown &&
            preview.bare &&
            part.variants.map(({ name, values }) => (
              <div key={name} className="cohds-samples">
                {values.map((value) => (
                  <figure key={value}>
                    <Shown {...{ [name]: value === "true" || (value !== "false" && value) }}>
                      {value.startsWith("icon") ? "+" : part.name}
                    </Shown>
                    <figcaption>{`${name}=${value}`}</figcaption>
                  </figure>
                ))}
              </div>
            ))}
        </Suspense>
      </Boundary>
    </div>
  );
}
