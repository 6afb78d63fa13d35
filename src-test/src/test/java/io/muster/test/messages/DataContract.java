package io.muster.test.messages;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Event;
import io.muster.Message;
import io.muster.MismatchException;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Status;
import io.muster.Window;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What arrives is what was sent. */
interface DataContract extends Contract {
  /** A payload that is an object. */
  record Sample(String name, List<Integer> numbers, byte[] bulk) {}

  @Test
  default void everyElementTypeTravelsBetweenAnyTwoLayouts() {
    onAll(
        world -> {
          int to = (world.rank() + 1) % 3;
          int from = (world.rank() + 2) % 3;
          for (Element type : Element.values()) {
            for (Shape sent : Shape.values()) {
              for (Shape received : Shape.values()) {
                int turn = sent.ordinal() + received.ordinal();
                int length = turn == 3 ? EAGER_BYTES / type.bytes + 9 : 420 * (turn % 3) + turn;
                long[] own = type.random(world.rank(), length);
                Memory data = Memory.holding(type, sent, own);
                Memory into = Memory.blank(type, received, length + 2);
                Status status = world.sendReceive(data.slice(), to, into.slice(), from, 0);
                assertThat(status.length()).isEqualTo(length);
                into.assertHolds(type.random(from, length), List.of(type, sent, received));
                data.assertHolds(own, List.of(type, sent));
              }
            }
          }
        });
  }

  @Test
  default void aByteBufferIsSentFromPositionToLimitAndNeitherMoves() {
    between(
        world -> {
          ByteBuffer buffer = ByteBuffer.wrap(new byte[] {0, 1, 2, 3, 4}).asReadOnlyBuffer();
          world.send(Slice.of(buffer.position(1).limit(4)), 1, 0);
          assertThat(List.of(buffer.position(), buffer.limit())).containsExactly(1, 4);
          world.send(Slice.of(new byte[] {5, 6, 7}).strided(2, 2, 1), 1, 0);
        },
        world -> {
          ByteBuffer buffer = ByteBuffer.allocateDirect(8).position(2).limit(7);
          Slice into = Slice.of(buffer);
          world.receive(into, 0, 0);
          assertThat(buffer).isEqualTo(ByteBuffer.wrap(new byte[] {1, 2, 3, 0, 0}));
          buffer.limit(0);
          world.receive(into, 0, 0);
          assertThat(buffer.clear())
              .isEqualTo(ByteBuffer.wrap(new byte[] {0, 0, 5, 6, 6, 7, 0, 0}));
        });
  }

  @Test
  default void objectsOfAnySizeArriveAsCopies() {
    byte[] bulk = new byte[300_000];
    new Random(1).nextBytes(bulk);
    between(
        world -> {
          List<Integer> numbers = new ArrayList<>(List.of(1, 2));
          Event<Void> sent = world.sendObjectAsync(new Sample("a", numbers, bulk), 1, 3);
          numbers.clear();
          sent.await();
          world.sendObject(null, 1, 4);
          world.sendObject("not a number", 1, 5);
          world.sendObject(7, 1, 5);
        },
        world -> {
          Message<Sample> got = world.receiveObjectAsync(Sample.class, ANY_SOURCE, ANY_TAG).await();
          assertThat(List.of(got.source(), got.tag())).containsExactly(0, 3);
          assertThat(got.value().numbers()).containsExactly(1, 2);
          assertThat(got.value().bulk()).isEqualTo(bulk).isNotSameAs(bulk);
          assertThatThrownBy(() -> world.receive(Slice.of(new byte[99]), 0, 4))
              .isInstanceOf(MismatchException.class);
          assertThat(world.receiveObject(String.class, 0, 4)).isEqualTo(new Message<>(null, 0, 4));
          assertThatThrownBy(() -> world.receiveObject(Integer.class, 0, 5))
              .isInstanceOf(MismatchException.class)
              .hasMessageContainingAll("String", "Integer");
          assertThat(world.receiveObject(int.class, 0, 5).value()).isEqualTo(7);
        });
  }

  @Test
  default void aRingOfExchangesMayReceiveOverWhatItSends() {
    onAll(
        world -> {
          int from = (world.rank() + 2) % 3;
          int[] values = IntStream.range(0, LARGE + 1).map(i -> 3 * i + world.rank()).toArray();
          Slice out = Slice.of(values, 0, LARGE);
          world.sendReceiveAsync(out, (from + 2) % 3, Slice.of(values, 1, LARGE), from, 0).await();
          assertThat(Arrays.copyOfRange(values, 1, LARGE + 1))
              .isEqualTo(IntStream.range(0, LARGE).map(i -> 3 * i + from).toArray());
        });
  }

