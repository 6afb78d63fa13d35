package io.muster.bootstrap.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionResolverTest {
  private final PartitionResolver partitions = new PartitionResolver();

  private List<Integer> losers(IntPredicate answers, long nowMillis) {
    return partitions.losers(answers, nowMillis, 2000, 3000);
  }

  @Test
  void inAnyPartitionExactlyOneWholeSideGoesOnAndItIsNotTheSmaller() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      Map<Boolean, List<Integer>> sides =
          IntStream.range(0, 2 + random.nextInt(10))
              .boxed()
              .collect(
                  Collectors.partitioningBy(jvm -> jvm == 1 || (jvm > 0 && random.nextBoolean())));
      List<Integer> left = sides.get(false);
      List<Integer> right = sides.get(true);
      for (long now : new long[] {0, 2000}) {
        left.forEach(jvm -> partitions.add(jvm, right, now));
        right.forEach(jvm -> partitions.add(jvm, left, now));
      }

      List<Integer> losers = losers(jvm -> true, 2000).stream().sorted().toList();

      assertThat(losers).isIn(left, right).hasSize(Math.min(left.size(), right.size()));
    }
  }

  @Test
  void oneBrokenPathCostsOneJvm() {
    partitions.add(0, List.of(2), 0);
    partitions.add(0, List.of(2), 2000);

    assertThat(losers(jvm -> true, 2000)).containsExactly(2);
  }

  @Test
  void aComplaintThatIsNotRepeatedCostsNobody() {
    partitions.add(0, List.of(1), 0);
    assertThat(losers(jvm -> true, 2500)).isEmpty();
    assertThat(losers(jvm -> true, 4000)).isEmpty();

    partitions.add(0, List.of(1), 5000);
    assertThat(losers(jvm -> true, 5000)).isEmpty();
  }

  @Test
  void nobodyLosesToAJvmThatDoesNotAnswerTheLauncher() {
    partitions.add(1, List.of(0), 0);
    partitions.add(1, List.of(0), 2000);

    assertThat(losers(jvm -> jvm != 0, 2000)).isEmpty();
  }
}
