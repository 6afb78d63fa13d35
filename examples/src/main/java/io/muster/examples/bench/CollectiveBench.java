package io.muster.examples.bench;

import static io.muster.examples.bench.Buffer.pattern;
import static io.muster.examples.bench.Buffer.sum;

import io.muster.Communicator;
import io.muster.Op;
import java.util.function.IntToDoubleFunction;

/** The collectives, over all ranks, with rank 0 as the root. A length is one rank's block. */
final class CollectiveBench {
  private CollectiveBench() {}

  static TimedOperation barrier(Communicator world) {
    return TimedOperation.of(world::barrier);
  }

  static TimedOperation broadcast(Communicator world, int length) {
    Buffer data = new Buffer(length);
    return inPlace(world, data, () -> world.broadcast(data.slice, 0), i -> pattern(0, i));
  }

  static TimedOperation reduce(Communicator world, int length) {
    Buffer data = new Buffer(length);
    return inPlace(
        world,
        data,
        () -> world.reduce(data.slice, Op.SUM, 0),
        i -> world.rank() == 0 ? sum(world.size(), i) : pattern(world.rank(), i));
  }

  static TimedOperation allReduce(Communicator world, int length) {
    Buffer data = Buffer.from(world.rank(), length);
    Buffer into = new Buffer(length);
    return filling(
        into, () -> world.allReduce(data.slice, into.slice, Op.SUM), i -> sum(world.size(), i));
  }

  static TimedOperation allReduceScalar(Communicator world) {
    double mine = pattern(world.rank(), 0);
    double total = sum(world.size(), 0);
    return TimedOperation.of(() -> Buffer.expect(world.allReduce(mine, Op.SUM), total));
  }

  static TimedOperation gather(Communicator world, int length) {
    Buffer data = Buffer.from(world.rank(), length);
    Buffer into = new Buffer(world.rank() == 0 ? length * world.size() : 0);
    return filling(
        into, () -> world.gather(data.slice, into.slice, 0), i -> pattern(i / length, i % length));
  }

  static TimedOperation scatter(Communicator world, int length) {
    Buffer data = Buffer.from(0, world.rank() == 0 ? length * world.size() : 0);
    Buffer into = new Buffer(length);
    return filling(
        into,
        () -> world.scatter(data.slice, into.slice, 0),
        i -> pattern(0, world.rank() * length + i));
  }

  static TimedOperation allGather(Communicator world, int length) {
    Buffer data = Buffer.from(world.rank(), length);
    Buffer into = new Buffer(length * world.size());
    return filling(
        into, () -> world.allGather(data.slice, into.slice), i -> pattern(i / length, i % length));
  }

  static TimedOperation allToAll(Communicator world, int length) {
    Buffer data = Buffer.from(world.rank(), length * world.size());
    Buffer into = new Buffer(length * world.size());
    return filling(
        into,
        () -> world.allToAll(data.slice, into.slice),
        i -> pattern(i / length, world.rank() * length + i % length));
  }

  static TimedOperation reduceScatter(Communicator world, int length) {
    Buffer data = Buffer.from(world.rank(), length * world.size());
    Buffer into = new Buffer(length);
    return filling(
        into,
        () -> world.reduceScatter(data.slice, into.slice, Op.SUM),
        i -> sum(world.size(), world.rank() * length + i));
  }

  static TimedOperation scan(Communicator world, int length) {
    Buffer data = new Buffer(length);
    return inPlace(
        world, data, () -> world.scan(data.slice, Op.SUM), i -> sum(world.rank() + 1, i));
  }

  static TimedOperation exclusiveScan(Communicator world, int length) {
    Buffer data = new Buffer(length);
    return inPlace(
        world,
        data,
        () -> world.exclusiveScan(data.slice, Op.SUM),
        i -> world.rank() == 0 ? pattern(0, i) : sum(world.rank(), i));
  }

  private static TimedOperation filling(Buffer into, Runnable call, IntToDoubleFunction expected) {
    return TimedOperation.of(call).checked(into::clear, () -> into.expect(expected));
  }

  private static TimedOperation inPlace(
      Communicator world, Buffer data, Runnable call, IntToDoubleFunction expected) {
    return TimedOperation.of(call)
        .checked(() -> data.fill(world.rank()), () -> data.expect(expected));
  }
}
