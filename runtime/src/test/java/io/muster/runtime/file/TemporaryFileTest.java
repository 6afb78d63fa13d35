package io.muster.runtime.file;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemporaryFileTest {
  @TempDir Path folder;

  private final List<Runnable> background = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(longs = {0, 5, TemporaryFile.LARGE_BYTES})
  void theTargetIsReplacedBeforeTheBackgroundRuns(long oldBytes) throws IOException {
    Path target = Files.write(folder.resolve("a"), new byte[(int) oldBytes]);
    try (TemporaryFile temporary = TemporaryFile.beside(target, 1)) {
      temporary.create(1);
      temporary.open().write(ByteBuffer.wrap(new byte[] {7}));
      temporary.replaceTarget(background::add);
    }

    assertThat(target).hasBinaryContent(new byte[] {7});
    assertThat(folder.toFile().list()).containsExactly("a");
    assertThat(background).hasSizeLessThanOrEqualTo(oldBytes < TemporaryFile.LARGE_BYTES ? 0 : 1);
    background.forEach(Runnable::run);
    assertThat(target).hasBinaryContent(new byte[] {7});
  }
}
