package io.muster.runtime.communicator;

import io.muster.MismatchException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.TaskFailedException;
import io.muster.runtime.control.ControlCodec;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.control.Port;
import io.muster.runtime.event.Failure;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.recovery.ConsensusMessage;
import io.muster.runtime.recovery.Revocation;
import io.muster.runtime.task.TaskMessage;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.Sink;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One member's end of one communicator. It knows the group, which members have failed, and whether
 * the communicator is revoked or closed.
 *
 * <p>The facades call the endpoint's {@link #protocols} and {@link #recovery}, which send through
 * the endpoint as their {@link Port}. The mailbox hands tagged messages straight to matching, and
 * all other messages to the endpoint, which routes them. Deaths come from {@link Communicators}.
 *
 * <p>An endpoint exists before its id is given to anyone, or else it opens when its first message
 * comes. It keeps early control messages until it learns its group. So no message is ever too
 * early, and a message for an unknown id is simply too late.
 */
public final class Endpoint implements Port {
  public final Protocols protocols;
  public final RecoveryCalls recovery;

  private final Communicators communicators;
  private final RankScope scope;
  private final Mailbox mailbox;
  private final ControlCodec controlCodec;

  private final Revocation revocation = new Revocation(this);
  private final Closing closing;

  private final BitSet acknowledged = new BitSet();
  private final List<Runnable> stash = new ArrayList<>();
  private List<Member> group = List.of();
  private int rank;
  private @Nullable RuntimeException refusal;

  private boolean ended;
  private boolean stopped;
  private boolean closed;
  private boolean hasCountedOwnTasks;

  @SuppressWarnings("NullAway") // The protocols do not use this port during construction.
  Endpoint(Communicators communicators, Mailbox mailbox) {
    this.communicators = communicators;
    this.scope = communicators.scope;
    this.mailbox = mailbox;
    this.controlCodec = communicators.controlCodec;
    protocols = new Protocols(this, communicators.scratch);
    recovery = new RecoveryCalls(this);
    closing = new Closing(this, recovery::concluded, this::free);

    mailbox.deliverTo(
        this::open, protocols.messaging.inbox(), protocols.collectives.messaging().inbox());
  }

  /** Like {@link #formWorld}, for a group that may have new ranks. The run must wait for those. */
  public void form(List<Member> members) {
    if (!ended) {
      scope.onGroup(members);
      formWorld(members);
    }
  }

  /**
   * Sets the group, all of whose members the run knows. Then handles the messages that came early,
   * and then the deaths so far.
   */
  public void formWorld(List<Member> members) {
    if (ended) {
      return;
    }
    group = members;
    int[] jvms = new int[members.size()];
    long[] ends = new long[jvms.length];
    Incarnation self = scope.incarnation();
    rank = -1;
    for (int i = 0; i < jvms.length; i++) {
      Member member = members.get(i);
      jvms[i] = member.jvm();
      ends[i] = member.endpoint();
      rank = member.incarnation().equals(self) ? i : rank;
    }
    mailbox.connect(rank, jvms, ends);
    mailbox.meet(member -> scope.stationOf(members.get(member).incarnation()));
    communicators.onFormed(this);
    if (scope.hasReturned() || communicators.all().size() > 1) {
      // Only a world is formed before the program has begun.
      protocols.onProgramBegun();
    }
    List<Runnable> early = List.copyOf(stash);
    stash.clear();
    early.forEach(Runnable::run);
    communicators.deaths().forEach(this::onDeath);
  }

  /** Takes what the mailbox does not hand to matching. */
  private Sink open(int jvm, Header header, boolean whole) {
    if (header.kind.isControl()) {
      int source = header.source;
      return controlCodec.sinkOf(header, this::holder, message -> onMessage(source, message));
    }
    return protocols.open(header);
  }

  private String holder() {
    return "rank " + scope.asMember().id();
  }

  private void onMessage(int source, ControlMessage message) {
    if (group.isEmpty()) {
      stash.add(() -> onMessage(source, message));
    } else if (ended || isFailed(source)) {
      return;
    } else if (message instanceof ConsensusMessage consensus) {
      recovery.onMessage(source, consensus);
    } else if (message instanceof Closing.CloseMessage close) {
      closing.onMessage(source, close);
    } else if (refusal != null) {
      return;
    } else if (message instanceof Revocation.Revoke revoke) {
      RevokedException revoked = revocation.onRevoke(source, revoke);
      stop(revoked, revoked, revoked);
    } else {
      protocols.onMessage(source, message);
    }
  }

  public void onDeath(Death death) {
    for (int member = 0; member < group.size() && !ended; member++) {
      if (!isFailed(member) && death.covers(group.get(member).incarnation())) {
        mailbox.markFailed(member);
        if (refusal == null) {
          protocols.onDeath(member, deathOf(member));
        }
        revocation.onDeath(member);
        recovery.onDeath();
        closing.freeIfAllClosed();
      }
    }
  }

  /**
   * Throws if the communicator is revoked or has ended. Every call that communicates calls this.
   */
  public void check() {
    protocols.onProgramBegun();
    if (refusal != null) {
      scope.checkAlive();
      RuntimeException unreported = communicators.takeUnreported(refusal.getCause());
      throw Failure.copyOf(unreported != null ? unreported : refusal);
    }
  }

  public @Nullable RuntimeException refusal() {
    return refusal;
  }

