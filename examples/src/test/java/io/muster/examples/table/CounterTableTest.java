package io.muster.examples.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.bootstrap.Muster;
import io.muster.examples.OneJvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CounterTableTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void ranksThatAddToTheSameKeysLoseNoUpdate(int ranks) {
    assertThat(OneJvm.run(ranks, out -> new Tally(2000, out))).endsWith("VERIFIED");
  }

  @Test
  void aFullTableKeepsItsEntriesAndRefusesANewKey() {
    Muster.builder()
        .ranks(2)
        .run(
            rank -> {
              try (CounterTable table = new CounterTable(rank.world(), 3)) {
                for (long key = 1; key <= 6; key++) {
                  table.add(key, 10 * key);
                }
                table.fence();
                assertThatThrownBy(() -> table.add(7, 1)).hasMessageContaining("all 6 slots");
                assertThat(table.get(7)).isZero();
                for (long key = 1; key <= 6; key++) {
                  assertThat(table.get(key)).isEqualTo(20 * key);
                }
                table.fence();
              }
            });
  }
}
