package io.muster.mpi.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.mpi.core.Transfer.Started;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class HoldsTest {
  private final Holds holds = new Holds();
  private final AtomicInteger closes = new AtomicInteger();

  @Test
  void theLastRequestToEndClosesAFreedCommunicator() {
    Transfer once = Transfer.of(Started.COMPLETE).holding(holds);
    Transfer persistent = Transfer.persistent(() -> Started.COMPLETE).holding(holds);
    holds.releaseHandle(closes::incrementAndGet);
    holds.releaseHandle(closes::incrementAndGet);
    once.await();
    once.free();
    persistent.start();
    persistent.await();
    assertThat(closes).hasValue(0);
    persistent.free();
    assertThat(closes).hasValue(1);
  }

  @Test
  void freeingARequestThatIsDoneStillDeliversItsResult() {
    AtomicInteger deliveries = new AtomicInteger();
    Transfer.of(Started.COMPLETE.then(deliveries::incrementAndGet)).free();
    assertThat(deliveries).hasValue(1);
  }

  @Test
  @Timeout(30)
  void aRequestThatCannotBeFreedLetsGoOnceItIsGarbage() throws InterruptedException {
    freeWhileARequestExists();
    while (closes.get() == 0) {
      System.gc();
      Thread.sleep(1);
      new Holds().releaseHandle(() -> {});
    }
    assertThat(closes).hasValue(1);
  }

  private void freeWhileARequestExists() {
    Object request = new Object();
    holds.acquireUntilCollected(request);
    holds.releaseHandle(closes::incrementAndGet);
    try {
      assertThat(closes).hasValue(0);
    } finally {
      Reference.reachabilityFence(request);
    }
  }
}
