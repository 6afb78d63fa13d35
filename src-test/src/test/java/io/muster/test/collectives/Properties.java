package io.muster.test.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.messages.Element;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** What must hold of the collectives on any job. Each runs on the job's first so many ranks. */
final class Properties {
  /** From this many bytes for each rank on, the algorithms for large data take over. */
  private static final int LARGE_BLOCK_BYTES = 16 << 10;

  /** Up to this many, an all-to-all forwards blocks. */
  private static final int TINY_BLOCK_BYTES = 256;

  /** A longer reduction works in pieces. */
  private static final int PIECE_BYTES = 512 << 10;

  private static final int PERIOD = 61;

  private final LocalJob job;
  private final int ranks;
  private final SplittableRandom random;

  Properties(LocalJob job, int ranks, long seed) {
    this.job = job;
    this.ranks = ranks;
    this.random = new SplittableRandom(1000 * seed + ranks);
  }

  void smallCallsMatchTheModel() {
    List<Trial> trials = new ArrayList<>();
    for (Collective call : Collective.values()) {
      trials.add(trial(call, anyType(), 0));
      for (Element type : Element.values()) {
        trials.add(trial(call, type, 1 + random.nextInt(6 * ranks)));
      }
    }
    Collections.shuffle(trials, new Random(random.nextLong()));
    run(trials);
  }

  void callsOnBothSidesOfEachSwitchMatchTheModel() {
    for (Collective call : Collective.values()) {
      // Narrow elements make for long models, so the many ranks get wide ones.
      Element type = ranks <= 5 ? anyType() : random.nextBoolean() ? Element.LONG : Element.DOUBLE;
      boolean forwards = call == Collective.ALL_TO_ALL || call == Collective.ALL_TO_ALL_COUNTED;
      int limit = (forwards ? TINY_BLOCK_BYTES : LARGE_BLOCK_BYTES) / type.bytes * ranks;
      List<Trial> trials = new ArrayList<>();
      trials.add(trial(call, type, forwards ? limit + ranks : limit - 1));
      trials.add(trial(call, type, limit));
      if (ranks <= 7) {
        trials.add(trial(call, Element.LONG, PIECE_BYTES / 8 + 1 + random.nextInt(2 * ranks)));
      }
      run(trials);
    }
  }

  private Element anyType() {
    return Element.values()[random.nextInt(Element.values().length)];
  }

  private Trial trial(Collective call, Element type, int length) {
    return new Trial(call, ranks, type, length, random.nextLong());
  }

  /** Each rank decides for itself which calls block, and awaits the others latest first. */
  private void run(List<Trial> trials) {
    long seed = random.nextLong();
    onRanks(
        comm -> {
          SplittableRandom own = new SplittableRandom(seed + comm.rank());
          List<Runnable> checks = new ArrayList<>();
          for (Trial trial : trials) {
            checks.add(0, trial.start(comm, own.nextInt(3) == 0));
          }
          checks.forEach(Runnable::run);
        });
  }

