package io.muster.examples;

import io.muster.Communicator;
import java.io.PrintStream;

/** The last line of an example that checks its own answer. */
public final class Verdict {
  private Verdict() {}

  /** On rank 0, prints {@code VERIFIED}, or prints {@code FAILED} and fails the job. */
  public static void announce(Communicator world, PrintStream out, boolean correct, String claim) {
    if (world.rank() != 0) {
      return;
    }
    out.println(correct ? "VERIFIED" : "FAILED");
    if (!correct) {
      throw new IllegalStateException("wrong answer: expected " + claim);
    }
  }
}
