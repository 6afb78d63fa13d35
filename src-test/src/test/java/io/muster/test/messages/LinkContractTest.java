package io.muster.test.messages;

import io.muster.test.LocalJob.Link;
import io.muster.test.OnLinks;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The one contract, on every link, with its own frames and with small ones. */
@ParameterizedClass(name = "{0} with frames of {1}")
@CsvSource({
  "IN_JVM, 64KiB", "SHARED_MEMORY, 64KiB", "TCP, 64KiB", "PEKKO, 64KiB",
  "IN_JVM, 1KiB", "SHARED_MEMORY, 1KiB", "TCP, 1KiB", "PEKKO, 1KiB"
})
class LinkContractTest extends OnLinks implements MatchingContract, DataContract, WaitingContract {
  @BeforeParameterizedClassInvocation
  static void start(Link link, String frameBytes) {
    startJob(link, frameBytes, 1, 2);
  }
}
