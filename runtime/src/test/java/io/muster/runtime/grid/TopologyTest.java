package io.muster.runtime.grid;

import static io.muster.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyTest {
  private static int[] numbers(String text) {
    return Arrays.stream(text.split(" ", -1)).mapToInt(Integer::parseInt).toArray();
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0 0 0, 1 1 1",
    "7, 0 0, 7 1",
    "12, 0 0, 4 3",
    "12, 0 0 0, 3 2 2",
    "72, 0 0, 9 8",
    "16, 0 0 0, 4 2 2",
    "24, 0 2 0, 4 2 3",
    "6, 2 3, 2 3",
    "1000, 0 0 0, 10 10 10",
    "4, 0 0 0, 2 2 1"
  })
  void dimensionsAreChosenAsSquareAsCanBeLargestFirst(int ranks, String given, String chosen) {
    int[] dimensions = numbers(given);
    assertThat(Topology.of(ranks, dimensions, new boolean[dimensions.length]).dimensions())
        .isEqualTo(numbers(chosen));
    assertThat(dimensions).isEqualTo(numbers(given));
  }

  @ParameterizedTest
  @CsvSource({"6, 4 0", "6, 2 2", "6, 3 1", "6, -2 -3"})
  void aGridThatTheRanksDoNotFillIsRefused(int ranks, String given) {
    assertThatThrownBy(() -> Topology.of(ranks, numbers(given), new boolean[2]))
        .hasMessageStartingWith("6 ranks do not fill a grid of [");
  }

  @Test
  void placesGoRoundOnlyInPeriodicDimensions() {
    Topology topology = Topology.of(6, new int[] {2, 3}, new boolean[] {false, true});
    assertThat(topology.coordinates(5)).containsExactly(1, 2);
    assertThat(topology.rank(new int[] {1, -1})).isEqualTo(5);
    assertThat(topology.rank(new int[] {2, 0})).isEqualTo(NO_RANK);
    assertThat(topology.neighbor(5, 1, 1)).isEqualTo(3);
    assertThat(topology.neighbor(5, 1, Integer.MAX_VALUE)).isEqualTo(3);
    assertThat(topology.neighbor(5, 0, -1)).isEqualTo(2);
    assertThat(topology.neighbor(5, 0, Integer.MAX_VALUE)).isEqualTo(NO_RANK);
    assertThatThrownBy(() -> topology.neighbor(0, 2, 1))
        .hasMessage("a grid of [2, 3] has no dimension 2");
  }
}
