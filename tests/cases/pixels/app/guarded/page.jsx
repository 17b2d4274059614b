"use client";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useEffect } from "react";

export default function Guarded() {
  const router = useRouter();
  useEffect(() => void setTimeout(() => router.replace("/login"), 300), [router]);
  return <Link href="/login">Log in</Link>;
}
