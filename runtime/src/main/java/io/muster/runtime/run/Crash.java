package io.muster.runtime.run;

/** Unwinds the threads of a rank that has called {@code crash} in a JVM that must live on. */
public final class Crash extends Error {
  private static final long serialVersionUID = 1L;

  public Crash(int id) {
    super("rank " + id + " has crashed");
  }
}
