package io.muster.test.messages;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static io.muster.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Event;
import io.muster.MismatchException;
import io.muster.Slice;
import io.muster.Status;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Which message meets which receive. */
interface MatchingContract extends Contract {
  @Test
  default void smallAndLargeMessagesMatchInTheOrderSent() {
    IntUnaryOperator length = i -> i % 5 == 2 ? LARGE : 1 + i % 7 * 700;
    between(
        world -> {
          List<Event<Void>> sends = new ArrayList<>();
          for (int i = 0; i < 60; i++) {
            sends.add(
                world.sendAsync(Slice.of(Contract.filled(length.applyAsInt(i), i)), 1, i % 3));
          }
          Event.all(sends).await();
        },
        world -> {
          int[] into = new int[LARGE];
          for (int i = 0; i < 60; i++) {
            Status status = world.receive(Slice.of(into), 0, i % 2 == 0 ? ANY_TAG : i % 3);
            assertThat(status).isEqualTo(new Status(0, i % 3, length.applyAsInt(i)));
            assertThat(into[length.applyAsInt(i) - 1]).isEqualTo(i);
          }
        });
  }

  @Test
  default void aReceivePassesOverMessagesWithOtherTags() {
    int[] tags = {0, 1, 77, Integer.MAX_VALUE};
    between(
        world -> Arrays.stream(tags).forEach(tag -> world.send(Contract.ints(tag), 1, tag)),
        world -> {
          for (int i = tags.length - 1; i >= 0; i--) {
            assertThat(Contract.receiveInt(world, 0, tags[i])).isEqualTo(tags[i]);
          }
        });
  }

  @Test
  default void theOldestReceiveThatFitsTakesAMessageWhateverItsWildcards() {
    int[][] patterns = {{0, ANY_TAG}, {0, 5}, {ANY_SOURCE, ANY_TAG}, {ANY_SOURCE, 5}, {0, 5}};
    between(
        world -> {
          Contract.receiveInt(world, 1, 0);
          IntStream.range(0, 5).forEach(i -> world.send(Contract.ints(i), 1, 5));
        },
        world -> {
          int[] got = new int[5];
          List<Event<Status>> receives = new ArrayList<>();
          for (int i = 0; i < 5; i++) {
            receives.add(world.receiveAsync(Slice.of(got, i, 1), patterns[i][0], patterns[i][1]));
          }
          world.send(Contract.ints(0), 0, 0);
          Event.all(receives).await();
          assertThat(got).containsExactly(0, 1, 2, 3, 4);
        });
  }

  @Test
  default void wildcardsKeepEachSendersOrderAndNameSourceAndTag() {
    onAll(
        world -> {
          for (int i = 0; i < 200; i++) {
            world.send(Contract.ints(world.rank(), i), 1, i % 11);
          }
          int[] next = new int[3];
          int[] got = new int[2];
          for (int i = 0; world.rank() == 1 && i < 600; i++) {
            Status status = world.receive(Slice.of(got), ANY_SOURCE, ANY_TAG);
            assertThat(status).isEqualTo(new Status(got[0], got[1] % 11, 2));
            assertThat(got[1]).isEqualTo(next[got[0]]++);
          }
        });
  }

  @Test
  default void aRankSendsToItself() {
    onAll(
        world -> {
          int me = world.rank();
          world.send(Contract.ints(me + 40), me, 0);
          assertThat(Contract.receiveInt(world, me, 0)).isEqualTo(me + 40);
          int[] into = new int[LARGE];
          world.sendReceive(Slice.of(Contract.filled(LARGE, 9)), me, Slice.of(into), me, 0);
          assertThat(into).isEqualTo(Contract.filled(LARGE, 9));
        });
  }

  @Test
  default void anEmptyMessageIsAMessage() {
    between(
        world -> {
          world.send(Contract.ints(), 1, 1);
          world.send(Contract.ints(), 1, 2);
        },
        world -> {
          int[] into = {8};
          assertThat(world.receive(Contract.ints(), 0, ANY_TAG)).isEqualTo(new Status(0, 1, 0));
          assertThat(world.receive(Slice.of(into), 0, ANY_TAG)).isEqualTo(new Status(0, 2, 0));
          assertThat(into).containsExactly(8);
        });
  }

  @Test
  default void probesDescribeAMessageAndLeaveIt() {
    between(
        world -> {
          Contract.receiveInt(world, 1, 0);
          world.send(Contract.ints(1, 2, 3), 1, 4);
          world.send(Slice.of(new int[LARGE]), 1, 5);
        },
        world -> {
          assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
          Event<Status> early = world.probeAsync(ANY_SOURCE, 5);
          world.send(Contract.ints(0), 0, 0);
          assertThat(early.await()).isEqualTo(new Status(0, 5, LARGE));
          assertThat(world.probe(0, ANY_TAG)).isEqualTo(new Status(0, 4, 3));
          assertThat(world.tryProbe(0, 4)).contains(new Status(0, 4, 3));
          assertThat(world.tryProbe(2, ANY_TAG)).isEmpty();
          world.receive(Slice.of(new int[LARGE]), 0, 5);
          world.receive(Slice.of(new int[3]), 0, 4);
          assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
        });
  }

