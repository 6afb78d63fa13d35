package io.muster.test.windows;

import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.Map;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass(name = "{0} with frames of {1}")
@CsvSource({
  "IN_JVM, 64KiB",
  "SHARED_MEMORY, 64KiB",
  "TCP, 64KiB",
  "PEKKO, 64KiB",
  "SHARED_MEMORY, 1KiB"
})
class WindowTest implements DynamicWindowContract, AccessContract, LockContract {
  private static LocalJob job;

  @Parameter(0)
  Link link;

  @Parameter(1)
  String frameBytes;

  @BeforeParameterizedClassInvocation
  static void start(Link link, String frameBytes) {
    job = LocalJob.start(link, Map.of("muster.frame-bytes", frameBytes), null, 1, RANKS - 1);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    job.close();
  }

  @Override
  public LocalJob job() {
    return job;
  }
}
