package io.muster.actors.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a local disk can show. {@code .ci/run nfs} checks the caches of a real NFS client. */
class FileStorageTest {
  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileSystemThatCannotSyncFoldersIsNoError() {
    assertThatNoException().isThrownBy(new FileStorage(Path.of("/proc"))::syncFolder);
  }

  @Test
  void syncingAMissingFolderIsAnError(@TempDir Path folder) {
    assertThatIOException().isThrownBy(new FileStorage(folder.resolve("gone"))::syncFolder);
  }

  @Test
  void aFileThatCannotBeLookedUpIsNotTakenForAbsent(@TempDir Path folder) throws IOException {
    Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
    FileStorage storage = new FileStorage(folder);

    assertThat(storage.exists("absent")).isFalse();
    assertThatIOException().isThrownBy(() -> storage.exists("loop"));
  }
}
