package io.muster.runtime.facade;

import io.muster.Exchange;
import io.muster.Slice;
import io.muster.runtime.exchange.ExchangePlan;
import io.muster.runtime.exchange.ExchangePlan.Transfer;
import io.muster.runtime.exchange.ExchangeRun;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Makes exchanges of a communicator's ordinary messages. */
final class ExchangeBuilder implements Exchange.Builder {
  private final PointToPointCalls messages;
  private final List<Transfer> sends = new ArrayList<>();
  private final List<Transfer> receives = new ArrayList<>();

  ExchangeBuilder(PointToPointCalls messages) {
    this.messages = messages;
  }

  @Override
  public Exchange.Builder send(Slice data, int to, int tag) {
    messages.checkDestination(to, tag);
    sends.add(new Transfer(Facade.span(data), to, tag));
    return this;
  }

  @Override
  public Exchange.Builder receive(Slice into, int from, int tag) {
    messages.checkPattern(from, tag);
    receives.add(new Transfer(Facade.span(into).writable(), from, tag));
    return this;
  }

  @Override
  public Exchange build() {
    ExchangePlan plan = new ExchangePlan(sends, receives);
    Facade communicator = messages.communicator;
    return communicator.locked(
        () -> {
          communicator.check();
          return new Built(messages, plan);
        });
  }

  private static final class Built extends ExchangeFacade<ExchangeRun> {
    private final PointToPointCalls messages;
    private final ExchangePlan plan;
    private final LongSupplier sent;
    private final LongConsumer received;

    Built(PointToPointCalls messages, ExchangePlan plan) {
      super(
          messages.communicator,
          "exchange",
          messages.communicator.endpoint.protocols.messaging,
          plan.received());
      this.messages = messages;
      this.plan = plan;
      // Made once, so that a run allocates nothing.
      sent = () -> tracer.sent(rankRun.id());
      received = stamp -> tracer.received(rankRun.id(), stamp);
    }

    @Override
    ExchangeRun newOperation() {
      return new ExchangeRun(plan, endpoint.protocols.messaging, rankRun);
    }

    @Override
    void begin(ExchangeRun run) {
      messages.checkRoom();
      run.start(sent);
    }

    @Override
    void onSuccess(ExchangeRun run) {
      run.forEachStamp(received);
    }
  }
}
