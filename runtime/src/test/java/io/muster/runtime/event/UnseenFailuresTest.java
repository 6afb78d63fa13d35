package io.muster.runtime.event;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

class UnseenFailuresTest {
  private final UnseenFailures failures = new UnseenFailures();

  private Outcome fail(String message) {
    Outcome outcome = Outcome.failed(new IllegalArgumentException(message));
    outcome.countUnseen(failures, 1);
    return outcome;
  }

  @Test
  void theOldestFailureThatIsStillUnseenIsReported() {
    Outcome first = fail("first");
    Outcome second = fail("second");
    second.countUnseen(failures, 1);
    assertThat(failures.first().message()).isEqualTo("first");

    first.countUnseen(failures, -1);
    second.countUnseen(failures, -1);
    assertThat(failures.first().message()).isEqualTo("second");
    second.countUnseen(failures, -1);
    assertThat(failures.first()).isNull();
  }

  @Test
  void onceAFailureIsLostForGoodLaterOnesAreNotKept() {
    fail("dropped");
    WeakReference<String> later;
    do {
      String message = "later".repeat(2);
      later = new WeakReference<>(message);
      fail(message);
      message = null;
      ManagementFactory.getMemoryMXBean().gc();
    } while (later.get() != null);

    assertThat(failures.first().message()).isEqualTo("dropped");
  }
}
