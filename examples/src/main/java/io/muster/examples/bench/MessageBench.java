package io.muster.examples.bench;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;

/** Point-to-point operations, between ranks 0 and 1. */
final class MessageBench {
  private static final int TAG = 0;
  private static final int BYSTANDERS = 10_000;

  private record Samples(double[] values, int step) {}

  private MessageBench() {}

  /** Rank 1 sends back what it got, so rank 0's check covers both directions. */
  static TimedOperation roundTrip(Communicator world, int length) {
    if (world.rank() > 1) {
      return TimedOperation.IDLE;
    }
    Buffer in = new Buffer(length);
    Runnable call;
    if (world.rank() == 0) {
      Buffer out = Buffer.from(0, length);
      call =
          () -> {
            world.send(out.slice, 1, TAG);
            world.receive(in.slice, 1, TAG);
          };
    } else {
      call =
          () -> {
            world.receive(in.slice, 0, TAG);
            world.send(in.slice, 0, TAG);
          };
    }
    return TimedOperation.of(call).checked(in::clear, () -> in.expect(i -> Buffer.pattern(0, i)));
  }

  /** Like {@link #roundTrip}, but each receive makes a new array. */
  static TimedOperation arrayRoundTrip(Communicator world, int length) {
    return roundTripOfCopies(
        world,
        length,
        (values, to) -> world.send(Slice.of(values), to, TAG),
        from -> world.receiveArray(double[].class, from, TAG).value());
  }

  /** Like {@link #roundTrip}, but the doubles travel inside a record. */
  static TimedOperation objectRoundTrip(Communicator world, int length) {
    return roundTripOfCopies(
        world,
        length,
        (values, to) -> world.sendObject(new Samples(values, 1), to, TAG),
        from -> world.receiveObject(Samples.class, from, TAG).value().values());
  }

  private static TimedOperation roundTripOfCopies(
      Communicator world,
      int length,
      ObjIntConsumer<double[]> send,
      IntFunction<double[]> receive) {
    if (world.rank() > 1) {
      return TimedOperation.IDLE;
    } else if (world.rank() == 1) {
      return TimedOperation.of(() -> send.accept(receive.apply(0), 0));
    }
    double[] out = Buffer.from(0, length).values;
    double[][] in = {out};
    return TimedOperation.of(
            () -> {
              send.accept(out, 1);
              in[0] = receive.apply(1);
            })
        .checked(
            () -> in[0] = new double[length],
            () -> {
              for (int i = 0; i < length; i++) {
                Buffer.expect(in[0][i], Buffer.pattern(0, i));
              }
            });
  }

  /** Sends so many messages one way, then waits for one empty reply. */
  static TimedOperation stream(Communicator world, int length, int messages) {
    if (world.rank() > 1) {
      return TimedOperation.IDLE;
    }
    Buffer data = Buffer.from(0, length);
    Slice empty = Slice.of(new byte[0]);
    if (world.rank() == 0) {
      return TimedOperation.of(
              () -> {
                for (int i = 0; i < messages; i++) {
                  world.send(data.slice, 1, TAG);
                }
                world.receive(empty, 1, TAG);
              })
          .repeating(messages);
    }
    return TimedOperation.of(
            () -> {
              for (int i = 0; i < messages; i++) {
                world.receive(data.slice, 0, TAG);
              }
              world.send(empty, 0, TAG);
            })
        .repeating(messages)
        .checked(data::clear, () -> data.expect(i -> Buffer.pattern(0, i)));
  }

  /** A round trip while both ranks have 10,000 receives pending on other tags. */
  static TimedOperation pastPendingReceives(Communicator world, int length) {
    if (world.rank() > 1) {
      return TimedOperation.IDLE;
    }
    int[] tags = new int[BYSTANDERS];
    Event<Void> received = receiveBystanders(world, tags);
    return roundTrip(world, length)
        .releasing(() -> expectBystanders(Event.all(sendBystanders(world), received), tags));
  }

  /** A round trip while both ranks have 10,000 unreceived messages on other tags. */
  static TimedOperation pastUnexpectedMessages(Communicator world, int length) {
    if (world.rank() > 1) {
      return TimedOperation.IDLE;
    }
    int[] tags = new int[BYSTANDERS];
    Event<Void> sent = sendBystanders(world);
    world.probe(1 - world.rank(), BYSTANDERS);
    return roundTrip(world, length)
        .releasing(() -> expectBystanders(Event.all(sent, receiveBystanders(world, tags)), tags));
  }

  private static Event<Void> sendBystanders(Communicator world) {
    List<Event<?>> sends = new ArrayList<>();
    for (int tag = 1; tag <= BYSTANDERS; tag++) {
      sends.add(world.sendAsync(Slice.of(new int[] {tag}), 1 - world.rank(), tag));
    }
    return Event.all(sends);
  }

  private static Event<Void> receiveBystanders(Communicator world, int[] tags) {
    List<Event<?>> receives = new ArrayList<>();
    for (int tag = 1; tag <= BYSTANDERS; tag++) {
      receives.add(world.receiveAsync(Slice.of(tags, tag - 1, 1), 1 - world.rank(), tag));
    }
    return Event.all(receives);
  }

  private static void expectBystanders(Event<Void> exchanged, int[] tags) {
    exchanged.await();
    for (int tag = 1; tag <= BYSTANDERS; tag++) {
      Buffer.expect(tags[tag - 1], tag);
    }
  }
}
