package io.muster.bootstrap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.bootstrap.process.LaunchException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DebugPortsTest {
  @Test
  void ranksWithoutAPortCountFrom5005() {
    assertThat(DebugPorts.parse(List.of("3", "0", "1:9000"), 4))
        .isEqualTo(Map.of(3, 5005, 0, 5006, 1, 9000));
  }

  @Test
  void aValueThatCannotBeIsRefusedByName() {
    for (String value :
        List.of("", "4", "-1", "one", "1:", "1:0", "1:65536", "1:*:5005", "0:6000", "1:5005")) {
      assertThatThrownBy(() -> DebugPorts.parse(List.of("0", value), 4), value)
          .isInstanceOf(LaunchException.class)
          .hasMessageContainingAll("--debug", value);
    }
  }
}
