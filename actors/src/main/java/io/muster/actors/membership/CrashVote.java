package io.muster.actors.membership;

import io.muster.runtime.membership.MembershipMessage;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Finds a crash at once, in a job without a launcher. No threads or clocks.
 *
 * <p>A JVM whose link to a peer breaks tries to connect to the peer's port. If it cannot, it
 * reports that to the <em>teller</em>, which is the lowest voter that it does not suspect. The
 * teller asks every member to try that port too, and each member that fails is a <em>witness</em>.
 * The teller evicts the peer when the witnesses are a majority of the cluster.
 *
 * <p>A firewall that rejects connections looks like a crash from both sides, but only one side has
 * a majority. A JVM that is paused is safe, since its kernel still accepts connections. If no
 * majority answers, the peer is merely silent, and the cluster's failure detector takes over.
 */
final class CrashVote {
  /**
   * How long a failure to connect counts. While a link stays broken, the port is tried again within
   * this time.
   */
  static final Duration LIFETIME = Duration.ofSeconds(3);

  private static final Duration BETWEEN_POLLS = Duration.ofMillis(500);

  private final int self;
  private final Host host;
  private final Set<Integer> checking = new HashSet<>();

  /** When this JVM last failed to connect to each peer. */
  private final Map<Integer, Long> suspects = new HashMap<>();

  /** The votes that this JVM is the teller of, by the suspected JVM. */
  private final Map<Integer, Poll> polls = new HashMap<>();

  private Electorate electorate = Electorate.NONE;

  /** What the vote asks of its actor. No method may call the vote again before it returns. */
  interface Host {
    /** Tries to connect to that JVM's port, and later calls {@link #onChecked}. */
    void check(int jvm);

    void send(int jvm, MembershipMessage message);

    void evict(int jvm, Set<Integer> witnesses);
  }

  private static final class Poll {
    /** When each witness last failed to connect. */
    final Map<Integer, Long> witnesses = new HashMap<>();

    long askedNanos;
  }

  CrashVote(int self, Host host) {
    this.self = self;
    this.host = host;
  }

  void onElectorate(Electorate latest) {
    electorate = latest;
  }

  /** The link to that JVM has broken, or a teller asks about it. */
  void check(int jvm) {
    if (jvm != self && checking.add(jvm)) {
      host.check(jvm);
    }
  }

  void onChecked(int jvm, boolean connected, long nowNanos) {
    if (!checking.remove(jvm) || connected) {
      suspects.remove(jvm);
      return;
    }
    suspects.put(jvm, nowNanos);
    dropOld(suspects, nowNanos);
    electorate.voters().stream()
        .filter(voter -> !suspects.containsKey(voter))
        .min(Integer::compare)
        .ifPresent(
            teller -> {
              if (teller == self) {
                onPortClosed(self, jvm, nowNanos);
              } else {
                host.send(teller, new MembershipMessage.PortClosed(jvm));
              }
            });
  }

  void onPortClosed(int witness, int jvm, long nowNanos) {
    boolean first = !polls.containsKey(jvm);
    Poll poll = polls.computeIfAbsent(jvm, suspect -> new Poll());
    poll.witnesses.put(witness, nowNanos);
    dropOld(poll.witnesses, nowNanos);
    if (electorate.isMajority(poll.witnesses.keySet())) {
      host.evict(jvm, Set.copyOf(poll.witnesses.keySet()));
    } else if (first || nowNanos - poll.askedNanos >= BETWEEN_POLLS.toNanos()) {
      poll.askedNanos = nowNanos;
      for (int member : electorate.everyone()) {
        if (member == self && witness != self) {
          check(jvm);
        } else if (member != jvm && member != witness) {
          host.send(member, new MembershipMessage.CheckPort(jvm));
        }
      }
    }
  }

  private static void dropOld(Map<Integer, Long> times, long nowNanos) {
    times.values().removeIf(then -> nowNanos - then > LIFETIME.toNanos());
  }

  /** That JVM is gone. */
  void forget(int jvm) {
    checking.remove(jvm);
    polls.remove(jvm);
    polls.values().forEach(poll -> poll.witnesses.remove(jvm));
  }
}
