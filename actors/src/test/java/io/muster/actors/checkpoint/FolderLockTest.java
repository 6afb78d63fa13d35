package io.muster.actors.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.runtime.checkpoint.CheckpointHost;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderLockTest {
  @TempDir Path folder;

  /** Stands for the file server, which holds a crashed host's lock for a while. */
  static final class Holder {
    public static void main(String[] args) throws IOException {
      try (FolderLock lock = FolderLock.take(Path.of(args[0]), "the dead job", true)) {
        System.out.print('+');
        System.out.flush();
        System.in.read();
      }
    }
  }

  @Test
  void aRestartWaitsForALockThatEndsAndRefusesOneThatOutlastsItsPatience() throws IOException {
    Process holder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Holder.class.getName(),
                folder.toString())
            .start();
    List<String> said = new ArrayList<>();
    try {
      assertThat(holder.getInputStream().read()).isEqualTo('+');
      assertThatThrownBy(() -> FolderLock.await(folder, "new", Duration.ofMillis(1), said::add))
          .isInstanceOf(CheckpointHost.InUseException.class);

      FolderLock.await(
              folder,
              "new",
              FolderLock.patience("nfs4"),
              note -> {
                said.add(note);
                holder.destroyForcibly();
              })
          .close();
    } finally {
      holder.destroyForcibly();
    }

    assertThat(said).singleElement().asString().contains("waiting up to 120 s");
  }

  @Test
  void aLockOfThisProcessIsKnownToBeLiveAndIsNotWaitedFor() throws IOException {
    List<String> said = new ArrayList<>();
    try (FolderLock held = FolderLock.await(folder, "one", said::add)) {
      assertThatThrownBy(() -> FolderLock.await(folder, "other", Duration.ofDays(1), said::add))
          .isInstanceOf(CheckpointHost.InUseException.class);
    }

    assertThat(said).isEmpty();
  }

  @Test
  void aLocalDiskHasNoLeaseToWaitFor() {
    assertThat(FolderLock.patience("ext4")).isEqualTo(Duration.ofSeconds(2));
  }
}
