package io.muster.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Slice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** This module's tests have no SLF4J binding, like a program that depends on Muster alone. */
class WarningsTest {
  private final CountDownLatch warned = new CountDownLatch(1);
  private final ByteArrayOutputStream printed =
      new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int from, int length) {
          super.write(bytes, from, length);
          if (toString(UTF_8).contains("possible deadlock")) {
            warned.countDown();
          }
        }
      };

  @Test
  void withNoBindingAWarningGoesToStandardError() {
    PrintStream standard = System.err;
    System.setErr(new PrintStream(printed, true, UTF_8));
    try {
      Muster.builder()
          .set("muster.deadlock", "log")
          .run(
              rank -> {
                var helper =
                    new Thread(
                        () -> {
                          awaitWarning();
                          rank.world().send(Slice.of(new int[1]), 0, 0);
                        });
                helper.start();
                rank.world().receive(Slice.of(new int[1]), 0, 0);
                helper.join();
              });
    } finally {
      System.setErr(standard);
    }

    assertThat(printed.toString(UTF_8)).containsOnlyOnce("muster: possible deadlock");
  }

  private void awaitWarning() {
    try {
      boolean unused = warned.await(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
