package io.muster.test.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplacedFileTest {
  private static LocalJob job;

  @TempDir Path folder;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.IN_JVM, 3);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  private static void write(Communicator world, Path file) {
    SharedFiles.write(world, file, Slice.of(new int[1]));
  }

  private static String modeOf(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }

  @Test
  void itKeepsItsModeItsAttributesAndTheLinksToIt() throws IOException {
    Path file = Files.writeString(folder.resolve("a.npy"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    Files.setAttribute(file, "user:origin", "run 7".getBytes(UTF_8));
    Path link = Files.createSymbolicLink(folder.resolve("latest.npy"), file);
    job.run(rank -> write(rank.world(), link));

    assertThat(link).isSymbolicLink();
    assertThat(file).hasSize(128 + 12);
    assertThat(modeOf(file)).isEqualTo("rw-r-----");
    assertThat((byte[]) Files.getAttribute(file, "user:origin")).asString(UTF_8).isEqualTo("run 7");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("a.npy", "latest.npy");
  }

  /** The length keeps an NFS client from taking another's bytes for zeros. */
  @Test
  void theTemporaryFileHasItsModeAndItsLengthWheneverARankCanSeeIt() throws IOException {
    Path file = Files.writeString(folder.resolve("a.npy"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Set<String> seen = ConcurrentHashMap.newKeySet();
    Steps.Action look =
        step -> {
          try (Stream<Path> all = Files.list(folder)) {
            for (Path other : all.filter(path -> !path.equals(file)).toList()) {
              seen.add(modeOf(other) + " " + Files.size(other));
            }
          }
        };
    job.run(rank -> write(rank.id() == 0 ? Steps.watched(rank.world(), look) : rank.world(), file));
    assertThat(seen).containsExactly("rw------- 140");
  }

  @Test
  void linksToAFileThatDoesNotExistYetAreFollowed() throws IOException {
    Path scratch = Files.createDirectory(folder.resolve("scratch"));
    Path second = Files.createSymbolicLink(scratch.resolve("next"), Path.of("field.npy"));
    Path first = Files.createSymbolicLink(folder.resolve("a.npy"), Path.of("scratch/next"));
    job.run(rank -> write(rank.world(), first));

    assertThat(first).isSymbolicLink();
    assertThat(second).isSymbolicLink();
    assertThat(scratch.resolve("field.npy")).hasSize(128 + 12);
  }

  @Test
  void aLinkThatLeadsNowhereIsAnErrorAndStays() throws IOException {
    Path loop = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
    Path lost = Files.createSymbolicLink(folder.resolve("lost"), Path.of("absent/a"));
    job.run(
        rank -> {
          assertThatThrownBy(() -> write(rank.world(), loop))
              .isInstanceOf(MusterException.class)
              .hasMessageContaining("links form a loop");
          assertThatThrownBy(() -> write(rank.world(), lost))
              .hasMessageContaining("no folder " + folder.resolve("absent"));
        });
    assertThat(loop).isSymbolicLink();
    assertThat(lost).isSymbolicLink();
  }
}
