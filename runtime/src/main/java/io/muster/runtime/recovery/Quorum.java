package io.muster.runtime.recovery;

import io.muster.runtime.recovery.MembershipMessage.Approve;
import io.muster.runtime.recovery.MembershipMessage.Exclude;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/**
 * Decides, in a job without a launcher, whether this JVM may go on without some that are silent.
 *
 * <p>It may if more than half of the JVMs that are not dead consent, or exactly half with the
 * lowest among them. A JVM that consents shuns those it has written off from then on, whatever they
 * ask. Any two such majorities share a JVM, so two sides never both go on, even if a third can
 * reach both. Only its owner's thread may call it.
 */
public final class Quorum {
  private final int self;
  private final SortedSet<Integer> voters;
  private final BiConsumer<Integer, MembershipMessage> send;
  private final Set<Integer> excluded = new TreeSet<>();
  private final Set<Integer> approving = new HashSet<>();
  private Set<Integer> proposed = Set.of();
  private int attempt;

  public Quorum(int self, Set<Integer> jvms, BiConsumer<Integer, MembershipMessage> send) {
    this.self = self;
    this.voters = new TreeSet<>(jvms);
    this.send = send;
  }

  /** Writes off some JVMs and asks the rest to; tells whether that began a new attempt. */
  public boolean propose(Set<Integer> silent) {
    excluded.addAll(silent);
    excluded.retainAll(voters);
    if (proposed.containsAll(excluded)) {
      return false;
    }
    proposed = Set.copyOf(excluded);
    approving.clear();
    approving.add(self);
    Exclude exclude = new Exclude(++attempt, List.copyOf(excluded));
    voters.stream()
        .filter(jvm -> jvm != self && !excluded.contains(jvm))
        .forEach(jvm -> send.accept(jvm, exclude));
    return true;
  }

  public void onExclude(int source, Exclude exclude) {
    if (voters.contains(source) && !excluded.contains(source) && !exclude.jvms().contains(self)) {
      excluded.addAll(exclude.jvms());
      send.accept(source, new Approve(exclude.attempt()));
    }
  }

  public void onApprove(int source, Approve approval) {
    if (approval.attempt() == attempt && !excluded.contains(source)) {
      approving.add(source);
    }
  }

  /** A newcomer counts from now on, in an attempt under way too. */
  public void add(int jvm) {
    if (voters.add(jvm) && !undecided().isEmpty()) {
      send.accept(jvm, new Exclude(attempt, List.copyOf(proposed)));
    }
  }

  /** A dead JVM counts on neither side. */
  public void onDeath(int jvm) {
    voters.remove(jvm);
    approving.remove(jvm);
  }

  /** Returns the JVMs of the latest attempt that are not dead yet. */
  public Set<Integer> undecided() {
    Set<Integer> undecided = new TreeSet<>(proposed);
    undecided.retainAll(voters);
    return Collections.unmodifiableSet(undecided);
  }

  public boolean isCarried() {
    int surplus = 2 * approving.size() - voters.size();
    return surplus > 0 || (surplus == 0 && approving.contains(voters.first()));
  }
}
