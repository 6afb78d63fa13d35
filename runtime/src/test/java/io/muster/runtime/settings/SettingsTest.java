package io.muster.runtime.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @Test
  void sizesAndDurationsAreReadAsPeopleTypeThem() {
    Settings settings =
        Settings.defaults()
            .with("muster.frame-bytes", " 8 kib ")
            .with("muster.barrier-bytes", "3G")
            .with("muster.stop-timeout", "90")
            .with("muster.link", "TCP");
    assertThat(settings.number(Setting.FRAME_BYTES)).isEqualTo(8192);
    assertThat(settings.number(Setting.BARRIER_BYTES)).isEqualTo(3L << 30);
    assertThat(settings.duration(Setting.STOP_TIMEOUT)).isEqualTo(Duration.ofSeconds(90));
    assertThat(settings.text(Setting.LINK)).isEqualTo("tcp");
  }

  @ParameterizedTest
  @CsvSource({
    "muster.frame-byte, 1024, unknown setting",
    "muster.frame-bytes, 255, from 256 to 65536",
    "muster.barrier-bytes, 999999999999999999GiB, a size such as",
    "muster.workers, -1, a whole number",
    "muster.join-timeout, 0s, from 1ms",
    "muster.link, udp, one of auto"
  })
  void aBadSettingIsRefusedByName(String key, String value, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.defaults().with(key, value))
        .withMessageContainingAll(key, advice);
  }
}
