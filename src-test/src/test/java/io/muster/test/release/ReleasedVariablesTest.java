package io.muster.test.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import io.muster.test.launch.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A variable shows that it is read by its effect, or by the complaint about a bad value. */
class ReleasedVariablesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MUSTER_JVMS=bad | 'bad'
          MUSTER_INDEX=bad MUSTER_JVMS=2 | 'bad'
          MUSTER_COORDINATOR=bad MUSTER_INDEX=0 MUSTER_JVMS=2 | 'bad'
          MUSTER_SECRET=short MUSTER_COORDINATOR=127.0.0.1:1 MUSTER_INDEX=0 MUSTER_JVMS=2 | holds 5 characters
          MUSTER_SECRET_FILE=absent MUSTER_COORDINATOR=127.0.0.1:1 MUSTER_INDEX=0 MUSTER_JVMS=2 | readable file
          SLURM_PROCID=bad SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 | 'bad'
          SLURM_STEP_NUM_TASKS=bad SLURM_STEP_ID=0 SLURM_PROCID=0 | 'bad'
          OMPI_COMM_WORLD_RANK=bad OMPI_COMM_WORLD_SIZE=2 | 'bad'
          OMPI_COMM_WORLD_SIZE=bad OMPI_COMM_WORLD_RANK=0 | 'bad'
          PMI_RANK=bad PMI_SIZE=2 | 'bad'
          PMI_SIZE=bad PMI_RANK=0 | 'bad'
          JOB_COMPLETION_INDEX=bad MUSTER_JVMS=2 | 'bad'
          """,
      quoteCharacter = '"')
  void aJvmWithoutALauncherReadsTheFirstOf(String variables, String complaint) {
    Launch.Builder jvm = Launch.java(Programs.Echo.class, "-XX:TieredStopAtLevel=1");
    for (String variable : variables.split(" ", -1)) {
      String[] nameAndValue = variable.split("=", 2);
      jvm.env(nameAndValue[0], nameAndValue[1]);
    }

    assertThat(jvm.finish(1).stderr())
        .contains(variables.substring(0, variables.indexOf('=')), complaint);
  }

  @ParameterizedTest
  @CsvSource({"MUSTER_CACHE, ''", "XDG_CACHE_HOME, muster", "HOME, .cache/muster"})
  void theCacheIsMadeUnder(String variable, String below, @TempDir Path folder) {
    Path chosen = folder.resolve("chosen");

    Launch.muster("status")
        .env("MUSTER_CACHE", "")
        .env("XDG_CACHE_HOME", "")
        .env("HOME", folder.toString())
        .env(variable, chosen.toString())
        .finish(0);

    assertThat(chosen.resolve(below)).isDirectory();
  }

  @Test
  void theLauncherReadsMusterSsh() {
    Launch launch = Launch.run(Programs.Echo.class).env("MUSTER_SSH", "'unclosed").finish(2);

    assertThat(launch.stderr()).contains("'unclosed");
  }

  @Test
  void theScriptReadsJavaHome(@TempDir Path empty) {
    Launch launch =
        Launch.script(Path.of("../bootstrap/src/dist/bin/muster"), "--version")
            .env("JAVA_HOME", empty.toString())
            .finish(1);

    assertThat(launch.stderr()).contains(empty.resolve("bin/java").toString());
  }
}
