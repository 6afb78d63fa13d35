package io.muster.test.messages;

import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.Map;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The one contract, on every link, with its own frames and with small ones. */
@ParameterizedClass(name = "{0} with frames of {1}")
@CsvSource({
  "IN_JVM, 64KiB", "SHARED_MEMORY, 64KiB", "TCP, 64KiB", "PEKKO, 64KiB",
  "IN_JVM, 1KiB", "SHARED_MEMORY, 1KiB", "TCP, 1KiB", "PEKKO, 1KiB"
})
class LinkContractTest implements MatchingContract, DataContract, WaitingContract {
  private static LocalJob job;

  @Parameter(0)
  Link link;

  @Parameter(1)
  String frameBytes;

  @BeforeParameterizedClassInvocation
  static void start(Link link, String frameBytes) {
    job = LocalJob.start(link, Map.of("muster.frame-bytes", frameBytes), null, 1, 2);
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
