package io.muster.runtime.facade;

import io.muster.Communicator;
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
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.OperationEvent;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.matching.Send;
import io.muster.runtime.matching.SendReceive;
import java.lang.invoke.MethodType;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The point-to-point calls of a {@link CommunicatorFacade}. */
abstract class PointToPointCalls extends Facade implements Communicator {
  private final Messaging messaging;

  /** What the last blocking call left for the next. A second thread finds none, and makes one. */
  private @Nullable Send spareSend;

  private @Nullable Receive spareReceive;
  private @Nullable SendReceive spareExchange;

  PointToPointCalls(Endpoint endpoint) {
    super(endpoint, "communicator");
    this.messaging = endpoint.protocols.messaging;
  }

  @Override
  public final void send(Slice data, int to, int tag) {
    send(span(data), to, tag);
  }

  @Override
  public final void sendObject(@Nullable Object value, int to, int tag) {
    send(encode(value, to, tag, true), to, tag);
  }

  /**
   * An object that does not fit this rank's heap fails its receive too: an empty one goes in its
   * place, stamped with the size.
   */
  private Span encode(@Nullable Object value, int to, int tag, boolean blocks) {
    checkDestination(to, tag);
    try {
      return Span.ofObject(blocks ? Values.lend(rankRun, value) : rankRun.encodeValue(value));
    } catch (OutOfHeapException e) {
      locked(
          () -> {
            checkRoom();
            Send standIn = messaging.newSend();
            var unused = new OperationEvent<Void>(rankRun, standIn, () -> Outcome.DONE);
            standIn.start(Span.ofObject(Pieces.EMPTY), 0, 0, to, tag, e.bytes());
          });
      throw e;
    }
  }

