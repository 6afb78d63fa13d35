package io.muster.bootstrap.rendezvous;

import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.control.JoinMessage.InJob;
import io.muster.bootstrap.control.JoinMessage.Searching;
import io.muster.runtime.membership.RosterEntry;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Decides whether a JVM joins a job or founds one, before {@link
 * io.muster.runtime.membership.Admissions} takes over. No threads or clocks. Thread-safe.
 *
 * <p>A <em>seed</em> is a JVM whose address every JVM has been given. In each round, this JVM asks
 * every seed, and every JVM that has called it. If one of them is in a job, this JVM joins that
 * job. Otherwise it founds one, but only if it is a seed itself, and if for the whole quiet period
 * each of the others was either absent for certain or searching too, and no searcher was a seed
 * with a lower endpoint. Silence is not absence, since a job may be living on behind a partition.
 *
 * <p>Two seeds that know each other cannot both found a job, because each opens its port before it
 * asks. If the lower seed found the higher one absent, the higher one started later, and finds the
 * lower one in every round. Otherwise the lower seed has called the higher one, which then starts
 * its quiet period again.
 *
 * <p>A job may have no seed among its members. The members therefore keep calling the seeds,
 * several times in each quiet period, so that a restarted seed hears of the job before it founds
 * another. In case they cannot call, the seed also asks the members of its {@link Past}.
 *
 * <p>A firewall that rejects connections makes a live JVM look absent. So a JVM that was put out of
 * a job founds another only when most of that job's members are searching too.
 */
public final class Discovery {
  public static final Duration QUIET_PERIOD = Duration.ofSeconds(3);
  public static final Duration CALL_PERIOD = Duration.ofMillis(500);

  private final String self;
  private final Set<String> callers = new HashSet<>();
  private final Set<String> recentCallers = new HashSet<>();
  private Past past = Past.NONE;
  private boolean isSeed;
  private boolean searching = true;
  private boolean quiet;
  private long quietSinceNanos;
  private long roundNanos;

  /**
   * The other members of the job that last ran at this JVM's endpoint.
   *
   * @param putOut whether this JVM was cut off or evicted from that job, which may still be running
   */
  public record Past(Set<String> members, boolean putOut) {
    public static final Past NONE = new Past(Set.of(), false);
  }

  /** What came of asking one address. */
  public sealed interface Reply {}

  public record Heard(JoinMessage message) implements Reply {}

  /** Its host says that nothing listens there. */
  public record Absent() implements Reply {}

  /** No clear answer came. {@code why} is worded to follow the address. */
  public record Unknown(String why) implements Reply {}

  /** What to do after a round. */
  public sealed interface Decision {}

  public record Join(InJob member) implements Decision {}

  public record Found() implements Decision {}

  public record Wait(String reason) implements Decision {}

  public Discovery(String self) {
    this.self = self;
  }

  /**
   * Returns the seeds that a member keeps calling. A member that is a seed skips the seeds in its
   * roster, since a restarted seed asks it anyway. Any other member calls them all, because a
   * listed seed may have restarted before its death is known.
   */
  public static Set<String> seedsToCall(
      String member, Set<String> seeds, List<RosterEntry> roster) {
    Set<String> targets = new TreeSet<>(seeds);
    if (seeds.contains(member)) {
      roster.forEach(entry -> targets.remove(entry.endpoint()));
    }
    return targets;
  }

  /** Returns whom to ask with the {@link #question}. */
  public synchronized Set<String> beginRound(Set<String> seeds, Past known, long nowNanos) {
    past = known;
    searching = true;
    isSeed = seeds.contains(self);
    roundNanos = nowNanos;
    recentCallers.clear();
    Set<String> targets = new TreeSet<>(seeds);
    targets.addAll(callers);
    targets.addAll(past.members());
    targets.remove(self);
    return targets;
  }

  public synchronized Searching question() {
    return new Searching(self, isSeed);
  }

  /** Answers another JVM's question, or a member's call. */
  public synchronized JoinMessage answer(JoinMessage call) {
    String caller =
        call instanceof InJob member
            ? member.endpoint()
            : call instanceof Searching other && precedes(other) ? other.endpoint() : null;
    if (caller != null) {
      callers.add(caller);
      recentCallers.add(caller);
    }
    return searching ? question() : new JoinMessage.Busy();
  }

  private boolean precedes(Searching other) {
    return other.isSeed() && other.endpoint().compareTo(self) < 0;
  }

  /**
   * Decides from the round's replies. After any decision but {@link Wait}, this JVM answers that it
   * is busy until its next round.
   */
  public synchronized Decision endRound(Map<String, Reply> replies, long nowNanos) {
    String obstacle =
        !isSeed
            ? "no seed is in a job, and only a seed founds one"
            : recentCallers.isEmpty() ? null : recentCallers.iterator().next() + " has just called";
    for (Map.Entry<String, Reply> each : replies.entrySet()) {
      String endpoint = each.getKey();
      JoinMessage message = each.getValue() instanceof Heard heard ? heard.message() : null;
      if (message instanceof InJob member) {
        searching = false;
        quiet = false;
        return new Join(member);
      } else if (each.getValue() instanceof Unknown unknown) {
        obstacle = "%s %s, so a job may be running there".formatted(endpoint, unknown.why());
      } else if (each.getValue() instanceof Absent) {
        if (!recentCallers.contains(endpoint)) {
          callers.remove(endpoint);
        }
      } else if (obstacle == null && (!(message instanceof Searching other) || precedes(other))) {
        obstacle = "it was waiting for " + endpoint;
      }
    }
    List<String> refusing =
        past.members().stream().filter(member -> replies.get(member) instanceof Absent).toList();
    if (obstacle == null && past.putOut() && 2 * refusing.size() > past.members().size()) {
      obstacle =
          "it was cut off from a job that may be running at %s behind a firewall; if that job has ended, start its replicas again, or restart this process"
              .formatted(refusing);
    }
    if (obstacle != null || !quiet) {
      quiet = obstacle == null;
      quietSinceNanos = nowNanos;
    } else if (roundNanos - quietSinceNanos >= QUIET_PERIOD.toNanos()) {
      searching = false;
      quiet = false;
      return new Found();
    }
    return new Wait(
        obstacle != null
            ? obstacle
            : "it listens for %s s before it founds a job".formatted(QUIET_PERIOD.toSeconds()));
  }
}
