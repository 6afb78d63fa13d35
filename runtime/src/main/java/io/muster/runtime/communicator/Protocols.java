package io.muster.runtime.communicator;

import io.muster.RankFailedException;
import io.muster.runtime.barrier.BarrierMessage;
import io.muster.runtime.collective.Collectives;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.control.Requests;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.matching.CancelMessage;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.recovery.ConsensusMessage;
import io.muster.runtime.recovery.Revocation;
import io.muster.runtime.task.TaskMessage;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Lane;
import io.muster.runtime.transport.Sink;
import io.muster.runtime.window.LockMessage;
import io.muster.runtime.window.Windows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The protocols that run over one {@link Endpoint} until it is revoked. The endpoint passes
 * messages, deaths and its own end to this class, which routes them to the protocols.
 *
 * <p>Most communicators carry only messages and collectives. So the other protocols, {@link
 * Serving}, are made on first use. Until then this class saves the notices that they would have
 * got, and it replays those notices in order when it makes them.
 */
public final class Protocols {
  /** The control messages that endpoints exchange. */
  public static final List<Class<?>> CONTROL_MESSAGES =
      List.of(
          // These two are the most frequent. A record that is listed here travels without its name.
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
  private final Endpoint port;
  private final ScratchPool scratch;
  private @Nullable Serving serving;

  /**
   * The notices for {@link Serving} that came before it was made. There is at most one for each
   * member's death, and a few more.
   */
  private final List<Consumer<Serving>> missed = new ArrayList<>(0);

  private boolean programHasBegun;

  Protocols(Endpoint port, ScratchPool scratch) {
    this.port = port;
    this.scratch = scratch;
    messaging = new Messaging(port, Messaging.PROGRAM, (source, tag, stamp) -> true);
    collectives = new Collectives(port, scratch);
  }

  /** Returns the rarer protocols, and makes them on the first call. Call it under the lock. */
  public Serving serving() {
    if (serving == null) {
      Serving made = new Serving(port, scratch);
      serving = made;
      missed.forEach(notice -> notice.accept(made));
      missed.clear();
    }
    return serving;
  }

  private void tellServing(Consumer<Serving> notice) {
    if (serving == null) {
      missed.add(notice);
    } else {
      notice.accept(serving);
    }
  }

  /** Takes a one-sided operation, or a step of a large message's handshake. */
  Sink open(Header header) {
    if (header.kind.lane() == Lane.WINDOW) {
      return serving().windows.open(header);
    }
    if (header.kind != Kind.NOTHING) {
      (header.code == Messaging.PROGRAM ? messaging : collectives.messaging()).onHandshake(header);
    }
    return Sink.DISCARD;
  }

  void onMessage(int source, ControlMessage message) {
    if (message instanceof CancelMessage match) {
      messaging.onMessage(source, match);
    } else if (message instanceof Collectives.Inquiry inquiry) {
      collectives.onInquiry(source, inquiry);
    } else {
      serving().onMessage(source, message);
    }
  }

  /** Lets tasks that name no rank start on this rank. The caller needs only the rank's lock. */
  void onProgramBegun() {
    if (!programHasBegun) {
      programHasBegun = true;
      tellServing(all -> all.tasks.onProgramBegun());
    }
  }

  void onReturn() {
    onProgramBegun();
    tellServing(Serving::onReturn);
  }

  void tick() {
    collectives.tick();
    messaging.tick();
    if (serving != null) {
      serving.userEvents.tick();
    }
    onProgramBegun();
  }

  void onDeath(int member, RankFailedException failure) {
    collectives.onDeath(member);
    messaging.onDeath(member);
    tellServing(all -> all.onDeath(member));
    messaging.failWildcards(failure);
  }

  void onEnd(RuntimeException forCollectives, RuntimeException forRest) {
    collectives.onEnd(forCollectives);
    messaging.onEnd(forRest);
    tellServing(all -> all.onEnd(forRest));
  }

  /** Returns how many sends, receives, tasks and requests are under way. */
  int pendingMessages() {
    return messaging.pendingSends()
        + messaging.pendingReceives()
        + (serving == null ? 0 : serving.submissions.size() + serving.requests.size());
  }

  /** See {@link Windows#lockWaits}. */
  public Map<Integer, List<Integer>> lockWaits() {
    return serving == null ? Map.of() : serving.windows.lockWaits();
  }

  boolean isIdle() {
    return pendingMessages() + collectives.pending() == 0
        && (serving == null || serving.windows.pending() == 0);
  }
}
