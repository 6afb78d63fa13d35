package io.muster.bootstrap.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RankMappingTest {
  private static String place(String hosts, int ranks, boolean oversubscribe) {
    return RankMapping.place(Hostfile.parseList(hosts), ranks, oversubscribe).stream()
        .map(Host::name)
        .collect(Collectors.joining());
  }

  @Test
  void hostsFillInOrder() {
    assertThat(place("a:2,b:3,c", 3, false)).isEqualTo("aab");
    assertThat(place("a,b,a", 3, true)).isEqualTo("aab");
  }

  @Test
  void theExcessIsSharedInProportion() {
    assertThat(place("a,b:3", 8, true)).isEqualTo("aabbbbbb");
    assertThat(place("a,b:3", 5, true)).isEqualTo("abbbb");
    assertThat(place("a,b,c", 5, true)).isEqualTo("aabbc");
  }

  @Test
  void tooManyRanksGivesBothCountsAndTheOption() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> place("a:2,b", 7, false))
        .withMessageContainingAll("7 ranks", "3 slots", "--oversubscribe");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> place("a", 0, true))
        .withMessageContaining("not 0");
  }

  @Test
  void maxSlotsCapsAnOversubscribedHostAndTheOthersTakeTheRest() {
    assertThat(place("a slots=2 max_slots=3\nb", 9, true)).isEqualTo("aaabbbbbb");
    assertThat(place("a\nb max_slots=1\nc slots=1 max_slots=2\nd", 8, true)).isEqualTo("aaabccdd");
    assertThat(place("a,b slots=1 max_slots=2", 4, true)).isEqualTo("aabb");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> place("a,b slots=1 max_slots=2", 5, true))
        .withMessageContainingAll("5 ranks", "the 4 that max_slots allows");
  }
}
