package io.muster.runtime.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSyncTest {
  private final List<Runnable> background = new ArrayList<>();
  private FileChannel file;
  private FileSync sync;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    file = FileChannel.open(Files.createFile(folder.resolve("data")), StandardOpenOption.WRITE);
    sync = new FileSync(file, background::add);
  }

  @Test
  void oneEarlySyncIsUnderWayAtATimeAndTheEndWaitsForNoneThatHasNotBegun() throws IOException {
    sync.onWritten(FileSync.EARLY_SYNC_BYTES - 1);
    assertThat(background).isEmpty();
    sync.onWritten(1);
    sync.onWritten(FileSync.EARLY_SYNC_BYTES);
    assertThat(background).hasSize(1);

    background.remove(0).run();
    sync.onWritten(1);
    assertThat(background).hasSize(1);
    sync.finish();
    assertThat(file.isOpen()).isFalse();
    assertThatCode(background.get(0)::run).doesNotThrowAnyException();
  }

  @Test
  void theEndThrowsWhatAnEarlySyncMet() {
    sync.onWritten(FileSync.EARLY_SYNC_BYTES);
    Thread.currentThread().interrupt();
    background.get(0).run();
    assertThat(Thread.interrupted()).isTrue();

    assertThatThrownBy(sync::finish).isInstanceOf(ClosedByInterruptException.class);
  }
}
