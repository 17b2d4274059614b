const steps = [
  ["Ask", "Start your coding agent in this folder, and describe the page that you want."],
  ["Verify", "It declares its files, then each page is compared before and after in a browser."],
  ["Keep or undo", "Read the verdict. Any edit can be rolled back to the byte."],
];

export default function Welcome() {
  return (
    <main className="mx-auto flex min-h-screen max-w-3xl flex-col justify-center gap-10 p-6">
      <div className="space-y-3">
        <h1 className="text-5xl font-semibold tracking-tight">Welcome</h1>
        <p className="text-lg text-muted-foreground">
          Your application is running. This page is <code>app/page.tsx</code>.
        </p>
      </div>
      <ol className="grid gap-4 sm:grid-cols-3">
        {steps.map(([title, text], index) => (
          <li key={title} className="space-y-2 rounded-lg border border-border p-5">
            <span className="flex size-7 items-center justify-center rounded-full bg-primary text-sm text-primary-foreground">
              {index + 1}
            </span>
            <h2 className="font-medium">{title}</h2>
            <p className="text-sm text-muted-foreground">{text}</p>
          </li>
        ))}
      </ol>
    </main>
  );
}
