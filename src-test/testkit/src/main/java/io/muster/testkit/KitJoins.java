package io.muster.testkit;

import io.muster.runtime.membership.Admissions;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Brings JVMs in, new or restarted, through the job's own admission protocol. */
final class KitJoins {
  private static final long RETRY_MILLIS = 10;

  private final Nodes nodes;
  private final Duration timeout;

  KitJoins(Nodes nodes, Duration timeout) {
    this.nodes = nodes;
    this.timeout = timeout;
  }

  /** One at a time, so that the job gives out indexes in the order in which the nodes start. */
  synchronized void restart(int jvm) {
    KitNode old = nodes.get(jvm);
    if (nodes.live().stream().allMatch(node -> node.jvm == jvm)) {
      throw new IllegalStateException("no other JVM is left in the job to let JVM " + jvm + " in");
    }
    nodes.killIfUnwell(old);
    old.node().close();
    admit(nodes.replace(old));
  }

  synchronized int add() {
    KitNode fresh = nodes.add();
    admit(fresh);
    return fresh.jvm;
  }

  private void admit(KitNode fresh) {
    int jvm = fresh.jvm;
    boolean joined = false;
    try {
      join(fresh, System.nanoTime() + timeout.toNanos());
      joined = true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("interrupted while JVM " + jvm + " was joining", e);
    } catch (ExecutionException | TimeoutException e) {
      throw new AssertionError(
          "JVM %s has not joined within the kit's timeout of %s"
              .formatted(jvm, Setting.describe(timeout)),
          e);
    } finally {
      if (!joined) {
        nodes.killUnlessClosed(fresh);
      }
    }
  }

  private void join(KitNode fresh, long deadlineNanos)
      throws InterruptedException, ExecutionException, TimeoutException {
    while (true) {
      Admissions.Answer answer = await(nodes.apply(fresh), deadlineNanos);
      if (answer instanceof Admissions.Welcome welcome) {
        if (welcome.jvm() != fresh.index) {
          throw new IllegalStateException(
              "JVM %s cannot join, as a fault has cut an admission short".formatted(fresh.jvm));
        }
        await(fresh.node().join(welcome.view()), deadlineNanos);
        return;
      } else if (System.nanoTime() - deadlineNanos >= 0) {
        throw new TimeoutException(answer.toString());
      }
      // Its predecessor, or an older member, has yet to be declared dead.
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private static <T> T await(CompletableFuture<T> future, long deadlineNanos)
      throws InterruptedException, ExecutionException, TimeoutException {
    return future.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
  }
}
