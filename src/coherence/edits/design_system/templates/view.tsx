import type { ReactNode } from "react";
import { stored } from "./data";
import { previews } from "./previews";
import { Stage } from "./stage";
import type { Data, Edit, Part, Token } from "./types";
import "./view.css";

// Each word of the data starts with an underscore, so that Tailwind finds no class in it.
const data = JSON.parse(JSON.stringify(stored), (_key, value: unknown) =>
  typeof value === "string" ? value.replace(/_(?=[A-Za-z])/g, "") : value,
) as Data;

function Chips({ items, none }: { items: string[]; none: string }) {
  return (
    <span className="cohds-chips">
      {items.map((item) => (
        <code key={item}>{item}</code>
      ))}
      {items.length === 0 && <span className="cohds-quiet">{none}</span>}
    </span>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="cohds-fact">
      <span className="cohds-quiet">{label}</span>
      <div>{children}</div>
    </div>
  );
}

function TokenCard({ token }: { token: Token }) {
  return (
    <article className="cohds-token" title={token.place}>
      {token.lightColour && (
        <div className="cohds-swatch">
          <span style={{ background: token.lightColour }} />
          {token.darkColour && <span style={{ background: token.darkColour }} />}
        </div>
      )}
      <div className="cohds-body">
        <code className="cohds-name">{token.name}</code>
        <code className="cohds-quiet">{token.light}</code>
        {token.dark && <code className="cohds-quiet">{`dark: ${token.dark}`}</code>}
        <Chips items={token.users} none="No component uses it" />
      </div>
    </article>
  );
}

function PartCard({ part }: { part: Part }) {
  const preview = previews[data.components.indexOf(part)];
  return (
    <article className="cohds-part" id={part.id || undefined}>
      <div className="cohds-heading">
        <h3>{part.name}</h3>
        <Chips items={[part.id || "no ID", part.kind]} none="" />
        <code className="cohds-quiet">{part.place}</code>
      </div>
      {preview ? (
        <Stage part={part} preview={preview} />
      ) : (
        <p className="cohds-note">{part.note}</p>
      )}
      <div className="cohds-body">
        {part.parts.length > 0 && (
          <Fact label="Parts">
            <Chips items={part.parts} none="" />
          </Fact>
        )}
        {part.variants.map(({ name, values }) => (
          <Fact key={name} label={name}>
            <Chips items={values} none="" />
          </Fact>
        ))}
        {part.props.length > 0 && (
          <Fact label="Props">
            <Chips
              items={part.props.map(
                ({ name, type, required }) => `${name}${required ? "" : "?"}${type && `: ${type}`}`,
              )}
              none=""
            />
          </Fact>
        )}
        <Fact label="Routes">
          <Chips items={part.routes} none="On no route" />
        </Fact>
        <Fact label="Used by">
          <Chips items={part.files} none="No file" />
        </Fact>
      </div>
    </article>
  );
}

function EditRow({ edit }: { edit: Edit }) {
  return (
    <article className="cohds-edit">
      <div className="cohds-heading">
        <h3>{edit.request}</h3>
        <code className="cohds-quiet">{`${edit.scope} · ${edit.id}`}</code>
      </div>
      <Chips items={edit.files} none="" />
    </article>
  );
}

function Topic({ title, size, children }: { title: string; size: number; children: ReactNode }) {
  return (
    <section className="cohds-topic" id={title.toLowerCase()}>
      <h2>
        {title} <span className="cohds-quiet">{size}</span>
      </h2>
      {size > 0 ? children : <p className="cohds-quiet">None yet.</p>}
    </section>
  );
}

export default function View() {
  return (
    <div className="cohds-root">
      <div className="cohds-top">
        <h1>Design system</h1>
        <p className="cohds-quiet">
          Read from the source of this application, and kept current by every verified edit.
        </p>
        <div className="cohds-links">
          {["Tokens", "Components", "Rules", "History"].map((title) => (
            <a key={title} href={`#${title.toLowerCase()}`}>
              {title}
            </a>
          ))}
        </div>
      </div>
      <Topic title="Tokens" size={data.tokens.length}>
        {[true, false].map((isColour) => (
          <div key={String(isColour)} className="cohds-tokens">
            {data.tokens.map(
              (token, index) =>
                Boolean(token.lightColour) === isColour && <TokenCard key={index} token={token} />,
            )}
          </div>
        ))}
      </Topic>
      <Topic title="Components" size={data.components.length}>
        {data.components.map((part, index) => (
          <PartCard key={index} part={part} />
        ))}
      </Topic>
      <Topic title="Rules" size={data.rules.length}>
        <ol className="cohds-rules">
          {data.rules.map((rule) => (
            <li key={rule}>{rule}</li>
          ))}
        </ol>
      </Topic>
      <Topic title="History" size={data.history.length}>
        {data.history.map((edit) => (
          <EditRow key={edit.id} edit={edit} />
        ))}
      </Topic>
    </div>
  );
}
