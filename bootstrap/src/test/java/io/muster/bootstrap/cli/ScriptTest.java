package io.muster.bootstrap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.checkpoint.SchedulerSignals;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What {@code bin/muster} gives to {@code java}, for which a script stands in. */
@EnabledOnOs(OS.LINUX)
class ScriptTest {
  @TempDir Path folder;

  private String run(Map<String, String> variables) throws Exception {
    Path java = Files.createDirectories(folder.resolve("bin")).resolve("java");
    Files.writeString(
        java,
        """
        #!/bin/sh
        echo "signal $_JAVA_SR_SIGNUM: $*"
        for flag; do
          case $flag in -Dio.muster.archive.link=*) touch "${flag#*=}" ;; esac
        done
        kill -s USR1 $$
        echo survived
        """);
    assertThat(java.toFile().setExecutable(true)).isTrue();
    Files.createDirectories(folder.resolve("archives"));
    ProcessBuilder builder =
        new ProcessBuilder("sh", new File("src/dist/bin/muster").getAbsolutePath(), "run", "a b");
    builder.environment().keySet().removeIf(name -> !name.equals("PATH"));
    builder.environment().putAll(variables);
    builder.environment().put("JAVA_HOME", folder.toString());
    builder.environment().put("MUSTER_CACHE", folder.toString());
    return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void hotSpotIsMovedOffSigusr2UnlessTheUserHasMovedIt() throws Exception {
    assertThat(run(Map.of()))
        .startsWith("signal " + SchedulerSignals.FREE_SIGNAL + ":")
        .contains("Main run a b\n");
    assertThat(run(Map.of("_JAVA_SR_SIGNUM", "50"))).startsWith("signal 50:");
  }

  @Test
  void sigusr1IsIgnoredOnlyInAJobOfGridEngine() throws Exception {
    assertThat(run(Map.of("SGE_ROOT", "/sge", "JOB_ID", "7"))).endsWith("survived\n");
    assertThat(run(Map.of("SGE_ROOT", "/sge"))).doesNotContain("survived");
  }

  @Test
  void nothingThatAnAotCacheRefusesIsPassedBesideOne() throws Exception {
    assertThat(run(Map.of())).doesNotContain("SharedArchiveFile", "-Xshare");
    assertThat(run(Map.of())).contains("-XX:SharedArchiveFile=", "UseSerialGC");

    for (String options :
        new String[] {"-XX:AOTCache=app.aot", "-XX:AOTMode=off", "-XX:VMOptionsFile=f"}) {
      assertThat(run(Map.of("JAVA_TOOL_OPTIONS", options)))
          .doesNotContain("SharedArchiveFile", "-Xshare", "UseSerialGC");
    }
  }
}
