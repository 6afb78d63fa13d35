package io.muster.actors.threads;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.TestEngine;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TurnChainTest {
  private final UserThreads threads = new UserThreads(getClass().getClassLoader());
  private final TurnChain chain = threads.chain;
  private final BlockingQueue<Thread> ran = new LinkedBlockingQueue<>();

  @AfterEach
  void stop() {
    threads.stop(TestEngine.DEADLINE);
  }

  private Runnable noted(Runnable then) {
    return () -> {
      ran.add(Thread.currentThread());
      then.run();
    };
  }

  private Thread next() throws InterruptedException {
    return Objects.requireNonNull(ran.poll(1, TimeUnit.MINUTES));
  }

  @Test
  void twoTurnsAndAProgramShareOneThread() throws InterruptedException {
    Runnable program = noted(() -> {});
    chain.executeTurn(noted(() -> chain.executeTurn(noted(() -> chain.execute(program)))));

    assertThat(List.of(next(), next())).containsOnly(next());
  }

  @Test
  void nothingWaitsBehindAProgram() throws InterruptedException {
    Semaphore never = new Semaphore(0);
    Runnable blocked =
        () -> {
          chain.executeTurn(noted(() -> {}));
          never.acquireUninterruptibly();
        };
    chain.executeTurn(
        () -> {
          chain.execute(noted(blocked));
          chain.execute(noted(blocked));
        });

    List<Thread> all = List.of(next(), next(), next(), next());
    never.release(2);
    assertThat(Set.copyOf(all)).hasSizeGreaterThanOrEqualTo(3);
  }

  @Test
  void whatFollowsATurnThatThrowsStillRuns() throws InterruptedException {
    BlockingQueue<Throwable> thrown = new LinkedBlockingQueue<>();
    threads.onFailure((thread, failure) -> thrown.add(failure));
    chain.executeTurn(
        noted(
            () -> {
              chain.execute(noted(() -> {}));
              throw new StackOverflowError();
            }));

    assertThat(next()).isNotSameAs(next());
    assertThat(thrown.poll(1, TimeUnit.MINUTES)).isInstanceOf(StackOverflowError.class);
  }
}