  /** Like {@link #check}, for the calls that work on a revoked communicator. */
  public void checkNotEnded() {
    if (ended) {
      check();
    }
  }

  @Override
  public void revoke(RuntimeException cause) {
    if (refusal != null) {
      return;
    }
    RevokedException revoked = revocation.revoke(cause);
    boolean inCollective = protocols.collectives.pending() > 0;
    if (!(cause instanceof MismatchException mismatch) || inCollective) {
      boolean own = cause instanceof MismatchException || cause instanceof TaskFailedException;
      stop(revoked, own ? cause : revoked, revoked);
    } else {
      // The collective that mismatched has returned already, so another call must throw the error.
      if (protocols.pendingMessages() == 0) {
        communicators.keepUnreported(mismatch);
      }
      stop(revoked, mismatch, mismatch);
    }
  }

  private void stop(
      RuntimeException later, RuntimeException forCollectives, RuntimeException forRest) {
    refusal = later;
    mailbox.refuse();
    protocols.onEnd(forCollectives, forRest);
    if (!ended) {
      communicators.onRevoked(this);
    }
  }

  public void end(RuntimeException cause) {
    if (!ended) {
      ended = true;
      communicators.onEnding(this);
      mailbox.close();
      stash.clear();
      stop(cause, cause, cause);
      recovery.onEnd(cause);
      communicators.forget(this);
    }
  }

  /**
   * Revokes this member's end without telling the others, and makes the recovery calls fail too.
   * Every other member must do the same for itself.
   */
  public void revokeForGood(RevokedException cause) {
    stopped |= !ended;
    end(cause);
  }

  private void free() {
    end(new IllegalStateException("every member has closed this communicator"));
  }

  public void close() {
    if (!closed && !ended) {
      closed = true;
      if (protocols.messaging.pendingReceives() > 0) {
        protocols.messaging.failUnmatched(new IllegalStateException("the communicator was closed"));
      }
      recovery.step();
      announceClose();
    }
  }

  private void announceClose() {
    if (closed && protocols.isIdle()) {
      closing.announce();
    }
  }

  public void onReturn() {
    if (!group.isEmpty()) {
      protocols.onReturn();
      recovery.step();
    }
  }

  public void tick() {
    protocols.tick();
    announceClose();
  }

  public Set<Integer> acknowledgeFailures() {
    BitSet fresh = mailbox.failed();
    fresh.andNot(acknowledged);
    acknowledged.or(fresh);
    protocols.messaging.failWildcards(null);
    scope.onHandled(fresh.stream().mapToObj(dead -> group.get(dead).incarnation()).toList());
    return failedRanks();
  }

  public Set<Integer> failedRanks() {
    return mailbox.failed().stream().boxed().collect(Collectors.toCollection(TreeSet::new));
  }

  public boolean hasFailures() {
    return !mailbox.failed().isEmpty();
  }

  public boolean isRevoked() {
    return stopped || revocation.isRevoked();
  }

  /** Tells whether the recovery calls of the others go on without this member. */
  public boolean isAbsent() {
    return closed || scope.hasReturned();
  }

  public long id() {
    return mailbox.id();
  }

  /** Returns the name by which all members know this communicator, which is its rank 0's end. */
  public Member name() {
    return group.get(0);
  }

  public List<Member> group() {
    return group;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return group.size();
  }

  @Override
  public RankScope scope() {
    return scope;
  }

  @Override
  public Mailbox mailbox() {
    return mailbox;
  }

  @Override
  public void sendControl(int to, ControlMessage message) {
    if (isOfOwnTask(to, message)) {
      handOver(message, () -> {});
    } else if (mailbox.reaches(to)) {
      mailbox.send(to, controlCodec.toOutbound(message));
    }
  }

  @Override
  public void sendControl(int to, ControlMessage message, Runnable onSent) {
    if (isOfOwnTask(to, message)) {
      handOver(message, onSent);
    } else if (mailbox.reaches(to)) {
      mailbox.send(to, controlCodec.toOutbound(message, onSent));
    }
  }

  private boolean isOfOwnTask(int to, ControlMessage message) {
    return to == rank && message instanceof TaskMessage && !ended;
  }

  /**
   * Delivers a message about a task that this member has submitted to itself. The message is not
   * encoded, so no value is copied.
   *
   * <p>The detection of a run's end counts messages, and does not count this one. That is safe,
   * because the message arrives before any of the detector's questions, so two equal rounds still
   * prove the end. But a {@code Job.call} that has counted no message at all ends after one round.
   * To prevent that, the first hand-over also sends a counted message that has no effect.
   */
  private void handOver(ControlMessage message, Runnable onSent) {
    if (!hasCountedOwnTasks) {
      hasCountedOwnTasks = true;
      mailbox.send(rank, controlCodec.toOutbound(new TaskMessage.Credit(0)));
    }
    scope
        .driver()
        .post(
            () -> {
              onSent.run();
              onMessage(rank, message);
            });
  }

  @Override
  public RankFailedException deathOf(int member) {
    Member dead = group.get(member);
    return new RankFailedException(communicators.describeDeath(member, dead), Set.of(member));
  }

  @Override
  public List<Integer> ids(List<Integer> ranks) {
    return ranks.stream().filter(r -> r >= 0).map(r -> group.get(r).id()).toList();
  }
}
