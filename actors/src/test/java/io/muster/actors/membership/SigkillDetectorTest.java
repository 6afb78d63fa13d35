package io.muster.actors.membership;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class SigkillDetectorTest {
  @Test
  void onlyAPendingSigkillCounts() {
    assertThat(isKilled("Name:\tjava\nSigPnd:\t0000000000000000\nShdPnd:\t0000000000000100\n"))
        .isTrue();
    assertThat(isKilled("Name:\tjava\nShdPnd:\t0000000000004f02\nSigBlk:\t0\n")).isTrue();
    assertThat(isKilled("Name:\tjava\nShdPnd:\tfffffffffffffeff\nSigBlk:\t0000000000000100\n"))
        .isFalse();
    assertThat(isKilled("Name:\tShdPnd:\t100\nShdPnd:\t0000000000000000\n")).isFalse();
    assertThat(isKilled("Name:\tjava\nShdPnd:\t0000000000000100")).as("cut short").isFalse();
    assertThat(isKilled("")).isFalse();
  }

  private static boolean isKilled(String status) {
    return SigkillDetector.isKilled(status.getBytes(US_ASCII), status.length());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aKilledProcessIsReportedOnceAndALiveOneNever() throws Exception {
    // The parent becomes `sleep`, which collects no child, so the victim's status stays to be read.
    Process parent = new ProcessBuilder("sh", "-c", "sleep 100 & echo $!; exec sleep 100").start();
    List<Integer> killed = new ArrayList<>();
    SigkillDetector sigkillDetector = new SigkillDetector(killed::add);
    try (BufferedReader output = parent.inputReader(US_ASCII)) {
      ProcessHandle victim = ProcessHandle.of(Long.parseLong(output.readLine())).orElseThrow();
      while (!parent.info().commandLine().orElse("").endsWith("sleep 100")
          || parent.info().commandLine().orElse("").contains("exec")) {
        Thread.yield();
      }
      sigkillDetector.watch(1, parent.pid());
      sigkillDetector.watch(2, victim.pid());
      sigkillDetector.look();
      assertThat(killed).isEmpty();

      victim.destroyForcibly();
      for (int looks = 0; looks < 10; looks++) {
        Thread.sleep(2);
        sigkillDetector.look();
      }
      assertThat(killed).containsExactly(2);
    } finally {
      sigkillDetector.forget(1);
      parent.descendants().forEach(ProcessHandle::destroyForcibly);
      parent.destroyForcibly().waitFor();
    }
  }
}
