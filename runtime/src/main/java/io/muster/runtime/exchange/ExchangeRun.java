package io.muster.runtime.exchange;

import io.muster.runtime.data.Span;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.exchange.ExchangePlan.Transfer;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.matching.Send;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of an {@link ExchangePlan}, which settle as one. If one fails, the others are
 * cancelled where they can be. A message that does not fit its receive cancels nothing, so that the
 * peers finish and find their own. After a run that succeeded, this object can be started again.
 */
public final class ExchangeRun extends Operation implements Operation.Observer {
  private final ExchangePlan plan;
  private final Scope scope;
  private final Send[] sends;
  private final Receive[] receives;
  private int unsettled;

  /** Set while a loop over the parts is under way, during which nothing is concluded. */
  private boolean busy;

  private boolean stopped;
  private @Nullable RuntimeException cause;

  public ExchangeRun(ExchangePlan plan, Messaging messaging, Scope scope) {
    this.plan = plan;
    this.scope = scope;
    sends = new Send[plan.sends.length];
    receives = new Receive[plan.receives.length];
    Arrays.setAll(sends, i -> messaging.newSend());
    Arrays.setAll(receives, i -> messaging.newReceive());
  }

  /** Starts all sends and receives. {@code stamps} gives each send its number for the trace. */
  public void start(LongSupplier stamps) {
    reopen();
    unsettled = plan.messages();
    stopped = false;
    busy = true;
    for (int i = 0; i < sends.length; i++) {
      Span copy = plan.copies[i];
      if (copy != null) {
        Span.copy(plan.sends[i].span(), 0, copy, 0, copy.length());
      }
    }
    for (int i = 0; i < sends.length; i++) {
      Transfer send = plan.sends[i];
      Span copy = plan.copies[i];
      Span data = copy != null ? copy : send.span();
      sends[i].observe(this);
      sends[i].start(data, 0, data.length(), send.peer(), send.tag(), stamps.getAsLong());
    }
    for (int i = 0; i < receives.length; i++) {
      Transfer receive = plan.receives[i];
      receives[i].observe(this);
      receives[i].startExact(receive.span(), receive.peer(), receive.tag());
    }
    busy = false;
    conclude();
  }

  @Override
  public void onSettled(Operation part) {
    unsettled--;
    if (part.hasFailed() && (cause == null || cause instanceof CancellationException)) {
      cause = part.failure();
    }
    conclude();
  }

  private void conclude() {
    if (busy) {
      return;
    } else if (cause != null && !stopped) {
      stop(Operation::cancel);
    } else if (unsettled == 0) {
      for (int i = 0; i < receives.length && cause == null; i++) {
        cause = receives[i].misfit();
      }
      settle(cause);
    }
  }

  @Override
  public void abandon(RuntimeException reason) {
    stop(part -> part.abandon(reason));
  }

  private void stop(Consumer<Operation> action) {
    stopped = true;
    busy = true;
    for (Operation part : pending()) {
      if (!part.isSettled()) {
        action.accept(part);
      }
    }
    busy = false;
    conclude();
  }

  private List<Operation> pending() {
    return Stream.<Operation>concat(Stream.of(receives), Stream.of(sends))
        .filter(part -> !part.isSettled())
        .toList();
  }

  /** Shows the stamp of each message that the last run received. */
  public void forEachStamp(LongConsumer visitor) {
    for (Receive receive : receives) {
      visitor.accept(receive.stamp());
    }
  }

  /**
   * Describes the first pending send or receive, since the exchange cannot end before that does.
   */
  @Override
  public WaitReason waitReason() {
    List<WaitReason> parts = pending().stream().map(Operation::waitReason).toList();
    if (parts.isEmpty()) {
      return WaitReason.of("an exchange", List.of());
    }
    WaitReason first = parts.get(0);
    return new WaitReason(
        first.call() + " in an exchange",
        parts.stream().flatMap(part -> part.waitsFor().stream()).distinct().toList(),
        first.involves(),
        first.anyOf(),
        first.nearMiss());
  }

  @Override
  public Scope scope() {
    return scope;
  }
}
