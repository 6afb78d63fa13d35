package io.muster.bootstrap.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
  @TempDir Path root;

  private Path entry(String key, String content) throws Exception {
    return new Cache(root)
        .entry("shelf", key, 2, to -> Files.writeString(to.resolve("f"), content));
  }

  @Test
  void anEntryIsFilledOnceAndIsItsOwnersAlone() throws Exception {
    entry("key", "first");
    Path entry = entry("key", "second");

    assertThat(entry.resolve("f")).hasContent("first");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(entry.getParent())))
        .isEqualTo("rwx------");
  }

  @Test
  void aFailedFillingLeavesNothing() {
    Cache.Filler failing =
        to -> {
          Files.writeString(to.resolve("f"), "half");
          throw new IOException("disk full");
        };

    assertThatThrownBy(() -> new Cache(root).entry("shelf", "key", 2, failing))
        .hasMessage("disk full");

    assertThat(root.resolve("shelf").toFile().list()).containsExactly("lock");
  }

  @Test
  void theLeastRecentlyUsedEntryMakesRoom() throws Exception {
    assertThat(entry("a", "").toFile().setLastModified(1000)).isTrue();
    assertThat(entry("b", "").toFile().setLastModified(2000)).isTrue();
    entry("a", "");

    entry("c", "");

    assertThat(root.resolve("shelf").toFile().list()).containsExactlyInAnyOrder("a", "c", "lock");
  }
}
