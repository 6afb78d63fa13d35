package io.muster.test;

import io.muster.test.LocalJob.Link;
import java.util.Random;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Scenarios on 8 ranks: with the default frames, then with 1 KiB frames on every link. */
@ParameterizedClass(name = "{0}, frames of {1}")
@CsvSource({"IN_JVM, 64KiB", "IN_JVM, 1KiB", "SHARED_MEMORY, 1KiB", "TCP, 1KiB", "PEKKO, 1KiB"})
public abstract class FrameScenarios extends OnLinks {
  /** Ranks 0 to 2 share a node, and so do 3 to 7. */
  @BeforeParameterizedClassInvocation
  public static void start(Link link, String frameBytes) {
    startJob(link, frameBytes, 3, 5);
  }

  /** Returns an error text that fills many frames. */
  protected static String longText() {
    return "déjà vu, 100%s {\"and\": more}\n".repeat(1000);
  }

  protected static byte[] noise(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