  /** Each size goes once to a receive that waits, and once ahead of its receive. */
  @Test
  default void sizesAroundEveryInternalBoundaryArriveIntact() {
    int[] sizes = boundarySizes();
    byte[] source = new byte[sizes[sizes.length - 1] + sizes.length];
    new Random(2).nextBytes(source);
    between(
        world -> {
          for (int i = 0; i < sizes.length; i++) {
            world.receive(Contract.ints(), 1, 0);
            world.send(Slice.of(source, i, sizes[i]), 1, 1);
            Event<Void> ahead = world.sendAsync(Slice.of(source, i + 1, sizes[i]), 1, 2);
            world.send(Contract.ints(), 1, 3);
            ahead.await();
          }
        },
        world -> {
          byte[] into = new byte[source.length];
          for (int i = 0; i < sizes.length; i++) {
            int size = sizes[i];
            Event<Status> waiting = world.receiveAsync(Slice.of(into), 0, 1);
            world.send(Contract.ints(), 0, 0);
            assertThat(waiting.await().length()).isEqualTo(size);
            assertThat(Arrays.mismatch(into, 0, size, source, i, i + size))
                .as("%d", size)
                .isEqualTo(-1);
            world.receive(Contract.ints(), 0, 3);
            assertThat(world.receive(Slice.of(into), 0, 2).length()).isEqualTo(size);
            assertThat(Arrays.mismatch(into, 0, size, source, i + 1, i + 1 + size))
                .as("%d", size)
                .isEqualTo(-1);
            assertThat(into[size]).isZero();
          }
        });
  }

  private static int[] boundarySizes() {
    // A first frame gives 40 bytes to the header and a later one 8; 64 KiB is the eager limit too.
    IntStream frames =
        IntStream.of(1 << 10, 16 << 10, 32 << 10, 64 << 10)
            .flatMap(frame -> IntStream.of(frame - 40, frame, 2 * frame - 48));
    // Artery's segment, the rings, a socket's inbound buffer, the send window and the budget.
    IntStream buffers = IntStream.of(96, 128, 256, 384, 2048, 4096).map(kib -> kib << 10);
    return IntStream.concat(IntStream.of(1, 8), IntStream.concat(frames, buffers))
        .flatMap(size -> IntStream.of(size - 1, size, size + 1))
        .sorted()
        .distinct()
        .toArray();
  }

  @Test
  default void aBurstOf200000MessagesLosesNone() {
    int count = 200_000;
    between(
        world -> {
          int[] one = new int[1];
          Slice slice = Slice.of(one);
          for (; one[0] < count; one[0]++) {
            world.send(slice, 1, 0);
          }
        },
        world -> {
          int[] got = new int[count];
          for (int i = 0; i < count; i++) {
            world.receive(Slice.of(got, i, 1), 0, 0);
          }
          assertThat(Arrays.mismatch(got, IntStream.range(0, count).toArray())).isEqualTo(-1);
        });
  }

  @Test
  default void manyThreadsShareOneCommunicator() {
    IntUnaryOperator length = i -> i % 20 == 7 ? LARGE : 1 + i * 13;
    onAll(
        world ->
            Threads.inParallel(
                12,
                thread -> {
                  int tag = thread / 2;
                  int from = (world.rank() + 2) % 3;
                  for (int i = 0; i < 40; i++) {
                    int n = length.applyAsInt(i);
                    if (thread % 2 == 0) {
                      int[] data = Contract.filled(n, 1000 * i + 10 * tag + world.rank());
                      world.send(Slice.of(data), (world.rank() + 1) % 3, tag);
                    } else {
                      int[] into = new int[n];
                      world.receive(Slice.of(into), i % 2 == 0 ? from : ANY_SOURCE, tag);
                      assertThat(into).isEqualTo(Contract.filled(n, 1000 * i + 10 * tag + from));
                    }
                  }
                }));
  }

  @Test
  default void threadsSendingDifferentKindsOfLargeMessageNeverMixFragments() {
    int length = 40_001;
    int rounds = 6;
    onAll(
        world -> {
          long[] exposed = new long[length];
          try (Window window = world.newWindow()) {
            Region target = world.broadcastObject(window.attach(Slice.of(exposed)), 1);
            IntConsumer sender =
                kind -> {
                  for (int i = 0; i < rounds; i++) {
                    long seed = 10L * i + kind;
                    long[] data = Element.LONG.random(seed, length);
                    switch (kind) {
                      case 0 -> world.send(Slice.of(data), 1, kind);
                      case 1 -> world.send(Slice.of(data, 0, EAGER_BYTES / 8), 1, kind);
                      case 2 -> world.sendObject(data, 1, kind);
                      case 3 -> window.put(Slice.of(data), target, 0).await();
                      default -> assertThat(world.submit(1, rank -> data).await()).isEqualTo(data);
                    }
                  }
                };
            IntConsumer receiver =
                kind -> {
                  for (int i = 0; i < rounds; i++) {
                    long[] got = new long[kind == 1 ? EAGER_BYTES / 8 : length];
                    if (kind == 2) {
                      got = world.receiveObject(long[].class, 0, kind).value();
                    } else {
                      world.receive(Slice.of(got), 0, kind);
                    }
                    assertThat(got).isEqualTo(Element.LONG.random(10L * i + kind, got.length));
                  }
                };
            if (world.rank() < 2) {
              Threads.inParallel(world.rank() == 0 ? 5 : 3, world.rank() == 0 ? sender : receiver);
            }
            window.fence();
            if (world.rank() == 1) {
              assertThat(exposed).isEqualTo(Element.LONG.random(10L * (rounds - 1) + 3, length));
            }
          }
        });
  }
}
