package io.muster.actors.membership;

import io.muster.runtime.recovery.MembershipSignal;
import io.muster.runtime.recovery.Quorum;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Puts a {@link Quorum} on the clock, for a job without a launcher. The side that has no majority
 * gives up before the other side goes on. Only the membership actor may call it.
 */
final class Arbiter {
  private final Quorum quorum;
  private final long patienceNanos;
  private final Consumer<Set<Integer>> exclude;
  private final Consumer<Set<Integer>> lose;
  private long proposedAt;

  Arbiter(
      int self,
      Set<Integer> jvms,
      Duration silenceTimeout,
      BiConsumer<Integer, MembershipSignal> send,
      Consumer<Set<Integer>> exclude,
      Consumer<Set<Integer>> lose) {
    this.quorum = new Quorum(self, jvms, send);
    this.patienceNanos = silenceTimeout.toNanos() / 5;
    this.exclude = exclude;
    this.lose = lose;
  }

  void onSilence(Set<Integer> jvms) {
    if (quorum.propose(jvms)) {
      proposedAt = System.nanoTime();
    }
  }

  void onSignal(int source, MembershipSignal signal) {
    if (signal instanceof MembershipSignal.Exclude request) {
      quorum.onExclude(source, request);
    } else if (signal instanceof MembershipSignal.Consent consent) {
      quorum.onConsent(source, consent);
    }
  }

  void onDeath(int jvm) {
    quorum.onDeath(jvm);
  }

  void tick() {
    Set<Integer> undecided = quorum.undecided();
    long waited = System.nanoTime() - proposedAt;
    if (undecided.isEmpty() || waited < patienceNanos) {
      return;
    }
    if (!quorum.isCarried()) {
      lose.accept(undecided);
    } else if (waited >= 2 * patienceNanos) {
      exclude.accept(undecided);
    }
  }
}
