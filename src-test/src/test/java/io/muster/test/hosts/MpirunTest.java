package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.process.Jdk;
import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("hosts")
class MpirunTest {
  /** Open MPI refuses root, so an ordinary user runs it, from a copy of the class path. */
  private static final String SCRIPT =
      """
      ip link set lo up
      mount -t tmpfs none /dev/shm
      cd "$1"
      chown -R nobody .
      shift
      setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME="$PWD" TMPDIR=/dev/shm "$@" || echo "status $?"
      """;

  @Test
  void withRecoveryEnabledTheSurvivorsOfAKillFinish(@TempDir Path folder) {
    List<String> classPath = new ArrayList<>();
    for (String entry : (Launch.classPath(true) + ":" + Launch.classPath(false)).split(":", -1)) {
      String copy = folder + "/" + classPath.size();
      Commands.run("cp", "-r", entry, copy);
      classPath.add(copy);
    }
    List<String> command =
        new ArrayList<>(
            List.of("unshare --net --mount --pid --mount-proc --kill-child".split(" ")));
    command.addAll(List.of("sh", "-ec", SCRIPT, "sh", folder.toString()));
    command.addAll(List.of("mpirun --enable-recovery --oversubscribe -n 3".split(" ")));
    command.addAll(
        List.of(
            Jdk.local().java(),
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-cp",
            String.join(":", classPath),
            KilledRank.class.getName()));

    String printed = Commands.run(command);

    assertThat(printed.lines()).as("%s", printed).filteredOn("survivors 2"::equals).hasSize(2);
  }
}
