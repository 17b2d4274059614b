"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";

export default function Settings() {
  const [reminds, setReminds] = useState(true);
  return (
    <div className="space-y-4">
      <h1 className="text-2xl font-bold">Settings</h1>
      <p>Reminders are {reminds ? "on" : "off"}.</p>
      <Button size="sm" onClick={() => setReminds(!reminds)}>
        Switch
      </Button>
    </div>
  );
}