  private void send(Span data, int to, int tag) {
    checkDestination(to, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      check();
      Send send = spareSend != null ? spareSend : messaging.newSend();
      spareSend = null;
      send.start(data, 0, data.length(), to, tag, tracer.sent(rankRun.id()));
      complete(send);
      spareSend = send;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "send", start);
    }
  }

  @Override
  public final Status receive(Slice into, int from, int tag) {
    Span span = span(into).writable();
    checkPattern(from, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      check();
      Receive receive = spareReceive != null ? spareReceive : messaging.newReceive();
      spareReceive = null;
      receive.start(span, 0, span.length(), from, tag);
      complete(receive);
      spareReceive = receive;
      return received(receive);
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "receive", start);
    }
  }

  @Override
  public final Status sendReceive(Slice data, int to, Slice into, int from, int tag) {
    Span in = span(into).writable();
    Span out = apart(span(data), in);
    checkDestination(to, tag);
    checkPattern(from, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      check();
      SendReceive exchange = spareExchange != null ? spareExchange : new SendReceive(messaging);
      spareExchange = null;
      exchange.start(out, to, in, from, tag, tracer.sent(rankRun.id()));
      complete(exchange);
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

  @Override
  public final Status probe(int from, int tag) {
    checkPattern(from, tag);
    return blocking("probe", messaging.newReceive(), probe -> probe.startProbe(from, tag)).status();
  }

  @Override
  public final <T> Message<T> receiveObject(Class<T> type, int from, int tag) {
    checkPattern(from, tag);
    required(type, "type");
    return message(
        type,
        blocking(
            "receiveObject",
            messaging.newReceive(),
            receive -> {
              receive.startObjectToReadOnce(from, tag);
              complete(receive);
              if (isStandIn(receive)) {
                throw sendersShortage(receive);
              }
              received(receive);
            }));
  }

  @Override
  public final <A> Message<A> receiveArray(Class<A> arrayType, int from, int tag) {
    ElementType type = ElementType.ofArray(required(arrayType, "arrayType"));
    checkPattern(from, tag);
    return arrayMessage(
        arrayType,
        blocking(
            "receiveArray",
            messaging.newReceive(),
            receive -> {
              receive.startArray(type, from, tag);
              complete(receive);
              received(receive);
            }));
  }

  @Override
  public final <A> Event<Message<A>> receiveArrayAsync(Class<A> arrayType, int from, int tag) {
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

  @Override
  public final void sendSynchronous(Slice data, int to, int tag) {
    blocking("sendSynchronous", messaging.newSynchronousSend(), sending(span(data), to, tag));
  }

  @Override
  public final Event<Void> sendSynchronousAsync(Slice data, int to, int tag) {
    return async(
        "sendSynchronousAsync",
        messaging.newSynchronousSend(),
        sending(span(data), to, tag),
        send -> Outcome.DONE);
  }

  private Consumer<Send> sending(Span data, int to, int tag) {
    checkDestination(to, tag);
    return send -> send.start(data, 0, data.length(), to, tag, tracer.sent(rankRun.id()));
  }

  @Override
  public final Exchange.Builder newExchange() {
    locked(this::check);
    return new ExchangeBuilder(this);
  }

  private <O extends Operation> O blocking(String call, O operation, Consumer<O> begin) {
    long start = tracer.now();
    driver.lockOwn();
    try {
      check();
      begin.accept(operation);
      complete(operation);
      return operation;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), call, start);
    }
  }

  @Override
  public final Optional<Status> tryProbe(int from, int tag) {
    checkPattern(from, tag);
    driver.pollOnce();
    return driver.ownLockedGet(
        () -> {
          check();
          return Optional.ofNullable(
              from == NO_RANK ? new Status(NO_RANK, ANY_TAG, 0) : messaging.peek(from, tag));
        });
  }

  @Override
  public final Event<Void> sendAsync(Slice data, int to, int tag) {
    return sendAsync(span(data), to, tag);
  }

  @Override
  public final Event<Void> sendObjectAsync(@Nullable Object value, int to, int tag) {
    return sendAsync(encode(value, to, tag, false), to, tag);
  }

  private Event<Void> sendAsync(Span data, int to, int tag) {
    checkDestination(to, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      checkRoom();
      Send send = messaging.newSend();
      OperationEvent<Void> pending = new OperationEvent<>(rankRun, send, () -> Outcome.DONE);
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

  @Override
  public final Event<Status> receiveAsync(Slice into, int from, int tag) {
    Span span = span(into).writable();
    checkPattern(from, tag);
    long start = tracer.now();
    driver.lockOwn();
    try {
      checkRoom();
      Receive receive = messaging.newReceive();
      OperationEvent<Status> pending =
          new OperationEvent<>(rankRun, receive, () -> Outcome.value(receivedAsync(receive)));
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

  @Override
  public final Event<Status> sendReceiveAsync(Slice data, int to, Slice into, int from, int tag) {
    Span in = span(into).writable();
    Span out = apart(span(data), in);
    checkDestination(to, tag);
    checkPattern(from, tag);
    return async(
        "sendReceiveAsync",
        new SendReceive(messaging),
        exchange -> exchange.start(out, to, in, from, tag, tracer.sent(rankRun.id())),
        exchange -> Outcome.value(receivedAsync(exchange.receive())));
  }

  @Override
  public final Event<Status> probeAsync(int from, int tag) {
    checkPattern(from, tag);
    return async(
        "probeAsync",
        messaging.newReceive(),
        probe -> probe.startProbe(from, tag),
        probe -> Outcome.value(probe.status()));
  }

  @Override
  public final <T> Event<Message<T>> receiveObjectAsync(Class<T> type, int from, int tag) {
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

  final void checkRoom() {
    check();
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

  /** The thread that completes it is in no call of its own, so the arrow needs a span to end on. */
  private Status receivedAsync(Receive receive) {
    long start = tracer.now();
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
                  rank(),
                  type.getName()));
    }
    return new Message<>((T) value, status.source(), status.tag());
  }

  final void checkDestination(int to, int tag) {
    if (to != NO_RANK) {
      member(to, "the destination");
    }
    checkTag(tag);
  }

  final void checkPattern(int from, int tag) {
    if (from != NO_RANK && from != ANY_SOURCE) {
      member(from, "the source");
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
