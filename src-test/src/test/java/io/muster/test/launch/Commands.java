package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Runs the system's commands for a test, and waits for what only polling can see. */
public final class Commands {
  private static final long POLL_MILLIS = 20;

  private Commands() {}

  public static String run(String... command) {
    return run(List.of(command));
  }

  /** Returns what the command printed, and fails unless it exits with 0. */
  public static String run(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      try {
        process.getOutputStream().close();
        Transcript output = Transcript.of(process.getInputStream());
        assertThat(process.waitFor(Launch.DEADLINE.toSeconds(), TimeUnit.SECONDS))
            .as("%s ends", command)
            .isTrue();
        output.awaitEnd(Launch.DEADLINE);
        assertThat(process.exitValue()).as("%s printed %s", command, output.tail()).isZero();
        return output.text();
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(command + " could not be run", e);
    }
  }

  /** Tells whether the condition came true within {@link Launch#DEADLINE}. */
  public static boolean eventually(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Launch.DEADLINE.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        if (System.nanoTime() - deadline > 0) {
          return false;
        }
        Thread.sleep(POLL_MILLIS);
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
