package io.muster.test.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Programs;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scripts test for these numbers, so they are written out, not taken from the launcher. */
class ReleasedExitStatusesTest {
  @Test
  void successIs0() {
    assertThat(Launch.run(Programs.Echo.class).finish(0).stdout()).isEqualTo("0 []\n");
  }

  static final class Thrower {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            throw new IllegalStateException("out of cheese");
          });
    }
  }

  @Test
  void aFailedJobIs1() {
    assertThat(Launch.run(Thrower.class).finish(1).stderr()).contains("out of cheese");
  }

  @Test
  void wrongUsageIs2() {
    assertThat(Launch.muster("run", "--nonesuch").finish(2).stderr()).contains("--nonesuch");
  }

  @Test
  void aTimeoutIs124() {
    try (Launch launch = Launch.run(Programs.Waiter.class, "--timeout", "1s").start()) {
      launch.assertExit(124);
    }
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143"})
  void aSignalIs128PlusItsNumber(String signal, int status) {
    // A shell's background job ignores SIGINT, and so does all that it starts, this test included.
    List<String> interruptible = List.of("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV");
    try (Launch launch = Launch.run(Programs.Waiter.class).under(interruptible).start()) {
      launch.awaitLine("ready");
      launch.signal(launch.pid(), signal);
      launch.assertExit(status);
    }
  }

  @Test
  void outputThatNobodyReadsIs141() {
    List<String> unread =
        List.of("perl", "-e", "pipe R, W; close R; open STDOUT, '>&W'; exec @ARGV");
    try (Launch launch = Launch.run(Programs.Waiter.class).under(unread).start()) {
      launch.assertExit(141);
    }
  }
}