  /** The operands round differently under every bracketing, and repeat along the array. */
  void sumsHaveTheSameBitsWhateverTheAlgorithm() {
    double[][] operands = new double[ranks][PERIOD];
    for (double[] row : operands) {
      Arrays.setAll(row, i -> Math.scalb(random.nextDouble() - 0.5, random.nextInt(8)));
    }
    double[] sums = IntStream.range(0, PERIOD).mapToDouble(i -> treeSum(operands, i)).toArray();
    int limit = LARGE_BLOCK_BYTES / 8;
    onRanks(
        comm -> {
          int me = comm.rank();
          double[] own = operands[me];
          assertThat(comm.allReduce(own[0], Op.SUM)).isEqualTo(sums[0]);
          assertThat(comm.allReduceObject(own[1], Double::sum)).isEqualTo(sums[1]);
          double[] prefixes = own.clone();
          comm.scan(Slice.of(prefixes), Op.SUM);
          for (int each : new int[] {3, limit - 1, limit, PIECE_BYTES / 8 / ranks + 5}) {
            Op op = each == limit ? Op.ofDouble(Double::sum) : Op.SUM;
            double[] data = repeated(own, 0, each * ranks);
            double[] block = new double[each];
            comm.reduceScatter(Slice.of(data), Slice.of(block), op);
            assertThat(block).isEqualTo(repeated(sums, me * each, each));

            double[] all = new double[data.length];
            comm.allReduce(Slice.of(data), Slice.of(all), op);
            assertThat(all).isEqualTo(repeated(sums, 0, data.length));

            double[] atRoot = data.clone();
            comm.reduce(Slice.of(atRoot), op, each % ranks);
            assertThat(atRoot).isEqualTo(me == each % ranks ? all : data);

            comm.scan(Slice.of(data), op);
            assertThat(data).isEqualTo(repeated(prefixes, 0, data.length));
          }
        });
  }

  /** The first ranks pair up until a power of two is left, and then neighbours combine. */
  private double treeSum(double[][] operands, int index) {
    int leaves = Integer.highestOneBit(ranks);
    double[] level = new double[leaves];
    for (int leaf = 0, rank = 0; leaf < leaves; leaf++) {
      level[leaf] = operands[rank++][index];
      if (leaf < ranks - leaves) {
        level[leaf] += operands[rank++][index];
      }
    }
    for (int width = leaves / 2; width > 0; width /= 2) {
      for (int i = 0; i < width; i++) {
        level[i] = level[2 * i] + level[2 * i + 1];
      }
    }
    return level[0];
  }

  private static double[] repeated(double[] period, int from, int length) {
    double[] values = new double[length];
    Arrays.setAll(values, i -> period[(from + i) % PERIOD]);
    return values;
  }

  void objectCallsMatchTheModel() {
    for (int longest : new int[] {5, 3 * LARGE_BLOCK_BYTES}) {
      int root = random.nextInt(ranks);
      List<String> words =
          IntStream.range(0, ranks).mapToObj(r -> r + "-".repeat(random.nextInt(longest))).toList();
      onRanks(
          comm -> {
            int me = comm.rank();
            String own = words.get(me);
            assertThat(comm.broadcastObject(me == root ? own : null, root))
                .isEqualTo(words.get(root))
                .isNotSameAs(words.get(root));
            assertThat(comm.<String>broadcastObject(null, root)).isNull();
            assertThat(comm.gatherObject(own, root)).isEqualTo(me == root ? words : List.of());
            assertThat(comm.scatterObject(me == root ? words : null, root)).isEqualTo(own);
            assertThat(comm.allGatherObject(own)).isEqualTo(words);
            assertThat(comm.allToAllObject(words.stream().map(word -> me + word).toList()))
                .isEqualTo(IntStream.range(0, ranks).mapToObj(from -> from + own).toList());
            StringBuilder text = new StringBuilder(own);
            assertThat(comm.allReduceObject(text, StringBuilder::append))
                .hasToString(String.join("", words));
            assertThat(text).hasToString(own);
          });
    }
  }

  void nobodyLeavesABarrierBeforeAllHaveEntered() {
    AtomicIntegerArray entered = new AtomicIntegerArray(10);
    onRanks(
        comm -> {
          for (int round = 0; round < entered.length(); round++) {
            entered.incrementAndGet(round);
            if ((round + comm.rank()) % 3 == 0) {
              comm.barrierAsync().await();
            } else {
              comm.barrier();
            }
            assertThat(entered.get(round)).isEqualTo(ranks);
          }
        });
  }

  private void onRanks(Consumer<Communicator> body) {
    job.run(
        rank -> {
          try (Communicator comm = rank.world().split(rank.id() < ranks ? 0 : -1, 0)) {
            if (comm != null) {
              body.accept(comm);
            }
          }
        });
  }
}
