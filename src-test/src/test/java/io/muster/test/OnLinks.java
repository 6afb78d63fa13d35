package io.muster.test;

import io.muster.test.LocalJob.Link;
import java.util.Map;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;

/** A parameterized class whose tests share one job for each link and frame size that it lists. */
public abstract class OnLinks {
  protected static LocalJob job;

  @Parameter(0)
  protected Link link;

  @Parameter(1)
  protected String frameBytes;

  /** Call it before each invocation of the class. */
  protected static void startJob(Link link, String frameBytes, int... ranksByNode) {
    job = LocalJob.start(link, Map.of("muster.frame-bytes", frameBytes), null, ranksByNode);
  }

  @AfterParameterizedClassInvocation
  public static void closeJob() {
    job.close();
  }

  public LocalJob job() {
    return job;
  }
}
