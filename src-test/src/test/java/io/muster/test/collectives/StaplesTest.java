package io.muster.test.collectives;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static io.muster.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Message;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.messages.Element;
import io.muster.test.messages.Memory;
import io.muster.test.messages.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The calls that MPI programs use beside the basic ones. */
class StaplesTest {
  private static LocalJob job;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.TCP, 2, 3);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  private static void onEveryRank(Consumer<Communicator> body) {
    job.run(rank -> body.accept(rank.world()));
  }

  @Test
  void aSynchronousSendWaitsForItsReceiveHoweverSmall() {
    onEveryRank(
        world -> {
          int next = (world.rank() + 1) % 5;
          int before = (world.rank() + 4) % 5;
          for (int length : new int[] {0, 1, 30_000}) {
            Event<Void> sent = world.sendSynchronousAsync(Slice.of(new int[length]), next, 0);
            assertThat(world.probe(before, 0).length()).isEqualTo(length);
            world.barrier();
            assertThat(sent.isDone()).isFalse();
            world.barrier();
            world.receive(Slice.of(new int[length]), before, 0);
            sent.await();
          }
          Event<Message<long[]>> got = world.receiveArrayAsync(long[].class, before, 1);
          world.sendSynchronous(Slice.of(new long[] {world.rank()}), next, 1);
          assertThat(got.await().value()).containsExactly(before);
          world.sendSynchronous(Slice.of(new int[1]), NO_RANK, 0);
          assertThat(world.sendSynchronousAsync(Slice.of(new int[1]), next, 2).cancel()).isTrue();
        });
  }

  @Test
  void threadsThatReceiveArraysGetEachMessageOnceAndWhole() {
    onEveryRank(
        world -> {
          if (world.rank() > 0) {
            for (int i = 0; i < 12; i++) {
              world.send(Slice.of(IntStream.range(0, i * i * i * 20).toArray()), 0, i);
            }
            return;
          }
          List<CompletableFuture<List<String>>> threads = new ArrayList<>();
          for (int thread = 0; thread < 4; thread++) {
            threads.add(
                CompletableFuture.supplyAsync(
                    () -> IntStream.range(0, 12).mapToObj(i -> receiveOne(world)).toList(),
                    body -> new Thread(body).start()));
          }
          assertThat(threads.stream().flatMap(thread -> thread.join().stream()))
              .hasSize(48)
              .doesNotHaveDuplicates();
        });
  }

  private static String receiveOne(Communicator world) {
    Message<int[]> message = world.receiveArray(int[].class, ANY_SOURCE, ANY_TAG);
    int tag = message.tag();
    assertThat(message.value()).isEqualTo(IntStream.range(0, tag * tag * tag * 20).toArray());
    return message.source() + " " + tag;
  }

  @Test
  void anArrayOfAnotherTypeStaysForAnotherReceive() {
    onEveryRank(
        world -> {
          world.send(Slice.of(new byte[] {7}), world.rank(), 0);
          assertThatThrownBy(() -> world.receiveArray(int[].class, world.rank(), 0))
              .isInstanceOf(MismatchException.class)
              .hasMessageEndingWith("receives into int[]");
          assertThatThrownBy(() -> world.receiveArray(String[].class, 0, 0))
              .hasMessageEndingWith("but got java.lang.String[]");
          assertThat(world.receiveArray(byte[].class, world.rank(), 0).value()).containsExactly(7);
          assertThat(world.receiveArray(byte[].class, NO_RANK, 0).value()).isEmpty();
        });
  }

  @Test
  void theLeastAndTheGreatestComeWithTheLowestOfTheirIndexes() {
    onEveryRank(
        world -> {
          for (Element type :
              List.of(
                  Element.DOUBLE,
                  Element.FLOAT,
                  Element.INT,
                  Element.CHAR,
                  Element.DIRECT_BUFFER)) {
            int length = type == Element.DOUBLE ? 12_000 : 50;
            int sign = type.ordinal() % 2 == 0 ? 1 : -1;
            Random random = new Random(type.ordinal());
            long[][] values = new long[5][];
            long[][] indexes = new long[5][];
            Arrays.setAll(values, r -> random.longs(length, 0, 4).toArray());
            Arrays.setAll(indexes, r -> random.longs(length).toArray());
            long[] best = values[0].clone();
            long[] where = indexes[0].clone();
            for (int r = 1; r < 5; r++) {
              for (int i = 0; i < length; i++) {
                if (sign * values[r][i] < sign * best[i]
                    || (values[r][i] == best[i] && indexes[r][i] < where[i])) {
                  best[i] = values[r][i];
                  where[i] = indexes[r][i];
                }
              }
            }
            Memory own =
                Memory.holding(
                    type, Shape.BOX, Arrays.stream(values[world.rank()]).map(type::of).toArray());
            world.allReduce(own.slice(), indexes[world.rank()], sign > 0 ? Op.MIN : Op.MAX);
            own.assertHolds(Arrays.stream(best).map(type::of).toArray(), type);
            assertThat(indexes[world.rank()]).isEqualTo(where);
          }

          int me = world.rank();
          double[] odd = {me == 3 ? Double.NaN : me, me == 2 ? -0.0 : 0.0};
          long[] places = {me, me};
          world.allReduce(Slice.of(odd), places, Op.MIN);
          assertThat(odd).isEqualTo(new double[] {Double.NaN, -0.0});
          assertThat(places).containsExactly(3, 2);
          assertThatThrownBy(() -> world.allReduce(Slice.of(odd), places, Op.SUM))
              .hasMessageContaining("only Op.MIN and Op.MAX");
          assertThatThrownBy(() -> world.allReduce(Slice.of(odd), new long[1], Op.MIN))
              .hasMessageContaining("1 indexes");
          assertThatThrownBy(() -> world.allReduce(Slice.of(places), places, Op.MIN))
              .hasMessageContaining("overlap");
        });
  }

  @Test
  void anUnevenReduceScatterHasTheBitsOfAnAllReduce() {
    onEveryRank(
        world -> {
          for (int[] counts :
              new int[][] {{0, 0, 0, 0, 0}, {3, 0, 1, 7, 2}, {0, 70_000, 5, 0, 20_000}}) {
            int start = Arrays.stream(counts, 0, world.rank()).sum();
            double[] data = new Random(world.rank()).doubles(Arrays.stream(counts).sum()).toArray();
            double[] all = new double[data.length];
            world.allReduce(Slice.of(data), Slice.of(all), Op.SUM);
            double[] own = new double[counts[world.rank()]];
            world.reduceScatter(Slice.of(data), Slice.of(own), Op.SUM, counts);
            assertThat(own).isEqualTo(Arrays.copyOfRange(all, start, start + own.length));
            world
                .reduceScatterAsync(
                    Slice.of(data), Slice.of(data, 0, own.length), Op.ofDouble(Double::sum), counts)
                .await();
            assertThat(Arrays.copyOf(data, own.length)).isEqualTo(own);
          }
          assertThatThrownBy(
                  () ->
                      world.reduceScatter(
                          Slice.of(new int[5]),
                          Slice.of(new int[2]),
                          Op.SUM,
                          new int[] {1, 1, 1, 1, 1}))
              .hasMessageContaining("its own part has 2 elements");
        });
  }

  @Test
  void ranksSplitByTheirHostAndNotByTheirJvm() {
    try (LocalJob hosts =
        LocalJob.startOn(List.of("127.0.0.1", "localhost", "127.0.0.1"), 1, 2, 1)) {
      hosts.run(
          rank -> {
            int me = rank.world().rank();
            try (Communicator host = rank.world().splitByHost()) {
              assertThat(host.allGatherObject(me))
                  .isEqualTo(me % 3 == 0 ? List.of(0, 3) : List.of(1, 2));
            }
          });
    }
  }

  @Test
  void getAndAccumulateGivesEachRankAnotherOldValueOfEveryElement() {
    onEveryRank(
        world -> {
          for (int length : new int[] {0, 3, 30_000}) {
            double[] counters = new double[length + 1];
            Arrays.setAll(counters, i -> 100.0 * i);
            try (Window window = world.newWindow()) {
              Region region = world.broadcastObject(window.attach(Slice.of(counters)), 0);
              double[] own = new double[length];
              Arrays.fill(own, 1);
              window.getAndAccumulate(Slice.of(own), Slice.of(own), region, 1, Op.SUM);
              double[] later = new double[length];
              window.get(region, 1, Slice.of(later));
              window.fence();
              assertThat(IntStream.range(0, length).allMatch(i -> later[i] > own[i])).isTrue();
              Arrays.setAll(own, i -> 1 << (int) (own[i] - 100.0 * (i + 1)));
              world.allReduce(Slice.of(own), Op.SUM);
              assertThat(Arrays.stream(own).allMatch(bits -> bits == 0b11111)).isTrue();
              assertThat(counters[length])
                  .isEqualTo(100.0 * length + (world.rank() == 0 && length > 0 ? 5 : 0));
            }
          }
        });
  }

  @Test
  void getAndAccumulateFailsWholeAndHoldsNothingUp() {
    onEveryRank(
        world -> {
          try (Window window = world.newWindow()) {
            Slice large = Slice.of(new long[30_000]);
            Region gone = window.attach(Slice.of(new long[30_000]));
            Region kept = window.attach(Slice.of(new long[] {4}));
            window.detach(gone);
            Event<Void> failing = window.getAndAccumulate(large, large, gone, 0, Op.REPLACE);
            assertThat(window.fetchAndOp(1, kept, 0, Op.SUM).await()).isEqualTo(4);
            assertThatThrownBy(failing::await).hasMessageContaining("detached");
            assertThatThrownBy(window.getAndAccumulate(large, large, kept, 0, Op.SUM)::await)
                .hasMessageContaining("lie outside");
            assertThatThrownBy(
                    () -> window.getAndAccumulate(large, Slice.of(new long[1]), kept, 0, Op.SUM))
                .isInstanceOf(IllegalArgumentException.class);
          }
        });
  }
}
