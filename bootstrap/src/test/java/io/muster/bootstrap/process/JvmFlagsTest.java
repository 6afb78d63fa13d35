package io.muster.bootstrap.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class JvmFlagsTest {
  private static final Jdk SMALL = new Jdk("java", 17, 2, false);

  @Test
  void theHeapsOfAllJvmsOnAHostFitItsMemory() {
    for (int jvms = 1; jvms <= 512; jvms++) {
      String flag = JvmFlags.of(SMALL, jvms, List.of()).get(0);
      double percent = Double.parseDouble(flag.replace("-XX:MaxRAMPercentage=", ""));
      assertThat(percent * jvms).isBetween(69.9, 76.0);
    }
  }

  @Test
  void theSerialCollectorIsForJvmsWithFewCoresAndNoChoiceOfTheirOwn() {
    String serial = "-XX:+UseSerialGC";
    assertThat(JvmFlags.of(SMALL, 4, List.of())).contains(serial);
    assertThat(JvmFlags.of(new Jdk("java", 17, 64, false), 4, List.of())).doesNotContain(serial);
    assertThat(JvmFlags.of(SMALL, 4, List.of("-XX:+UseZGC"))).doesNotContain(serial);
    assertThat(JvmFlags.of(SMALL, 4, List.of("@flags.txt"))).doesNotContain(serial);
  }

  @Test
  void everyMethodThatTheCompilerIsToldOfExists() throws ClassNotFoundException {
    for (String pattern : JvmFlags.NOT_INLINED) {
      String[] parts = pattern.split("::", -1);

      assertThat(Class.forName(parts[0]).getDeclaredMethods())
          .as(pattern)
          .anyMatch(method -> method.getName().matches(parts[1].replace("*", ".*")));
    }
  }

  @Test
  void aUsersFlagsComeLast() {
    assertThat(JvmFlags.of(SMALL, 1, List.of("-XX:+UsePerfData"))).endsWith("-XX:+UsePerfData");
  }
}
