package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Exchange;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One rank's side of one {@link WideRow}. Messages go between ranks 0 and 1, 2 and 3, and so on.
 */
final class WideCalls implements AutoCloseable {
  private static final int TAG = 0;
  private static final int BURST = 64;

  private static final Map<String, Op> OPS =
      Map.of(
          "SUM", Op.SUM,
          "PRODUCT", Op.PRODUCT,
          "MIN", Op.MIN,
          "MAX", Op.MAX,
          "AND", Op.AND,
          "OR", Op.OR,
          "XOR", Op.XOR,
          "custom", Op.ofDouble((a, b) -> a + 2 * b));

  private final Communicator world;
  private final WideRow row;
  private final int peer;
  private final int count;
  private final Op op;
  private final Slice out;
  private final Slice in;
  private Runnable release = () -> {};
  private int root;

  WideCalls(Communicator world, WideRow row) {
    this.world = world;
    this.row = row;
    peer = world.rank() ^ 1;
    count = row.bytes() / width();
    op = OPS.get(row.op());
    out = zeros(count);
    in = zeros(count);
  }

  private int width() {
    return switch (row.type()) {
      case "boolean", "byte" -> 1;
      case "char", "short" -> 2;
      case "int", "float" -> 4;
      default -> 8;
    };
  }

  private Slice zeros(int length) {
    return switch (row.type()) {
      case "boolean" -> Slice.of(new boolean[length]);
      case "byte" -> Slice.of(new byte[length]);
      case "char" -> Slice.of(new char[length]);
      case "short" -> Slice.of(new short[length]);
      case "int" -> Slice.of(new int[length]);
      case "long" -> Slice.of(new long[length]);
      case "float" -> Slice.of(new float[length]);
      default -> Slice.of(new double[length]);
    };
  }

  /** Collective: returns one use of the call. */
  Runnable call() {
    return switch (row.call()) {
      case "roundTrip" -> roundTrip(() -> world.send(out, peer, TAG), this::receive);
      case "synchronous" -> roundTrip(() -> world.sendSynchronous(out, peer, TAG), this::receive);
      case "anySource" ->
          roundTrip(this::send, () -> world.receive(in, Communicator.ANY_SOURCE, TAG));
      case "receiveArray" ->
          roundTrip(this::send, () -> world.receiveArray(double[].class, peer, TAG));
      case "probe" ->
          roundTrip(this::send, () -> world.receive(in, world.probe(peer, TAG).source(), TAG));
      case "burst" -> burst();
      case "sendReceive" -> () -> world.sendReceive(out, peer, in, peer, TAG);
      case "fourAsync" -> fourAsync();
      case "planned" -> planned();
      case "strided", "indexed", "rows", "box", "concat", "direct" -> exchange(layout(), layout());
      case "duplicate" -> () -> world.duplicate().close();
      case "split" -> () -> world.split(world.rank() % 2, 0).close();
      default -> row.isOfWindow() ? window() : collective();
    };
  }

  private void send() {
    world.send(out, peer, TAG);
  }

  private void receive() {
    world.receive(in, peer, TAG);
  }

  private Runnable roundTrip(Runnable send, Runnable receive) {
    Runnable first = world.rank() < peer ? send : receive;
    Runnable second = world.rank() < peer ? receive : send;
    return () -> {
      first.run();
      second.run();
    };
  }

  /** Many messages each way, each into memory of its own. */
  private Runnable burst() {
    List<Slice> targets = IntStream.range(0, BURST).mapToObj(i -> zeros(count)).toList();
    return () -> {
      List<Event<?>> events = new ArrayList<>(2 * BURST);
      for (Slice target : targets) {
        events.add(world.receiveAsync(target, peer, TAG));
      }
      for (int i = 0; i < BURST; i++) {
        events.add(world.sendAsync(out, peer, TAG));
      }
      Event.all(events).await();
    };
  }

  /** As a stencil exchanges its two edges. */
  private Runnable fourAsync() {
    Slice other = zeros(count);
    return () ->
        Event.all(
                world.receiveAsync(in, peer, TAG),
                world.receiveAsync(other, peer, TAG + 1),
                world.sendAsync(out, peer, TAG),
                world.sendAsync(out, peer, TAG + 1))
            .await();
  }

  private Runnable planned() {
    Exchange exchange = world.newExchange().receive(in, peer, TAG).send(out, peer, TAG).build();
    release = exchange::close;
    return exchange::run;
  }

  private Runnable exchange(Slice from, Slice into) {
    return () -> world.sendReceive(from, peer, into, peer, TAG);
  }

