package io.muster.runtime.recovery;

import io.muster.runtime.recovery.MembershipSignal.Consent;
import io.muster.runtime.recovery.MembershipSignal.Exclude;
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
  private final SortedSet<Integer> electorate;
  private final BiConsumer<Integer, MembershipSignal> send;
  private final Set<Integer> shunned = new TreeSet<>();
  private final Set<Integer> consenting = new HashSet<>();
  private Set<Integer> proposed = Set.of();
  private int attempt;

  public Quorum(int self, Set<Integer> jvms, BiConsumer<Integer, MembershipSignal> send) {
    this.self = self;
    this.electorate = new TreeSet<>(jvms);
    this.send = send;
  }

  /** Writes off some JVMs and asks the rest to; tells whether that began a new attempt. */
  public boolean propose(Set<Integer> silent) {
    shunned.addAll(silent);
    shunned.retainAll(electorate);
    if (proposed.containsAll(shunned)) {
      return false;
    }
    proposed = Set.copyOf(shunned);
    consenting.clear();
    consenting.add(self);
    Exclude exclude = new Exclude(++attempt, List.copyOf(shunned));
    electorate.stream()
        .filter(jvm -> jvm != self && !shunned.contains(jvm))
        .forEach(jvm -> send.accept(jvm, exclude));
    return true;
  }

  public void onExclude(int source, Exclude exclude) {
    if (electorate.contains(source)
        && !shunned.contains(source)
        && !exclude.jvms().contains(self)) {
      shunned.addAll(exclude.jvms());
      send.accept(source, new Consent(exclude.attempt()));
    }
  }

  public void onConsent(int source, Consent consent) {
    if (consent.attempt() == attempt && !shunned.contains(source)) {
      consenting.add(source);
    }
  }

  /** A dead JVM counts on neither side. */
  public void onDeath(int jvm) {
    electorate.remove(jvm);
    consenting.remove(jvm);
  }

  /** Returns the JVMs of the latest attempt that are not dead yet. */
  public Set<Integer> undecided() {
    Set<Integer> undecided = new TreeSet<>(proposed);
    undecided.retainAll(electorate);
    return Collections.unmodifiableSet(undecided);
  }

  public boolean isCarried() {
    int surplus = 2 * consenting.size() - electorate.size();
    return surplus > 0 || (surplus == 0 && consenting.contains(electorate.first()));
  }
}
