package io.muster.runtime.communicator;

import io.muster.RankFailedException;
import io.muster.runtime.barrier.BarrierMessage;
import io.muster.runtime.barrier.Barriers;
import io.muster.runtime.collective.Collectives;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.control.Throttle;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.matching.CancelMessage;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.recovery.ConsensusMessage;
import io.muster.runtime.recovery.Revocation;
import io.muster.runtime.task.KeptValues;
import io.muster.runtime.task.Submissions;
import io.muster.runtime.task.TaskMessage;
import io.muster.runtime.task.Tasks;
import io.muster.runtime.task.UserEvents;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Lane;
import io.muster.runtime.transport.Sink;
import io.muster.runtime.window.LockMessage;
import io.muster.runtime.window.Windows;
import java.util.List;

/** The protocols that run over one {@link Endpoint} until it is revoked, and the routes to them. */
public final class Protocols {
  /** The control messages that endpoints exchange. */
  public static final List<Class<?>> CONTROL_MESSAGES =
      List.of(
          // These two are the most frequent, and as roots they travel without their names.
          TaskMessage.Submit.class,
          TaskMessage.Done.class,
          CancelMessage.class,
          Collectives.Inquiry.class,
          Requests.Reply.class,
          TaskMessage.class,
          BarrierMessage.class,
          LockMessage.class,
          Revocation.Revoke.class,
          ConsensusMessage.class,
          Closing.CloseMessage.class);

  public final Messaging messaging;
  public final Collectives collectives;
  public final Requests requests;
  public final Throttle throttle;
  public final Submissions submissions;
  public final Tasks tasks;
  public final UserEvents userEvents;
  public final Barriers barriers;
  public final Windows windows;
  private final List<Protocol> allButCollectives;

  Protocols(Endpoint port, RankScope scope, ScratchPool scratch) {
    messaging = new Messaging(port, Messaging.PROGRAM, (source, tag, stamp) -> true);
    collectives = new Collectives(port, scratch);
    requests = new Requests(port);
    throttle = new Throttle(scope);
    KeptValues kept = new KeptValues(scope.settings());
    submissions = new Submissions(port, kept);
    tasks = new Tasks(port, kept, new TaskHost(port, scope));
    userEvents = new UserEvents(port, requests, kept);
    barriers = new Barriers(port, requests, scope::startOwner);
    windows = new Windows(port, requests, scratch);
    allButCollectives =
        List.of(messaging, requests, submissions, tasks, userEvents, kept, barriers, windows);
  }

  /** Takes a one-sided operation, or a step of a large message's handshake. */
  Sink open(Header header) {
    if (header.kind.lane() == Lane.WINDOW) {
      return windows.open(header);
    }
    if (header.kind != Kind.NOTHING) {
      (header.code == Messaging.PROGRAM ? messaging : collectives.messaging()).onHandshake(header);
    }
    return Sink.DISCARD;
  }

  void onMessage(int source, ControlMessage message) {
    if (message instanceof TaskMessage.ToTarget toTarget) {
      tasks.onMessage(source, toTarget);
    } else if (message instanceof TaskMessage.ToOrigin toOrigin) {
      submissions.onMessage(source, toOrigin);
    } else if (message instanceof Requests.Reply reply) {
      requests.onReply(reply);
    } else if (message instanceof BarrierMessage barrier) {
      barriers.onMessage(source, barrier);
    } else if (message instanceof TaskMessage.Watch watch) {
      userEvents.onWatch(source, watch);
    } else if (message instanceof TaskMessage.Trigger trigger) {
      userEvents.onTrigger(source, trigger);
    } else if (message instanceof LockMessage lock) {
      windows.onMessage(source, lock);
    } else if (message instanceof CancelMessage match) {
      messaging.onMessage(source, match);
    } else if (message instanceof Collectives.Inquiry inquiry) {
      collectives.onInquiry(source, inquiry);
    }
  }

  void onDeath(int member, RankFailedException failure) {
    collectives.onDeath(member);
    allButCollectives.forEach(protocol -> protocol.onDeath(member));
    messaging.failWildcards(failure);
  }

  void onEnd(RuntimeException forCollectives, RuntimeException forRest) {
    collectives.onEnd(forCollectives);
    allButCollectives.forEach(protocol -> protocol.onEnd(forRest));
  }

  /** Returns how many sends, receives, tasks and requests are under way. */
  int pendingMessages() {
    return messaging.pendingSends()
        + messaging.pendingReceives()
        + submissions.size()
        + requests.size();
  }

  boolean isIdle() {
    return pendingMessages() + collectives.pending() + windows.pending() == 0;
  }
}
