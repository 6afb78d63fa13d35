package io.muster.test.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.SharedFiles;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinesTest {
  private static final int RANKS = 5;
  private static final String MARK = "\uFEFF";
  private static LocalJob job;

  @TempDir Path folder;
  private Path file;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.IN_JVM, RANKS);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  @BeforeEach
  void nameTheFile() {
    file = folder.resolve("text.csv");
  }

  @AfterEach
  void noFileIsLeftOpen() throws IOException {
    List<Path> open = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          open.add(Files.readSymbolicLink(descriptor));
        } catch (IOException closedMeanwhile) {
          // Then it is no leak.
        }
      }
    }
    assertThat(open).noneMatch(path -> path.startsWith(folder));
  }

  @Test
  void everyKindOfLineEndGivesTheLinesThatItShould() throws IOException {
    assertLines("", List.of());
    assertLines(MARK, List.of());
    assertLines(MARK + "\n", List.of(""));
    assertLines("a", List.of("a"));
    assertLines("\r\n\r\n\n\r\r", List.of("", "", "", "", ""));
    assertLines(MARK + "é\r\n€\r😀\n\n" + MARK + "z", List.of("é", "€", "😀", "", MARK + "z"));
  }

  private void assertLines(String text, List<String> expected) throws IOException {
    Files.writeString(file, text);
    List<List<String>> shares = new ArrayList<>(Collections.nCopies(RANKS, List.of()));
    job.run(rank -> shares.set(rank.id(), SharedFiles.lines(rank.world(), file).toList()));
    assertThat(shares.stream().flatMap(List::stream).toList()).isEqualTo(expected);
    assertThat(shares.get(0).isEmpty()).as("rank 0 has no line").isEqualTo(expected.isEmpty());
  }

  @Test
  void theSharesOfAnyTextAreTogetherWhatOneReaderGets() throws IOException {
    List<String> atoms = List.of("\n", "\r", "\r\n", "a", "é", "€", "😀", "\uFFFD", "\0", "\u2028");
    Random random = new Random(31);
    for (int trial = 0; trial < 150; trial++) {
      StringBuilder text = new StringBuilder();
      // The long texts have lines that outgrow a share and a buffer, and line ends at every place.
      for (int i = random.nextInt(trial % 15 == 0 ? 300_000 : 20); i > 0; i--) {
        String atom = atoms.get(random.nextInt(atoms.size()));
        text.append(atom.repeat(random.nextInt(100_000) == 0 ? random.nextInt(200_000) : 1));
      }
      assertLines((random.nextBoolean() ? MARK : "") + text, text.toString().lines().toList());
    }
  }

  @Test
  void aRankReadsItsShareAndLittleMore() throws IOException {
    int share = 1 << 20;
    Files.writeString(file, ("x".repeat(63) + "\n").repeat(RANKS * share / 64) + "end");
    job.run(
        rank -> {
          assertThat(SharedFiles.lines(rank.world(), file).count())
              .isBetween(share / 64 - 1L, share / 64 + 1L);
          long before = bytesReadByThisThread();
          SharedFiles.lines(rank.world(), file).forEach(line -> {});
          assertThat(bytesReadByThisThread() - before).isBetween(share - 64L, share + 4096L);
        });
  }

  private static long bytesReadByThisThread() throws IOException {
    return Long.parseLong(
        Files.readAllLines(Path.of("/proc/thread-self/io")).get(0).replace("rchar: ", ""));
  }

  @Test
  void ranksInsideALongLineNeitherKeepItNorReadToItsEnd() throws IOException {
    int share = 2 << 20;
    Files.writeString(file, "x".repeat(RANKS * share));
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    job.run(
        rank -> {
          Stream<String> lines = SharedFiles.lines(rank.world(), file);
          long read = bytesReadByThisThread();
          long allocated = threads.getCurrentThreadAllocatedBytes();
          List<Integer> lengths = lines.map(String::length).toList();
          allocated = threads.getCurrentThreadAllocatedBytes() - allocated;
          read = bytesReadByThisThread() - read;
          assertThat(lengths).isEqualTo(rank.id() == 0 ? List.of(RANKS * share) : List.of());
          if (rank.id() > 0) {
            assertThat(allocated).isLessThan(share / 2);
            assertThat(read).isLessThan(share + share / 2);
          }
        });
  }

  @Test
  void badBytesFailOnlyTheRankThatHasTheirLineAndNameTheirPlace() throws IOException {
    Files.writeString(file, "aaa\nbbb\ncé,\nddd\neeÃ", ISO_8859_1);
    job.run(
        rank -> {
          Stream<String> lines = SharedFiles.lines(rank.world(), file);
          if (rank.id() == 2 || rank.id() == 4) {
            assertThatThrownBy(lines::toList)
                .isExactlyInstanceOf(MusterException.class)
                .hasMessageContainingAll(
                    "rank " + rank.id() + " cannot read " + file,
                    rank.id() == 2 ? "0xe9 at offset 9 " : "0xc3 at offset 18 ",
                    "not valid UTF-8");
          } else {
            assertThat(lines.toList()).hasSize(1);
          }
        });
  }

  @Test
  void aFileThatOneRankCannotUseFailsTheCallOnAll() throws IOException {
    Path missing = folder.resolve("missing");
    Path wide = Files.writeString(folder.resolve("wide"), "a\nb\n", UTF_16);
    Path other = Files.writeString(folder.resolve("other"), "a\nc\n");
    Files.writeString(file, "a\nb\n");
    job.run(
        rank -> {
          Communicator world = rank.world();
          assertThatThrownBy(() -> SharedFiles.lines(world, rank.id() == 3 ? missing : file))
              .hasMessage("rank 3 cannot read " + missing + ": there is no such file");
          assertThatThrownBy(() -> SharedFiles.lines(world, folder))
              .hasMessageContaining("it is a folder");
          assertThatThrownBy(() -> SharedFiles.lines(world, wide))
              .hasMessageContaining("it is in UTF-16");
          assertThatThrownBy(() -> SharedFiles.lines(world, Path.of("/proc/version")))
              .hasMessageContaining("does not tell its size");
          assertThatThrownBy(() -> SharedFiles.lines(world, rank.id() == 1 ? other : file))
              .isInstanceOf(MismatchException.class);
          assertThat(world.allReduce(SharedFiles.lines(world, file).count(), Op.SUM)).isEqualTo(2);
        });
  }

  @Test
  void aStreamThatIsClosedEarlyReadsNoFurther() throws IOException {
    Files.writeString(file, "line\n".repeat(100_000));
    job.run(
        rank -> {
          Iterator<String> rest;
          try (Stream<String> lines = SharedFiles.lines(rank.world(), file)) {
            rest = lines.iterator();
            assertThat(rest.next()).isEqualTo("line");
          }
          assertThatThrownBy(() -> rest.forEachRemaining(line -> {}))
              .isInstanceOf(IllegalStateException.class)
              .hasMessageContaining("are closed");
        });
  }

  @Test
  void aFileThatGrowsIsReadAsItWasAndOneThatShrinksIsAnError() throws IOException {
    Files.writeString(file, "line\n".repeat(100));
    job.run(
        rank -> {
          Communicator world = rank.world();
          Stream<String> first = SharedFiles.lines(world, file);
          Stream<String> second = SharedFiles.lines(world, file);
          Files.writeString(file, "more\n", StandardOpenOption.APPEND);
          world.barrier();
          assertThat(first.toList()).hasSize(20).containsOnly("line");
          world.barrier();
          Files.write(file, "".getBytes(UTF_8));
          assertThatThrownBy(second::toList).hasMessageContaining("it ends too soon");
        });
  }
}
