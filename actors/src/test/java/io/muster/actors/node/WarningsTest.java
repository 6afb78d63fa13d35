package io.muster.actors.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

/** This module's tests have SLF4J's simple binding, which prints to standard error. */
class WarningsTest {
  @Test
  void withABindingAWarningGoesToItsLoggerAlone() {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream standard = System.err;
    System.setErr(new PrintStream(printed, true, UTF_8));
    try {
      Warnings.log("careful");
    } finally {
      System.setErr(standard);
    }

    assertThat(printed.toString(UTF_8))
        .contains("WARN io.muster - careful")
        .containsOnlyOnce("careful");
  }
}
