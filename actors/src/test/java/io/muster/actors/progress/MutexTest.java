package io.muster.actors.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class MutexTest {
  private final Mutex mutex = new Mutex(() -> false);
  private int count;

  @Test
  void everyThreadGetsItsTurnsAndNoTwoOverlap() throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      threads.add(new Thread(() -> increment(20_000)));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    assertThat(count).isEqualTo(160_000);
    assertThat(mutex.isWanted()).isFalse();
  }

  private void increment(int times) {
    for (int i = 0; i < times; i++) {
      mutex.lock();
      int before = count;
      if (i % 500 == 0) {
        // Makes the others give up spinning.
        Thread.yield();
      }
      count = before + 1;
      mutex.unlock();
    }
  }

  @Test
  void anInterruptNeitherEndsTheWaitNorIsLost() throws InterruptedException {
    AtomicBoolean heldAndInterrupted = new AtomicBoolean();
    Thread waiter =
        new Thread(
            () -> {
              mutex.lock();
              heldAndInterrupted.set(mutex.isHeldByCaller() && Thread.interrupted());
              mutex.unlock();
            });
    mutex.lock();
    waiter.start();
    while (waiter.getState() != Thread.State.TIMED_WAITING) {
      Thread.yield();
    }
    waiter.interrupt();
    assertThat(mutex.isWanted()).isTrue();
    assertThat(heldAndInterrupted).isFalse();
    mutex.unlock();
    waiter.join();
    assertThat(heldAndInterrupted).isTrue();
  }

  @Test
  void aLockThatMayBeLostIsTakenFromItsHolderWhoseUnlockThenDoesNothing() {
    Mutex lost = new Mutex(() -> true);
    lost.lock();
    lost.lock();
    CompletableFuture.runAsync(lost::lock, body -> new Thread(body).start()).join();
    assertThat(lost.isHeldByCaller()).isFalse();
    lost.unlock();
    assertThat(lost.tryLock()).isFalse();
  }

  @Test
  void theHolderKeepsItUntilItHasUnlockedAsOftenAsItLocked() {
    mutex.lock();
    mutex.lock();
    mutex.unlock();
    assertThat(mutex.isHeldByCaller()).isTrue();
    mutex.unlock();
    assertThat(mutex.isHeldByCaller()).isFalse();
  }
}
