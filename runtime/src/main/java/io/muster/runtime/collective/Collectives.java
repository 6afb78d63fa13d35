package io.muster.runtime.collective;

import io.muster.MismatchException;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.matching.Messaging;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Starts one member's collectives on one communicator, and finds members that disagree about them.
 * It numbers the calls in order, and a call's number is the tag of all its messages.
 *
 * <p>Every message also carries its call's {@link Signature}. The receiver compares that with the
 * signature of its own call of the same number. It does so when a schedule receives the message,
 * when the message comes with no receive, or when the member makes the call. A difference revokes
 * the communicator.
 *
 * <p>Members who disagree may all be receiving, and then no message shows the difference. So a
 * member that has waited a while sends one {@link Inquiry} to each peer that it waits for. The peer
 * keeps the inquiry until it has made the call of that number. Guarded by the rank's lock.
 */
public final class Collectives implements Protocol, Messaging.Observer {
  /** How many past calls' signatures are kept, so that an error can name those calls. */
  private static final int HISTORY = 64;

  private static final int TICKS_BEFORE_INQUIRY = 2;

  final Port port;
  final ScratchPool scratch;
  final Messaging messaging;
  private final Int2ObjectHashMap<Schedule> running = new Int2ObjectHashMap<>();
  private final long[] history = new long[HISTORY];

  /**
   * Inquiries about calls that this member has not made yet. Each pending call of a peer adds at
   * most one.
   */
  private List<Asked> early = new ArrayList<>();

  /** Null until a call first looks for a plan. */
  private @Nullable Plans plans;

  private int nextSequence;
  private @Nullable RuntimeException broken;

  /** Says which call the sender is in. */
  public record Inquiry(int sequence, long signature) implements ControlMessage {
    @Override
    public boolean isActivity() {
      return false;
    }
  }

  private record Asked(int source, Inquiry inquiry) {}

  public Collectives(Port port, ScratchPool scratch) {
    this.port = port;
    this.scratch = scratch;
    this.messaging = new Messaging(port, Messaging.COLLECTIVE, this);
  }

  public Messaging messaging() {
    return messaging;
  }

  /** Throws if this member has too many collectives under way. */
  public void checkRoom() {
    port.checkRoom(running.size(), "collectives");
  }

  public Schedule newSchedule() {
    return new Schedule(this);
  }

  Plans plans() {
    if (plans == null) {
      plans = new Plans();
    }
    return plans;
  }

  /** Runs a schedule that an algorithm has written. */
  public void start(Schedule schedule, long plainSignature) {
    checkRoom();
    long signature = OuterCollective.sign(plainSignature);
    schedule.open();
    schedule.signature = signature;
    if (broken != null) {
      schedule.fail(broken);
      return;
    }
    schedule.sequence = nextSequence;
    history[nextSequence % HISTORY] = signature;
    running.put(nextSequence, schedule);
    nextSequence = (nextSequence + 1) & Integer.MAX_VALUE;
    if (!messaging.anyRefused(schedule.sequence, this)) {
      schedule.advance();
    }
  }

  /**
   * Removes a schedule that has run all its instructions, and tells whether it has succeeded. It
   * has not if a message with its number is left over, which shows a mismatch.
   */
  boolean finish(Schedule schedule) {
    running.remove(schedule.sequence);
    if (messaging.anyRefused(schedule.sequence, this) && broken != null) {
      schedule.fail(broken);
    }
    return !schedule.isSettled();
  }

  @Override
  public boolean admits(int source, int sequence, long signature) {
    if (broken != null) {
      return false;
    }
    if (age(sequence) <= 0) {
      return true;
    }
    Schedule schedule = running.get(sequence);
    if (schedule != null && schedule.signature == signature) {
      return true;
    }
    mismatch(sequence, source, signature);
    return false;
  }

  public void onInquiry(int source, Inquiry inquiry) {
    Long own = ownSignature(inquiry.sequence());
    if (age(inquiry.sequence()) <= 0) {
      early.add(new Asked(source, inquiry));
    } else if (broken == null && own != null && own != inquiry.signature()) {
      mismatch(inquiry.sequence(), source, inquiry.signature());
    }
  }

  public void tick() {
    if (!early.isEmpty()) {
      List<Asked> kept = early;
      early = new ArrayList<>();
      kept.forEach(asked -> onInquiry(asked.source(), asked.inquiry()));
    }
    for (Schedule schedule : runningNow()) {
      if (++schedule.ticks >= TICKS_BEFORE_INQUIRY) {
        Inquiry inquiry = new Inquiry(schedule.sequence, schedule.signature);
        schedule.takeUnaskedPeers().forEach(peer -> port.sendControl(peer, inquiry));
      }
    }
  }

  /** At the end of a run: describes a call that another member made and this one did not. */
  public @Nullable String skipped() {
    List<String> found = new ArrayList<>();
    messaging.anyRefused(
        nextSequence,
        (source, sequence, signature) -> {
          found.add(disagreement(sequence, source, signature, "returned without calling it"));
          return false;
        });
    return found.isEmpty() ? null : found.get(0);
  }

  void mismatch(int sequence, int source, long signature) {
    Long own = ownSignature(sequence);
    String ownPart = "called " + (own == null ? "another" : Signature.describe(own));
    port.revoke(new MismatchException(disagreement(sequence, source, signature, ownPart)));
  }

  private String disagreement(int sequence, int source, long signature, String ownPart) {
    String report =
        "ranks disagree on collective #%s: rank %s called %s, but rank %s %s"
            .formatted(sequence + 1L, source, Signature.describe(signature), port.rank(), ownPart);
    return report.contains(CollectiveKind.RESILIENT.toString())
        ? report
            + ". A replacement runs the program from its start, so what communicates outside a loop"
            + " belongs in Resilient.setUp"
        : report;
  }

  /**
   * Returns 1 for the number of this member's latest call, more for older calls, and 0 or less for
   * calls still to come.
   */
  private int age(int sequence) {
    return (nextSequence - sequence) << 1 >> 1;
  }

  private @Nullable Long ownSignature(int sequence) {
    Schedule schedule = running.get(sequence);
    if (schedule != null) {
      return schedule.signature;
    }
    int age = age(sequence);
    return age > 0 && age <= HISTORY ? history[sequence % HISTORY] : null;
  }

  boolean isBroken() {
    return broken != null;
  }

  public int pending() {
    return running.size();
  }

  @Override
  public void onDeath(int rank) {
    onEnd(port.deathOf(rank));
  }

  @Override
  public void onEnd(RuntimeException cause) {
    broken = cause;
    List<Schedule> failing = runningNow();
    running.clear();
    messaging.onEnd(cause);
    failing.forEach(schedule -> schedule.fail(cause));
  }

  private List<Schedule> runningNow() {
    return new ArrayList<>(running.values());
  }
}
