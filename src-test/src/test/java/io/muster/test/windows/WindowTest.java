package io.muster.test.windows;

import io.muster.test.LocalJob.Link;
import io.muster.test.OnLinks;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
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
class WindowTest extends OnLinks
    implements DynamicWindowContract, AccessContract, LockContract, AllocationContract {
  @BeforeParameterizedClassInvocation
  static void start(Link link, String frameBytes) {
    startJob(link, frameBytes, 1, RANKS - 1);
  }

  @Override
  public Link link() {
    return link;
  }
}