  @Test
  default void callsWithNoRankCompleteAtOnce() {
    onAll(
        world -> {
          Status nothing = new Status(NO_RANK, ANY_TAG, 0);
          int[] into = {8};
          world.send(Slice.of(new int[LARGE]), NO_RANK, 0);
          world.sendObject("lost", NO_RANK, 0);
          assertThat(world.sendAsync(Slice.of(into), NO_RANK, 0).isDone()).isTrue();
          assertThat(world.receiveAsync(Slice.of(into), NO_RANK, 0).isDone()).isTrue();
          assertThat(world.receive(Slice.of(into), NO_RANK, 0)).isEqualTo(nothing);
          assertThat(world.probe(NO_RANK, 0)).isEqualTo(nothing);
          assertThat(world.tryProbe(NO_RANK, 0)).contains(nothing);
          assertThat(world.receiveObject(String.class, NO_RANK, 0).value()).isNull();
          assertThat(into).containsExactly(8);

          int me = world.rank();
          int right = me == 2 ? NO_RANK : me + 1;
          world.sendReceive(
              Contract.ints(me), right, Slice.of(into), me == 0 ? NO_RANK : me - 1, 0);
          assertThat(into).containsExactly(me == 0 ? 8 : me - 1);
        });
  }

  @Test
  default void aReceiveThatIsShortOrOfAnotherTypeThrowsAndLeavesTheMessage() {
    for (int length : new int[] {3, LARGE}) {
      between(
          world -> {
            Contract.receiveInt(world, 1, 0);
            world.send(Slice.of(Contract.filled(length, 6)), 1, 1);
          },
          world -> {
            int[] tooShort = new int[length - 1];
            Event<Status> early = world.receiveAsync(Slice.of(tooShort), 0, 1);
            world.send(Contract.ints(0), 0, 0);
            assertThatThrownBy(early::await)
                .isInstanceOf(MismatchException.class)
                .hasMessageContainingAll("rank 0", "int[" + length + "]", "rank 1");
            assertThatThrownBy(() -> world.receive(Slice.of(tooShort), 0, 1))
                .isInstanceOf(MismatchException.class);
            assertThatThrownBy(() -> world.receive(Slice.of(new float[length]), 0, 1))
                .isInstanceOf(MismatchException.class)
                .hasMessageContaining("float");
            assertThatThrownBy(() -> world.receiveObject(int[].class, 0, 1))
                .isInstanceOf(MismatchException.class);
            assertThat(tooShort).isEqualTo(new int[length - 1]);
            assertThat(world.isRevoked()).isFalse();
            int[] into = new int[length];
            world.receive(Slice.of(into), 0, 1);
            assertThat(into).isEqualTo(Contract.filled(length, 6));
          });
    }
  }

  @Test
  default void wrongArgumentsAreRefusedAtTheCallerAndSendNothing() {
    onAll(
        world -> {
          Slice one = Contract.ints(1);
          Slice readOnly = Slice.of(ByteBuffer.allocate(4).asReadOnlyBuffer());
          Slice overlapping = Slice.of(new int[8]).strided(2, 3, 2);
          refused("the destination is -1", () -> world.send(one, -1, 0));
          refused("the destination is 3", () -> world.sendAsync(one, 3, 0).await());
          refused("the destination", () -> world.sendObject(1, ANY_SOURCE, 0));
          refused("the source is -1", () -> world.receive(one, -1, 0));
          refused("the source is 3", () -> world.tryProbe(3, 0));
          refused("the source is 3", () -> world.sendReceive(one, 0, one, 3, 0));
          refused("negative", () -> world.send(one, 0, -1));
          refused("negative", () -> world.probe(0, -1));
          refused("ANY_TAG", () -> world.send(one, 0, ANY_TAG));
          refused("null", () -> world.send(null, 0, 0));
          refused("null", () -> world.receiveObject(null, 0, 0));
          refused("read-only", () -> world.receive(readOnly, 0, 0));
          refused("overlap", () -> world.receive(overlapping, 0, 0));
          refused("cannot travel", () -> world.sendObject(Thread.currentThread(), 0, 0));
          refused("do not fit", () -> Slice.of(new int[4], 2, 3));
          refused("needs 9 elements", () -> Slice.of(new int[8]).strided(3, 1, 4));
          refused("offsets", () -> one.indexed(new int[2], new int[1]));
          world.barrier();
          assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
        });
  }

  private static void refused(String why, ThrowingCallable call) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(why);
  }
}
