package io.muster.runtime.communicator;

import io.muster.MismatchException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.TaskFailedException;
import io.muster.runtime.barrier.BarrierSignal;
import io.muster.runtime.barrier.Barriers;
import io.muster.runtime.collective.Collectives;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.matching.MatchSignal;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.recovery.ConsensusSignal;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.recovery.Recovery;
import io.muster.runtime.recovery.Revocation;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.Participant;
import io.muster.runtime.signal.Port;
import io.muster.runtime.signal.Protocol;
import io.muster.runtime.signal.Requests;
import io.muster.runtime.signal.Signal;
import io.muster.runtime.signal.SignalCodec;
import io.muster.runtime.task.TaskSignal;
import io.muster.runtime.task.Tasks;
import io.muster.runtime.task.UserEvents;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Lane;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.Sink;
import io.muster.runtime.window.LockSignal;
import io.muster.runtime.window.Windows;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One member's end of one communicator: its view of the group, and the protocols that run over it.
 *
 * <p>An endpoint exists before its id is given to anyone, and keeps what comes until it learns its
 * group. So no message is ever too early, and one for an unknown id is simply too late.
 */
public final class Endpoint implements Port {
  /** The signals that endpoints exchange. */
  public static final List<Class<?>> SIGNALS =
      List.of(
          MatchSignal.class,
          Collectives.Inquiry.class,
          Requests.Reply.class,
          TaskSignal.class,
          BarrierSignal.class,
          LockSignal.class,
          Revocation.Revoke.class,
          ConsensusSignal.class,
          Closing.CloseSignal.class);

  public final Messaging messaging;
  public final Collectives collectives;
  public final Requests requests;
  public final Tasks tasks;
  public final UserEvents userEvents;
  public final Barriers barriers;
  public final Windows windows;
  public final Recovery recovery;

  private final Participant participant;
  private final Mailbox mailbox;
  private final SignalCodec signals;
  private final List<Protocol> protocols;
  private final Revocation revocation = new Revocation(this);
  private final Closing closing;

  private final BitSet acknowledged = new BitSet();
  private final List<Runnable> stash = new ArrayList<>();
  private List<Member> group = List.of();
  private int rank;
  private @Nullable RuntimeException refusal;

  private boolean ended;
  private boolean closed;

  @SuppressWarnings("NullAway") // The protocols only keep this port until it is whole.
  public Endpoint(Participant participant, Mailbox mailbox) {
    Engine engine = participant.engine();
    this.participant = participant;
    this.mailbox = mailbox;
    this.signals = engine.signals();
    messaging = new Messaging(this, Messaging.PROGRAM, (source, tag, stamp) -> true);
    collectives = new Collectives(this, engine.scratch());
    requests = new Requests(this);
    tasks =
        new Tasks(this, requests, (task, values) -> engine.userCode().runTask(this, task, values));
    userEvents = new UserEvents(this, requests);
    barriers = new Barriers(this, requests, engine.host()::startOwner);
    windows = new Windows(this, requests, engine.scratch());
    recovery = new Recovery(this);
    closing = new Closing(this, recovery::concluded, this::free);
    protocols = List.of(messaging, requests, tasks, userEvents, barriers, windows);
    mailbox.deliverTo(this::open, messaging.inbox(), collectives.messaging().inbox());
  }

  /** Learns the group, then what came meanwhile, then the deaths known so far. */
  public void form(List<Member> members) {
    if (ended) {
      return;
    }
    group = members;
    rank = members.stream().map(Member::place).toList().indexOf(participant.place());
    mailbox.connect(
        rank,
        members.stream().mapToInt(Member::jvm).toArray(),
        members.stream().mapToLong(Member::endpoint).toArray());
    participant.onFormed(this);
    List<Runnable> early = List.copyOf(stash);
    stash.clear();
    early.forEach(Runnable::run);
    participant.knownDeaths().forEach(this::onDeath);
  }

  /** Takes what the mailbox does not hand to matching. */
  private Sink open(int jvm, Header header, boolean whole) {
    if (header.kind.isSignal()) {
      int source = header.source;
      return signals.sinkOf(header, signal -> onSignal(source, signal));
    } else if (header.kind.lane() == Lane.WINDOW) {
      return windows.open(header);
    } else if (header.kind != Kind.NOTHING) {
      (header.code == Messaging.PROGRAM ? messaging : collectives.messaging()).onControl(header);
    }
    return Sink.DISCARD;
  }

  private void onSignal(int source, Signal signal) {
    if (group.isEmpty()) {
      stash.add(() -> onSignal(source, signal));
    } else if (ended || isFailed(source)) {
      return;
    } else if (signal instanceof ConsensusSignal consensus) {
      recovery.onSignal(source, consensus);
    } else if (signal instanceof Closing.CloseSignal close) {
      closing.onSignal(source, close);
    } else if (refusal == null) {
      dispatch(source, signal);
    }
  }

