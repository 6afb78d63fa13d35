package io.muster.actors.membership;

import io.muster.runtime.recovery.MembershipMessage;
import io.muster.runtime.recovery.Quorum;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Puts a {@link Quorum} on the clock, for a job without a launcher. The side that has no majority
 * gives up before the other side goes on. Only the membership actor may call it.
 */
public final class QuorumTimer {
  private final Quorum quorum;
  private final long patienceNanos;
  private final Consumer<Set<Integer>> exclude;
  private final Consumer<Set<Integer>> lose;
  private final Map<Integer, Long> diedAt = new HashMap<>();
  private long proposedAt;

  public QuorumTimer(
      int self,
      Set<Integer> jvms,
      Duration silenceTimeout,
      BiConsumer<Integer, MembershipMessage> send,
      Consumer<Set<Integer>> exclude,
      Consumer<Set<Integer>> lose) {
    this.quorum = new Quorum(self, jvms, send);
    this.patienceNanos = silenceTimeout.toNanos() / 5;
    this.exclude = exclude;
    this.lose = lose;
  }

  public void add(int jvm) {
    quorum.add(jvm);
  }

  public void onSilence(Set<Integer> jvms, long nowNanos) {
    if (quorum.propose(jvms)) {
      proposedAt = nowNanos;
    }
  }

  public void onMessage(int source, MembershipMessage message) {
    if (message instanceof MembershipMessage.Exclude request) {
      quorum.onExclude(source, request);
    } else if (message instanceof MembershipMessage.Approve approval) {
      quorum.onApprove(source, approval);
    }
  }

  /** A JVM may have backed the other side before it died, so it counts until that vote is over. */
  public void onDeath(int jvm, long nowNanos) {
    if (quorum.undecided().contains(jvm)) {
      quorum.onDeath(jvm);
    } else {
      diedAt.put(jvm, nowNanos);
    }
  }

  public void tick(long nowNanos) {
    for (Map.Entry<Integer, Long> death : Map.copyOf(diedAt).entrySet()) {
      if (nowNanos - death.getValue() >= 3 * patienceNanos) {
        diedAt.remove(death.getKey());
        quorum.onDeath(death.getKey());
      }
    }
    Set<Integer> undecided = quorum.undecided();
    long waited = nowNanos - proposedAt;
    if (diedAt.keySet().containsAll(undecided) || waited < patienceNanos) {
      return;
    }
    if (!quorum.isCarried()) {
      lose.accept(undecided);
    } else if (waited >= 2 * patienceNanos) {
      exclude.accept(undecided);
    }
  }
}
