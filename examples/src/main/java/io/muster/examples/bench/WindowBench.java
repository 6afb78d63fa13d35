package io.muster.examples.bench;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import java.util.function.Function;

/** One-sided operations from rank 0 on rank 1's memory, each awaited before the next. */
final class WindowBench {
  private static final int ORIGIN = 0;
  private static final int TARGET = 1;

  private WindowBench() {}

  static TimedOperation get(Communicator world, int length) {
    Window window = world.newWindow();
    Buffer local = new Buffer(length);
    return transfer(
        world, window, local, TARGET, region -> () -> window.get(region, 0, local.slice).await());
  }

  static TimedOperation put(Communicator world, int length) {
    Window window = world.newWindow();
    Buffer local = new Buffer(length);
    return transfer(
        world, window, local, ORIGIN, region -> () -> window.put(local.slice, region, 0).await());
  }

  static TimedOperation accumulate(Communicator world, int length) {
    Window window = world.newWindow();
    Buffer local = new Buffer(length);
    return transfer(
        world,
        window,
        local,
        ORIGIN,
        region -> () -> window.accumulate(local.slice, region, 0, Op.SUM).await());
  }

  static TimedOperation fetchAndOp(Communicator world) {
    Window window = world.newWindow();
    Region counter = expose(world, window, Slice.of(new long[1]));
    long[] calls = {0};
    return atOrigin(
        world,
        window,
        () -> Buffer.expect(window.fetchAndOp(1, counter, 0, Op.SUM).await(), calls[0]++));
  }

  static TimedOperation lock(Communicator world) {
    Window window = world.newWindow();
    return atOrigin(world, window, () -> window.lock(TARGET).close());
  }

  /**
   * Makes an operation with a check: after one call, the origin and the target must both hold what
   * the rank {@code source} held.
   */
  private static TimedOperation transfer(
      Communicator world,
      Window window,
      Buffer local,
      int source,
      Function<Region, Runnable> call) {
    TimedOperation operation =
        atOrigin(world, window, call.apply(expose(world, window, local.slice)));
    if (world.rank() > TARGET) {
      return operation;
    }
    return operation.checked(
        world.rank() == source ? () -> local.fill(source) : local::clear,
        () -> local.expect(i -> Buffer.pattern(source, i)));
  }

  private static Region expose(Communicator world, Window window, Slice memory) {
    return world.broadcastObject(world.rank() == TARGET ? window.attach(memory) : null, TARGET);
  }

  private static TimedOperation atOrigin(Communicator world, Window window, Runnable call) {
    return (world.rank() == ORIGIN ? TimedOperation.of(call) : TimedOperation.IDLE)
        .releasing(window::close);
  }
}
