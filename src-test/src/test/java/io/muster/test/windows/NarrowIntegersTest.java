package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.TaskFailedException;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A long that an element cannot hold is never cut down. */
class NarrowIntegersTest {
  static Stream<Arguments> types() {
    return Stream.of(
        Arguments.of("byte", Byte.MIN_VALUE, Byte.MAX_VALUE),
        Arguments.of("short", Short.MIN_VALUE, Short.MAX_VALUE),
        Arguments.of("char", 0, 0xffff),
        Arguments.of("int", Integer.MIN_VALUE, Integer.MAX_VALUE));
  }

  private static Slice zero(String type) {
    return switch (type) {
      case "byte" -> Slice.of(new byte[1]);
      case "short" -> Slice.of(new short[1]);
      case "char" -> Slice.of(new char[1]);
      default -> Slice.of(new int[1]);
    };
  }

  @ParameterizedTest
  @MethodSource("types")
  void anAtomicRefusesItAndChangesNothing(String type, long min, long max) {
    try (LocalJob job = LocalJob.start(Link.IN_JVM, 1)) {
      job.run(
          rank -> {
            try (Window window = rank.world().newWindow()) {
              Region region = window.attach(zero(type));
              for (long value : new long[] {min - 1, max + 1, 1L << 32}) {
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> window.compareAndExchange(0, value, region, 0))
                    .withMessageContainingAll("the value " + value + " does not fit", type);
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> window.compareAndExchange(value, 1, region, 0))
                    .withMessageContaining("the expected value " + value);
                for (Op op : List.of(Op.MIN, Op.MAX, Op.REPLACE)) {
                  assertThatIllegalArgumentException()
                      .isThrownBy(() -> window.fetchAndOp(value, region, 0, op));
                }
              }
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> window.fetchAndOp(max - min + 1, region, 0, Op.SUM));
              assertThat(window.compareAndExchange(0, min, region, 0).await()).isZero();
              assertThat(window.fetchAndOp(-1, region, 0, Op.SUM).await()).isEqualTo(min);
              assertThat(window.compareAndExchange(max, 1, region, 0).await()).isEqualTo(max);
              assertThat(window.fetchAndOp(0, region, 0, Op.SUM).await()).isEqualTo(1);
            }
          });
    }
  }

  @ParameterizedTest
  @MethodSource("types")
  void aReductionFailsIfItsFunctionReturnsIt(String type, long min, long max) {
    try (LocalJob job = LocalJob.start(Link.IN_JVM, 2)) {
      for (long result : new long[] {min - 1, max + 1}) {
        Queue<Throwable> thrown = new ConcurrentLinkedQueue<>();
        job.run(
            rank -> {
              rank.world().allReduce(zero(type), Op.ofLong((a, b) -> min));
              rank.world().allReduce(zero(type), Op.ofLong((a, b) -> max));
              try (Communicator own = rank.world().duplicate()) {
                rank.world().barrier();
                thrown.add(
                    catchThrowable(() -> own.allReduce(zero(type), Op.ofLong((a, b) -> result))));
              }
            });
        assertThat(thrown)
            .allMatch(e -> e instanceof TaskFailedException || e instanceof RevokedException)
            .anySatisfy(
                e ->
                    assertThat(e)
                        .rootCause()
                        .isInstanceOf(ArithmeticException.class)
                        .hasMessageContainingAll("gave " + result, type));
      }
    }
  }
}
