package io.muster.bootstrap.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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

  private Cache cache(ShelfLock.Attempt attempt, List<String> said) {
    return new Cache(
        root, new ShelfLock(attempt, Duration.ZERO, Duration.ofMillis(100), said::add));
  }

  /** A second launcher comes, and finishes, while the first is filling. */
  private Path race(Cache cache) throws Exception {
    return cache.entry(
        "shelf",
        "key",
        2,
        slow -> {
          cache.entry("shelf", "key", 2, quick -> Files.writeString(quick.resolve("f"), "quick"));
          Files.writeString(slow.resolve("f"), "slow");
        });
  }

  @Test
  void withoutFileLocksTheFirstToFinishWinsAndNoDraftIsDisturbed() throws Exception {
    List<String> said = new ArrayList<>();
    Path entry =
        race(
            cache(
                file -> {
                  throw new IOException("Function not implemented");
                },
                said));
    assertThat(entry.resolve("f")).hasContent("quick");
    assertThat(entry.getParent().toFile().list()).containsExactlyInAnyOrder("key", "lock");
    assertThat(said).isEmpty();
  }

  @Test
  void theWaitForAStuckLauncherIsExplainedAndEnds() throws Exception {
    List<String> said = new ArrayList<>();
    assertThat(race(cache(ShelfLock::tryLock, said)).resolve("f")).hasContent("quick");
    assertThat(said)
        .containsExactly(
            "waiting up to 100 ms for another launch, which is writing to "
                + root.resolve("shelf"));
  }

  @Test
  void aDraftThatAKilledLauncherLeftIsDeleted() throws Exception {
    Path draft = Files.createDirectories(root.resolve("shelf/draft-1"));
    assertThat(draft.toFile().setLastModified(1000)).isTrue();
    entry("key", "");
    assertThat(draft).doesNotExist();
  }
}
