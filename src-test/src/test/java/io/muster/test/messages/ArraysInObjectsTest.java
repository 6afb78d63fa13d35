package io.muster.test.messages;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Message;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.lang.management.ManagementFactory;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whichever way an object's large arrays travel, each reader gets a copy of what was sent. */
class ArraysInObjectsTest {
  private static final int[] LENGTHS = {600, 30_001};

  record Sample(String name, double[] values, int[][] rows, double[] again) {
    static Sample of(int seed, int length) {
      Random random = new Random(seed);
      double[] values = random.doubles(length).toArray();
      int[][] rows = new int[length / 500][];
      Arrays.setAll(rows, row -> random.ints(1024 + row).toArray());
      return new Sample("x".repeat(seed), values, rows, values);
    }

    /** Spoils the arrays afterwards, which shows in anyone else who holds them. */
    void checkAndSpoil(int seed, int length) {
      Sample expected = of(seed, length);
      assertThat(Arrays.equals(values, expected.values)).as("the values").isTrue();
      assertThat(Arrays.deepEquals(rows, expected.rows)).as("the rows").isTrue();
      assertThat(again).isSameAs(values);
      spoil();
    }

    void spoil() {
      Arrays.fill(values, -1);
      Arrays.stream(rows).forEach(row -> Arrays.fill(row, -1));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "SHARED_MEMORY"})
  void inMessagesCollectivesAndTasks(Link link) {
    try (LocalJob job = LocalJob.start(link, 1, 2)) {
      job.run(
          rank -> {
            for (int length : LENGTHS) {
              exchangeMessages(rank.world(), length);
              callCollectives(rank.world(), length);
              submitTasks(rank.world(), length);
            }
          });
    }
  }

  @Test
  void aListMayFillOneArrayForEachOfItsElements() {
    try (LocalJob job = LocalJob.start(Link.IN_JVM, 3)) {
      job.run(
          rank -> {
            int[] reused = new int[30_000];
            List<int[]> computed =
                new AbstractList<>() {
                  @Override
                  public int[] get(int index) {
                    Arrays.fill(reused, index);
                    return reused;
                  }

                  @Override
                  public int size() {
                    return 3;
                  }
                };
            assertThat(rank.world().scatterObject(computed, 0)[29_999]).isEqualTo(rank.id());
          });
    }
  }

  @Test
  void theOnlyArrayThatABlockingCallMakesIsTheReceivers() {
    double[] values = new double[2 << 20];
    Sample sample = new Sample("", values, new int[0][], values);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (LocalJob job = LocalJob.start(Link.SHARED_MEMORY, 1, 1)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            long allocated = 0;
            // The first round also loads classes, and makes the heap's reserve.
            for (int round = 0; round < 2; round++) {
              long before = threads.getCurrentThreadAllocatedBytes();
              if (world.rank() == 0) {
                world.sendObject(sample, 1, 0);
              } else {
                world.receiveObject(Sample.class, 0, 0);
              }
              world.gatherObject(world.rank() == 0 ? sample : null, 1);
              allocated = threads.getCurrentThreadAllocatedBytes() - before;
            }
            assertThat(allocated / (8.0 * values.length)).isLessThan(2 * world.rank() + 0.9);
          });
    }
  }

  private static void exchangeMessages(Communicator world, int length) {
    int me = world.rank();
    int next = (me + 1) % world.size();
    int before = (me + world.size() - 1) % world.size();
    Sample early = Sample.of(me, length);
    Event<Void> sent = world.sendObjectAsync(early, next, 0);
    early.spoil();
    world.probe(before, 0);
    world.receiveObject(Sample.class, before, 0).value().checkAndSpoil(before, length);
    sent.await();

    Event<Message<Sample>> got = world.receiveObjectAsync(Sample.class, before, 1);
    Sample late = Sample.of(me, length);
    world.sendObject(late, next, 1);
    late.checkAndSpoil(me, length);
    got.await().value().checkAndSpoil(before, length);
  }

  private static void callCollectives(Communicator world, int length) {
    int me = world.rank();
    Sample own = Sample.of(me, length);
    world.broadcastObject(own, 1).checkAndSpoil(1, length);
    for (List<Sample> all : List.of(world.gatherObject(own, 2), world.allGatherObject(own))) {
      for (int from = 0; from < all.size(); from++) {
        all.get(from).checkAndSpoil(from, length);
      }
    }
    Sample last =
        world.allReduceObject(
            own,
            (left, right) -> {
              left.spoil();
              return right;
            });
    last.checkAndSpoil(world.size() - 1, length);
    own.checkAndSpoil(me, length);

    List<Sample> each =
        IntStream.range(0, world.size()).mapToObj(to -> Sample.of(3 * me + to, length)).toList();
    world.scatterObject(each, 1).checkAndSpoil(3 + me, length);
    List<Sample> got = world.allToAllObject(each);
    for (int other = 0; other < world.size(); other++) {
      got.get(other).checkAndSpoil(3 * other + me, length);
      each.get(other).checkAndSpoil(3 * me + other, length);
    }
  }

  private static void submitTasks(Communicator world, int length) {
    Sample captured = Sample.of(4, length);
    Event<Sample> result =
        world.submit(
            (world.rank() + 1) % world.size(),
            there -> {
              captured.checkAndSpoil(4, length);
              return Sample.of(5, length);
            });
    captured.spoil();
    result.await().checkAndSpoil(5, length);
    List<Event<?>> readers = new ArrayList<>();
    for (int task = 0; task < 2 * world.size(); task++) {
      readers.add(
          world.submit(
              task / 2,
              there -> {
                result.await().checkAndSpoil(5, length);
                return null;
              }));
    }
    Event.all(readers).await();
  }
}
