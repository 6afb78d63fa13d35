package io.muster.test;

import io.muster.test.LocalJob.Link;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Scenarios on 8 ranks: with the default frames, then with 1 KiB frames on every link. */
@ParameterizedClass(name = "{0}, frames of {1}")
@CsvSource({"IN_JVM, 64KiB", "IN_JVM, 1KiB", "SHARED_MEMORY, 1KiB", "TCP, 1KiB", "PEKKO, 1KiB"})
public abstract class FrameScenarios {
  /** Ranks 0 to 2 share a node, and so do 3 to 7. */
  protected static LocalJob job;

  @Parameter(0)
  protected Link link;

  @Parameter(1)
  protected String frameBytes;

  @BeforeParameterizedClassInvocation
  public static void startJob(Link link, String frameBytes) {
    job = LocalJob.start(link, Map.of("muster.frame-bytes", frameBytes), null, 3, 5);
  }

  @AfterParameterizedClassInvocation
  public static void closeJob() {
    job.close();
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