  private Slice layout() {
    return switch (row.call()) {
      case "strided" -> zeros(10 * count).strided(count, 1, 10);
      case "indexed" ->
          zeros(10 * count)
              .indexed(
                  IntStream.range(0, count).map(i -> 10 * i + i % 7).toArray(),
                  IntStream.range(0, count).map(i -> 1).toArray());
      case "rows" -> Slice.of(new double[count / 3][3]);
      case "box" ->
          zeros(count / 20 * 12 * 4)
              .box(
                  new int[] {count / 20, 12, 4},
                  new int[] {0, 1, 1},
                  new int[] {count / 20, 10, 2});
      case "concat" ->
          Slice.concat(
              IntStream.range(0, count / 30).mapToObj(i -> zeros(30)).toArray(Slice[]::new));
      default -> Slice.of(direct().asDoubleBuffer());
    };
  }

  private ByteBuffer direct() {
    return ByteBuffer.allocateDirect(row.bytes()).order(ByteOrder.nativeOrder());
  }

  /** A rooted call takes its root in turn, or one rank could run ahead of the others. */
  private Runnable collective() {
    Slice all = zeros(count * world.size());
    Slice allOut = zeros(count * world.size());
    long[] indexes = new long[count];
    int[] counts = new int[world.size()];
    Arrays.fill(counts, count);
    return switch (row.call()) {
      case "barrier" -> world::barrier;
      case "barrierAsync" -> () -> world.barrierAsync().await();
      case "scalar" -> () -> world.allReduce(1.0, op);
      case "maxIndex" -> () -> world.allReduce(in, indexes, Op.MAX);
      case "broadcast" -> () -> world.broadcast(in, nextRoot());
      case "broadcastAsync" -> () -> world.broadcastAsync(in, nextRoot()).await();
      case "reduce" -> () -> world.reduce(in, op, nextRoot());
      case "reduceAsync" -> () -> world.reduceAsync(in, op, nextRoot()).await();
      case "allReduce" -> () -> world.allReduce(in, op);
      case "allReduceAsync" -> () -> world.allReduceAsync(in, op).await();
      case "gather" -> () -> world.gather(out, all, nextRoot());
      case "gatherAsync" -> () -> world.gatherAsync(out, all, nextRoot()).await();
      case "gatherCounted" -> () -> world.gather(out, all, nextRoot(), counts);
      case "scatter" -> () -> world.scatter(all, in, nextRoot());
      case "scatterAsync" -> () -> world.scatterAsync(all, in, nextRoot()).await();
      case "scatterCounted" -> () -> world.scatter(all, in, nextRoot(), counts);
      case "allGather" -> () -> world.allGather(out, all);
      case "allGatherAsync" -> () -> world.allGatherAsync(out, all).await();
      case "allGatherCounted" -> () -> world.allGather(out, all, counts);
      case "allToAll" -> () -> world.allToAll(allOut, all);
      case "allToAllAsync" -> () -> world.allToAllAsync(allOut, all).await();
      case "allToAllCounted" -> () -> world.allToAll(allOut, counts, all, counts);
      case "reduceScatter" -> () -> world.reduceScatter(all, in, op);
      case "reduceScatterAsync" -> () -> world.reduceScatterAsync(all, in, op).await();
      case "reduceScatterCounted" -> () -> world.reduceScatter(all, in, op, counts);
      case "scan" -> () -> world.scan(in, op);
      case "scanAsync" -> () -> world.scanAsync(in, op).await();
      case "exclusiveScan" -> () -> world.exclusiveScan(in, op);
      default -> throw new IllegalArgumentException("there is no row " + row);
    };
  }

  private int nextRoot() {
    root = root + 1 == world.size() ? 0 : root + 1;
    return root;
  }

  /** Every rank acts on its peer's memory, and waits until that has taken effect. */
  private Runnable window() {
    Window window = world.newWindow();
    Slice memory =
        row.call().endsWith(WideRow.ON_ARRAY)
            ? zeros(count)
            : Slice.of(window.allocate(row.bytes()).asLongBuffer());
    Region target = world.allGatherObject(window.attach(memory)).get(peer);
    release =
        () -> {
          window.fence();
          window.close();
        };
    return switch (row.call().replace(WideRow.ON_ARRAY, "")) {
      case "put" -> () -> window.put(out, target, 0).await();
      case "get" -> () -> window.get(target, 0, in).await();
      case "accumulate" -> () -> window.accumulate(out, target, 0, op).await();
      case "getAndAccumulate" -> () -> window.getAndAccumulate(out, in, target, 0, op).await();
      case "fetchAndOp" -> () -> window.fetchAndOp(1, target, 0, op).await();
      case "compareAndExchange" -> () -> window.compareAndExchange(0, 0, target, 0).await();
      case "lock" -> () -> window.lock(peer).close();
      default -> window::fence;
    };
  }

  @Override
  public void close() {
    release.run();
  }
}