  private void dispatch(int source, Signal signal) {
    if (signal instanceof Requests.Reply reply) {
      requests.onReply(reply);
    } else if (signal instanceof BarrierSignal barrier) {
      barriers.onSignal(source, barrier);
    } else if (signal instanceof TaskSignal.Submit submit) {
      tasks.onSubmit(source, submit);
    } else if (signal instanceof TaskSignal.Cancel cancel) {
      tasks.onCancel(source, cancel);
    } else if (signal instanceof TaskSignal.Watch watch) {
      userEvents.onWatch(source, watch);
    } else if (signal instanceof TaskSignal.Trigger trigger) {
      userEvents.onTrigger(source, trigger);
    } else if (signal instanceof LockSignal lock) {
      windows.onSignal(source, lock);
    } else if (signal instanceof MatchSignal match) {
      messaging.onSignal(source, match);
    } else if (signal instanceof Collectives.Inquiry inquiry) {
      collectives.onInquiry(source, inquiry);
    } else if (signal instanceof Revocation.Revoke revoke) {
      RevokedException revoked = revocation.onRevoke(source, revoke);
      stop(revoked, revoked, revoked);
    }
  }

  public void onDeath(Death death) {
    for (int member = 0; member < group.size() && !ended; member++) {
      if (!isFailed(member) && death.covers(group.get(member).place())) {
        mailbox.markFailed(member);
        if (refusal == null) {
          collectives.onDeath(member);
          for (Protocol protocol : protocols) {
            protocol.onDeath(member);
          }
          messaging.failWildcards(deathOf(member));
        }
        revocation.onDeath(member);
        recovery.onDeath();
        closing.freeIfAllClosed();
      }
    }
  }

  /** Throws what a call that communicates must throw now, if anything. */
  public void check() {
    if (refusal != null) {
      participant.checkAlive();
      RuntimeException unreported = participant.takeUnreported(refusal.getCause());
      throw Outcome.here(unreported != null ? unreported : refusal);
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
    boolean inCollective = collectives.pending() > 0;
    if (!(cause instanceof MismatchException mismatch) || inCollective) {
      boolean own = cause instanceof MismatchException || cause instanceof TaskFailedException;
      stop(revoked, own ? cause : revoked, revoked);
    } else {
      // The call at fault has returned, so whatever comes next must tell of it.
      if (messaging.pendingReceives() + messaging.pendingSends() + requests.size() == 0) {
        participant.keepUnreported(mismatch);
      }
      stop(revoked, mismatch, mismatch);
    }
  }

  private void stop(
      RuntimeException later, RuntimeException forCollectives, RuntimeException forRest) {
    refusal = later;
    mailbox.refuse();
    collectives.onEnd(forCollectives);
    protocols.forEach(protocol -> protocol.onEnd(forRest));
  }

  public void end(RuntimeException cause) {
    if (!ended) {
      ended = true;
      mailbox.close();
      stash.clear();
      stop(cause, cause, cause);
      recovery.onEnd(cause);
      participant.forget(this);
    }
  }

  private void free() {
    end(new IllegalStateException("every member has closed this communicator"));
  }

  public void close() {
    if (!closed && !ended) {
      closed = true;
      messaging.failUnmatched(new IllegalStateException("the communicator was closed"));
      recovery.step();
      announceClose();
    }
  }

  private void announceClose() {
    int underWay =
        messaging.pendingSends()
            + messaging.pendingReceives()
            + collectives.pending()
            + requests.size()
            + windows.pending();
    if (closed && underWay == 0) {
      closing.announce();
    }
  }

  public void onReturn() {
    if (!group.isEmpty()) {
      barriers.onReturn();
      recovery.step();
    }
  }

  public void tick() {
    collectives.tick();
    announceClose();
  }

  public Set<Integer> acknowledgeFailures() {
    BitSet fresh = mailbox.failed();
    fresh.andNot(acknowledged);
    acknowledged.or(fresh);
    messaging.failWildcards(null);
    participant.run().onHandled(fresh.stream().mapToObj(dead -> group.get(dead).place()).toList());
    return failedRanks();
  }

  public Set<Integer> failedRanks() {
    return mailbox.failed().stream().boxed().collect(Collectors.toCollection(TreeSet::new));
  }

  public boolean hasFailures() {
    return !mailbox.failed().isEmpty();
  }

  public boolean isRevoked() {
    return revocation.isRevoked();
  }

  /** Tells whether the recovery calls of the others go on without this member. */
  public boolean isAbsent() {
    return closed || participant.hasReturned();
  }

  public long id() {
    return mailbox.id();
  }

  /** Returns what all members call this communicator. */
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
  public Participant scope() {
    return participant;
  }

  @Override
  public Mailbox mailbox() {
    return mailbox;
  }

  @Override
  public void signal(int to, Signal signal) {
    if (mailbox.reaches(to)) {
      mailbox.send(to, signals.parcelOf(signal));
    }
  }

  @Override
  public RankFailedException deathOf(int member) {
    Member dead = group.get(member);
    return new RankFailedException(participant.describeDeath(member, dead), Set.of(member));
  }

  @Override
  public List<Integer> ids(List<Integer> ranks) {
    return ranks.stream().filter(r -> r >= 0).map(r -> group.get(r).id()).toList();
  }
}
