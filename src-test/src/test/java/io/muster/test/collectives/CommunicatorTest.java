package io.muster.test.collectives;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static io.muster.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Slice;
import io.muster.Status;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.messages.Threads;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Communicators made from others, on six ranks in two nodes. */
class CommunicatorTest {
  private static LocalJob job;

  @BeforeAll
  static void start() {
    job = LocalJob.start(Link.SHARED_MEMORY, 3, 3);
  }

  @AfterAll
  static void stop() {
    job.close();
  }

  @Test
  void splitOrdersByKeyThenByRankAndLeavesOutNegativeColors() {
    int[] colors = {7, Integer.MAX_VALUE, 7, -3, Integer.MAX_VALUE, 7};
    int[] keys = {5, Integer.MAX_VALUE, -5, 0, Integer.MIN_VALUE, 5};
    job.run(
        rank -> {
          int me = rank.world().rank();
          try (Communicator part = rank.world().split(colors[me], keys[me])) {
            if (me == 3) {
              assertThat(part).isNull();
              return;
            }
            List<Integer> members = colors[me] == 7 ? List.of(2, 0, 5) : List.of(4, 1);
            assertThat(part.allGatherObject(me)).isEqualTo(members);
            assertThat(part.rank()).isEqualTo(members.indexOf(me));
            try (Communicator reversed = part.split(0, -part.rank())) {
              assertThat(reversed.rank()).isEqualTo(part.size() - 1 - part.rank());
            }
          }
        });
  }

  @Test
  void aDuplicateSharesNoMessagesWithItsParent() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Communicator twin = world.duplicate();
          int next = (world.rank() + 1) % world.size();
          world.sendObject("parent", next, 0);
          twin.sendObject("twin", next, 0);
          assertThat(twin.allReduce(1, Op.SUM)).isEqualTo(6);
          assertThat(twin.receiveObject(String.class, ANY_SOURCE, ANY_TAG).value())
              .isEqualTo("twin");
          assertThat(world.receiveObject(String.class, ANY_SOURCE, 0).value()).isEqualTo("parent");
        });
  }

  @Test
  void threadsRunCollectivesOnTheirOwnDuplicatesAtOnce() {
    job.run(
        rank -> {
          List<Communicator> twins = Stream.generate(rank.world()::duplicate).limit(3).toList();
          Threads.inParallel(
              3,
              thread -> {
                for (long i = 0; i < 100; i++) {
                  assertThat(twins.get(thread).allReduce(i + thread, Op.SUM))
                      .isEqualTo(6 * (i + thread));
                }
              });
        });
  }

  @Test
  void aChildOutlivesTheRevocationAndTheCloseOfItsParent() {
    job.run(
        rank -> {
          Communicator parent = rank.world().duplicate();
          Communicator child = parent.duplicate();
          child.barrier();
          parent.revoke();
          parent.close();
          assertThat(child.allReduce(1, Op.SUM)).isEqualTo(6);
          assertThat(rank.world().allReduce(1, Op.SUM)).isEqualTo(6);
        });
  }

  @Test
  void closeIsLocalAndIdempotentFailsReceivesAndLetsSendsFinish() {
    int[] large = IntStream.range(0, 100_000).toArray();
    job.run(
        rank -> {
          Communicator twin = rank.world().duplicate();
          if (rank.id() == 5) {
            rank.world().barrier();
            int[] got = new int[large.length];
            twin.receive(Slice.of(got), 0, 0);
            assertThat(got).isEqualTo(large);
            twin.close();
            return;
          }
          Event<Status> unmatched = twin.receiveAsync(Slice.of(new int[1]), ANY_SOURCE, 0);
          Event<Void> sent = twin.sendAsync(Slice.of(large), rank.id() == 0 ? 5 : NO_RANK, 0);
          twin.close();
          twin.close();
          assertThatIllegalStateException().isThrownBy(unmatched::await);
          assertThatIllegalStateException()
              .isThrownBy(twin::barrier)
              .withMessageContaining("closed");
          rank.world().barrier();
          sent.await();
        });
  }

  @Test
  void aRankMayGatherFromWithinTheSliceItGathersInto() {
    job.run(
        rank -> {
          int[] all = new int[6];
          all[5 - rank.id()] = rank.id();
          rank.world().allGather(Slice.of(all, 5 - rank.id(), 1), Slice.of(all));
          assertThat(all).containsExactly(0, 1, 2, 3, 4, 5);
          rank.world().allToAll(Slice.of(all), Slice.of(all));
          assertThat(all).containsOnly(rank.id());
        });
  }
}
