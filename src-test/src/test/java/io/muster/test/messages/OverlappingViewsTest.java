package io.muster.test.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every slice here is made from a view of its own, so no two share a buffer object. */
class OverlappingViewsTest {
  /** Many frames long, so that a transfer without a copy would overwrite its own source. */
  private static final int LENGTH = 60_000;

  private static final int SHIFT = 20_000;
  private static LocalJob job;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.IN_JVM, 2);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  private static ByteBuffer counting(boolean direct, long first, int longs) {
    ByteBuffer bytes =
        direct ? ByteBuffer.allocateDirect(8 * longs) : ByteBuffer.allocate(8 * longs);
    bytes.asLongBuffer().put(LongStream.range(first, first + longs).toArray());
    return bytes;
  }

  private static LongBuffer view(ByteBuffer bytes, int from) {
    return bytes.slice(8 * from, 8 * LENGTH).asLongBuffer();
  }

  private static void assertHolds(LongBuffer view, LongUnaryOperator expected) {
    assertThat(view.mismatch(LongBuffer.wrap(LongStream.range(0, LENGTH).map(expected).toArray())))
        .isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCallSendsWhatItsSliceHeldBefore(boolean direct) {
    job.run(
        rank -> {
          Communicator world = rank.world();
          long me = world.rank();
          ByteBuffer bytes = counting(direct, me * LENGTH, LENGTH);
          world.allToAll(Slice.of(view(bytes, 0)), Slice.of(view(bytes, 0)));
          int half = LENGTH / 2;
          assertHolds(view(bytes, 0), i -> i / half * LENGTH + me * half + i % half);

          bytes = counting(direct, me, LENGTH + SHIFT);
          world.allReduce(
              Slice.of(view(bytes, 0).asReadOnlyBuffer()), Slice.of(view(bytes, SHIFT)), Op.SUM);
          assertHolds(view(bytes, SHIFT), i -> 2 * i + 1);

          bytes = counting(direct, me, LENGTH + SHIFT);
          int peer = 1 - world.rank();
          world.sendReceive(Slice.of(view(bytes, 0)), peer, Slice.of(view(bytes, SHIFT)), peer, 0);
          assertHolds(view(bytes, SHIFT), i -> i + peer);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingIsReceivedIntoTheSameBytesTwice(boolean direct) {
    job.run(
        rank -> {
          ByteBuffer bytes = counting(direct, 0, LENGTH + SHIFT);
          Slice both = Slice.concat(Slice.of(view(bytes, 0)), Slice.of(view(bytes, SHIFT)));
          assertThatThrownBy(() -> rank.world().allReduce(both, Op.SUM))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("overlap");
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOperationOnARanksOwnRegionMayOverlapIt(boolean direct) {
    job.run(
        rank -> {
          try (Window window = rank.world().newWindow()) {
            ByteBuffer put = counting(direct, 0, LENGTH + SHIFT);
            window.put(Slice.of(view(put, 0)), attach(window, put), SHIFT).await();
            assertHolds(view(put, SHIFT), i -> i);

            ByteBuffer got = counting(direct, 0, LENGTH + SHIFT);
            window.get(attach(window, got), 0, Slice.of(view(got, SHIFT))).await();
            assertHolds(view(got, SHIFT), i -> i);

            ByteBuffer added = counting(direct, 0, LENGTH + SHIFT);
            long[] old = new long[LENGTH];
            window
                .getAndAccumulate(
                    Slice.of(view(added, 0)), Slice.of(old), attach(window, added), SHIFT, Op.SUM)
                .await();
            assertHolds(view(added, SHIFT), i -> 2 * i + SHIFT);

            ByteBuffer read = counting(direct, 0, LENGTH + SHIFT);
            window
                .getAndAccumulate(
                    Slice.of(old), Slice.of(view(read, SHIFT)), attach(window, read), 0, Op.SUM)
                .await();
            assertHolds(view(read, SHIFT), i -> i);
          }
        });
  }

  private static Region attach(Window window, ByteBuffer bytes) {
    return window.attach(Slice.of(bytes.asLongBuffer()));
  }
}
