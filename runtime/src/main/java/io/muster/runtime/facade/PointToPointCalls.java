package io.muster.runtime.facade;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static io.muster.Communicator.NO_RANK;
import static io.muster.runtime.facade.Facade.required;
import static io.muster.runtime.facade.Facade.span;

import io.muster.Event;
import io.muster.Exchange;
import io.muster.Message;
import io.muster.MismatchException;
import io.muster.Slice;
import io.muster.Status;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.OperationEvent;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.matching.Send;
import io.muster.runtime.matching.SendReceive;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.status.Tracer;
import java.lang.invoke.MethodType;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out the sends, receives and probes of one {@link CommunicatorFacade}. */
final class PointToPointCalls implements SpanCalls {
  final Facade communicator;
  private final Endpoint endpoint;
  private final RankRun rankRun;
  private final Driver driver;
  private final Tracer tracer;
  private final Messaging messaging;

  // Operations that have succeeded are used again, so that a loop of calls makes little garbage.
  private final Spares<Send> spareSends;
  private final Spares<Receive> spareReceives;
  private @Nullable SendReceive spareExchange;

  PointToPointCalls(Facade communicator) {
    this.communicator = communicator;
    this.endpoint = communicator.endpoint;
    this.rankRun = communicator.rankRun;
    this.driver = communicator.driver;
    this.tracer = communicator.tracer;
    this.messaging = endpoint.protocols.messaging;
    this.spareSends = new Spares<>(messaging::newSend);
    this.spareReceives = new Spares<>(messaging::newReceive);
  }

  void send(Slice data, int to, int tag) {
    send(span(data), to, tag);
  }

  void sendObject(@Nullable Object value, int to, int tag) {
    send(encode(value, to, tag, true), to, tag);
  }

  /**
   * Encodes an object for a send. If the object does not fit this rank's heap, the matching receive
   * must fail too. So an empty message is sent as a stand-in, with the object's size as its stamp.
   */
  private Span encode(@Nullable Object value, int to, int tag, boolean blocks) {
    checkDestination(to, tag);
    try {
      return Span.ofObject(blocks ? Values.lend(rankRun, value) : rankRun.encodeValue(value));
    } catch (OutOfHeapException e) {
      communicator.locked(
          () -> {
            checkRoom();
            Send standIn = messaging.newSend();
            var unused = new OperationEvent<Void>(rankRun, standIn, () -> Outcome.DONE);
            standIn.start(Span.ofObject(Pieces.EMPTY), 0, 0, to, tag, e.bytes());
          });
      throw e;
    }
  }

