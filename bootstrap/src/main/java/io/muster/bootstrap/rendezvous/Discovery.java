package io.muster.bootstrap.rendezvous;

import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.control.JoinMessage.InJob;
import io.muster.bootstrap.control.JoinMessage.Searching;
import io.muster.runtime.group.RosterEntry;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Decides whether a JVM joins a job or founds one, before {@link io.muster.runtime.run.Admissions}
 * takes over. No threads or clocks. Thread-safe.
 *
 * <p>In rounds, the JVM asks every seed, and every JVM that has called it. It joins any that is in
 * a job. It founds one only if it is a seed itself and, for the whole quiet period, each of the
 * others was either absent for certain or searching too, and none of those is a seed with a lower
 * endpoint. Silence is not absence: the job may be living on behind a partition.
 *
 * <p>Two seeds that know each other cannot both found. Each opens its port before it asks. If the
 * lower found the higher absent, the higher finds the lower in every round. If not, the higher was
 * called by it, and starts its quiet period again.
 *
 * <p>A job may have no seed among its members. They therefore keep calling the seeds, several times
 * in each quiet period, and a seed that restarts hears of the job in time. In case they cannot
 * call, it also asks the members of its {@link Past}.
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

  /** {@code why} reads on from the address. */
  public record Unknown(String why) implements Reply {}

  /** What to do after a round. */
  public sealed interface Step {}

  public record Join(InJob member) implements Step {}

  public record Found() implements Step {}

  public record Wait(String reason) implements Step {}

  public Discovery(String self) {
    this.self = self;
  }

  /**
   * Returns whom a member keeps calling. A seed may have restarted before its death is known, so a
   * member that it would not ask calls it even while it is listed.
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

  /** After any step but a wait, this JVM answers that it is busy until its next round. */
  public synchronized Step endRound(Map<String, Reply> replies, long nowNanos) {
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