  @Override
  public void send(Span data, int to, int tag) {
    checkDestination(to, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      communicator.check();
      Send send = spareSends.take();
      send.start(data, 0, data.length(), to, tag, tracer.sent(rankRun.id()));
      communicator.complete(send);
      spareSends.give(send);
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "send", start);
    }
  }

  Status receive(Slice into, int from, int tag) {
    return receive(span(into), from, tag);
  }

  @Override
  public Status receive(Span into, int from, int tag) {
    Span span = into.writable();
    checkPattern(from, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      communicator.check();
      Receive receive = spareReceives.take();
      receive.start(span, 0, span.length(), from, tag);
      communicator.complete(receive);
      spareReceives.give(receive);
      return received(receive);
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "receive", start);
    }
  }

  Status sendReceive(Slice data, int to, Slice into, int from, int tag) {
    Span in = span(into).writable();
    Span out = communicator.apart(span(data), in);
    checkDestination(to, tag);
    checkPattern(from, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      communicator.check();
      SendReceive exchange = spareExchange != null ? spareExchange : new SendReceive(messaging);
      spareExchange = null;
      exchange.start(out, to, in, from, tag, tracer.sent(rankRun.id()));
      communicator.complete(exchange);
      spareExchange = exchange;
      return received(exchange.receive());
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "sendReceive", start);
    }
  }

  Status probe(int from, int tag) {
    checkPattern(from, tag);
    return blocking("probe", messaging.newReceive(), probe -> probe.startProbe(from, tag)).status();
  }

  <T> Message<T> receiveObject(Class<T> type, int from, int tag) {
    checkPattern(from, tag);
    required(type, "type");
    return message(
        type,
        blocking(
            "receiveObject",
            messaging.newReceive(),
            receive -> {
              receive.startObjectToReadOnce(from, tag);
              communicator.complete(receive);
              if (isStandIn(receive)) {
                throw sendersShortage(receive);
              }
              received(receive);
            }));
  }

  <A> Message<A> receiveArray(Class<A> arrayType, int from, int tag) {
    ElementType type = ElementType.ofArray(required(arrayType, "arrayType"));
    checkPattern(from, tag);
    return arrayMessage(
        arrayType,
        blocking(
            "receiveArray",
            messaging.newReceive(),
            receive -> {
              receive.startArray(type, from, tag);
              communicator.complete(receive);
              received(receive);
            }));
  }

  <A> Event<Message<A>> receiveArrayAsync(Class<A> arrayType, int from, int tag) {
    ElementType type = ElementType.ofArray(required(arrayType, "arrayType"));
    checkPattern(from, tag);
    return async(
        "receiveArrayAsync",
        messaging.newReceive(),
        receive -> receive.startArray(type, from, tag),
        receive -> {
          receivedAsync(receive);
          return Outcome.value(arrayMessage(arrayType, receive));
        });
  }

  private static <A> Message<A> arrayMessage(Class<A> arrayType, Receive receive) {
    return new Message<>(arrayType.cast(receive.array()), receive.source(), receive.status().tag());
  }

  void sendSynchronous(Slice data, int to, int tag) {
    blocking("sendSynchronous", messaging.newSynchronousSend(), sending(span(data), to, tag));
  }

  Event<Void> sendSynchronousAsync(Slice data, int to, int tag) {
    return sendSynchronousAsync(span(data), to, tag);
  }

  @Override
  public Event<Void> sendSynchronousAsync(Span data, int to, int tag) {
    return async(
        "sendSynchronousAsync",
        messaging.newSynchronousSend(),
        sending(data, to, tag),
        send -> Outcome.DONE);
  }

  private Consumer<Send> sending(Span data, int to, int tag) {
    checkDestination(to, tag);
    return send -> send.start(data, 0, data.length(), to, tag, tracer.sent(rankRun.id()));
  }

  Exchange.Builder newExchange() {
    communicator.locked(communicator::check);
    return new ExchangeBuilder(this);
  }

  private <O extends Operation> O blocking(String call, O operation, Consumer<O> begin) {
    long start = tracer.now();
    driver.lockOwn();
    try {
      communicator.check();
      begin.accept(operation);
      communicator.complete(operation);
      return operation;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), call, start);
    }
  }

  Optional<Status> tryProbe(int from, int tag) {
    checkPattern(from, tag);
    driver.pollOnce();
    return driver.ownLockedGet(
        () -> {
          communicator.check();
          return Optional.ofNullable(
              from == NO_RANK ? new Status(NO_RANK, ANY_TAG, 0) : messaging.peek(from, tag));
        });
  }

  Event<Void> sendAsync(Slice data, int to, int tag) {
    return sendAsync(span(data), to, tag);
  }

  Event<Void> sendObjectAsync(@Nullable Object value, int to, int tag) {
    return sendAsync(encode(value, to, tag, false), to, tag);
  }

  @Override
  public Event<Void> sendAsync(Span data, int to, int tag) {
    checkDestination(to, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      checkRoom();
      Send send = spareSends.take();
      OperationEvent<Void> pending = new OperationEvent<>(rankRun, send, () -> onSent(send));
      send.start(data, 0, data.length(), to, tag, tracer.sent(rankRun.id()));
      return pending;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "sendAsync", start);
    }
  }

  private Outcome onSent(Send send) {
    spareSends.give(send);
    return Outcome.DONE;
  }

  Event<Status> receiveAsync(Slice into, int from, int tag) {
    Span span = span(into).writable();
    checkPattern(from, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      checkRoom();
      Receive receive = spareReceives.take();
      OperationEvent<Status> pending =
          new OperationEvent<>(rankRun, receive, () -> onReceived(receive));
      receive.start(span, 0, span.length(), from, tag);
      return pending;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "receiveAsync", start);
    }
  }

  private Outcome onReceived(Receive receive) {
    spareReceives.give(receive);
    return Outcome.value(receivedAsync(receive));
  }

  Event<Status> sendReceiveAsync(Slice data, int to, Slice into, int from, int tag) {
    Span in = span(into).writable();
    Span out = communicator.apart(span(data), in);
    checkDestination(to, tag);
    checkPattern(from, tag);
    return async(
        "sendReceiveAsync",
        new SendReceive(messaging),
        exchange -> exchange.start(out, to, in, from, tag, tracer.sent(rankRun.id())),
        exchange -> Outcome.value(receivedAsync(exchange.receive())));
  }

  @Override
  public @Nullable Match peek(int from, int tag) {
    checkPattern(from, tag);
    driver.pollOnce();
    return driver
        .ownLockedGet(
            () -> {
              communicator.check();
              return Optional.ofNullable(messaging.peek(from, tag))
                  .map(found -> new Match(found, messaging.peekType(from, tag), null));
            })
        .orElse(null);
  }

  @Override
  public <T> Event<T> receiveAnyAsync(Span into, int from, int tag, Function<Match, T> finish) {
    Span span = into.writable();
    checkPattern(from, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      checkRoom();
      Receive receive = spareReceives.take();
      OperationEvent<T> pending =
          new OperationEvent<>(
              rankRun, receive, () -> Outcome.value(finish.apply(matchOf(receive, span))));
      receive.startAny(span, from, tag);
      return pending;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "receiveAsync", start);
    }
  }

  private Match matchOf(Receive receive, Span into) {
    Status status = receivedAsync(receive);
    Span overflow = receive.overflow();
    if (overflow != null) {
      return new Match(status, overflow.type(), overflow.array());
    }
    spareReceives.give(receive);
    return new Match(status, into.type(), null);
  }

  Event<Status> probeAsync(int from, int tag) {
    checkPattern(from, tag);
    return async(
        "probeAsync",
        messaging.newReceive(),
        probe -> probe.startProbe(from, tag),
        probe -> Outcome.value(probe.status()));
  }

  <T> Event<Message<T>> receiveObjectAsync(Class<T> type, int from, int tag) {
    checkPattern(from, tag);
    required(type, "type");
    return async(
        "receiveObjectAsync",
        messaging.newReceive(),
        receive -> receive.startObject(from, tag),
        receive -> {
          if (isStandIn(receive)) {
            return Outcome.failed(sendersShortage(receive));
          }
          receivedAsync(receive);
          return Outcome.decodedBy(scope -> message(type, receive));
        });
  }

  private <O extends Operation, T> Event<T> async(
      String call, O operation, Consumer<O> begin, Function<O, Outcome> success) {
    long start = tracer.now();
    driver.lockOwn();
    try {
      checkRoom();
      OperationEvent<T> pending =
          new OperationEvent<>(rankRun, operation, () -> success.apply(operation));
      begin.accept(operation);
      return pending;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), call, start);
    }
  }

  void checkRoom() {
    communicator.check();
    endpoint.checkRoom(
        messaging.pendingSends() + messaging.pendingReceives(), "sends and receives");
  }

  private static boolean isStandIn(Receive object) {
    return object.count() == 0 && object.source() != NO_RANK;
  }

  private OutOfHeapException sendersShortage(Receive standIn) {
    return new OutOfHeapException(endpoint.nameOf(standIn.source()), standIn.stamp(), null);
  }

  private Status received(Receive receive) {
    tracer.received(rankRun.id(), receive.stamp());
    return receive.status();
  }

  /**
   * Ends an asynchronous receive. The thread that does so may be in no call of Muster, so this
   * draws a span on which the trace's arrow can end.
   */
  private Status receivedAsync(Receive receive) {
    long start = tracer.nowIfDrawing();
    Status status = received(receive);
    tracer.drawOnly(rankRun.id(), "received", start);
    return status;
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Checked against the boxed type; null may be sent.
  private <T> Message<T> message(Class<T> type, Receive receive) {
    Status status = receive.status();
    Object value = status.source() == NO_RANK ? null : rankRun.decode(receive.object());
    Class<?> boxed = type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    if (value != null && !boxed.isInstance(value)) {
      throw new MismatchException(
          "rank %s sent a %s with tag %s, but rank %s expects a %s"
              .formatted(
                  status.source(),
                  value.getClass().getName(),
                  status.tag(),
                  endpoint.rank(),
                  type.getName()));
    }
    return new Message<>((T) value, status.source(), status.tag());
  }

  void checkDestination(int to, int tag) {
    if (to != NO_RANK) {
      communicator.member(to, "the destination");
    }
    checkTag(tag);
  }

  void checkPattern(int from, int tag) {
    if (from != NO_RANK && from != ANY_SOURCE) {
      communicator.member(from, "the source");
    }
    checkTag(tag == ANY_TAG ? 0 : tag);
  }

  private static void checkTag(int tag) {
    if (tag < 0) {
      throw new IllegalArgumentException(
          tag == ANY_TAG
              ? "a message cannot be sent with ANY_TAG"
              : "a tag cannot be negative, but is " + tag);
    }
  }
}
