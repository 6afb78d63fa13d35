package io.muster.test.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileErrorsTest {
  private static final long[] SHAPE = {3, 4};
  private static LocalJob job;

  @TempDir Path folder;
  private Path file;
  private byte[] old;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.IN_JVM, 3);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  @BeforeEach
  void writeTheOldFile() throws IOException {
    file = folder.resolve("a.npy");
    job.run(
        rank ->
            SharedFiles.write(
                rank.world(), file, Slice.of(new double[] {1, 2, 3, 4}), row(rank.world())));
    old = Files.readAllBytes(file);
  }

  private static SharedFiles.Part row(Communicator world) {
    return SharedFiles.part(SHAPE, new long[] {world.rank(), 0}, new int[] {1, 4});
  }

  private static Slice four() {
    return Slice.of(new double[4]);
  }

  private void assertFailsAlike(Class<?> type, String reason, Consumer<Communicator> call) {
    Set<String> messages = ConcurrentHashMap.newKeySet();
    job.run(
        rank -> {
          Throwable thrown = catchThrowable(() -> call.accept(rank.world()));
          assertThat(thrown).isExactlyInstanceOf(type).hasMessageContaining(reason);
          messages.add(thrown.getMessage());
          assertThat(rank.world().allReduce(1, Op.SUM)).isEqualTo(3);
        });
    assertThat(messages).hasSize(1);
    assertThat(file).hasBinaryContent(old);
    assertThat(folder).isDirectoryNotContaining("glob:**.tmp");
  }

  @Test
  void ranksThatDisagreeWriteNothing() {
    assertFailsAlike(
        IllegalArgumentException.class,
        "rank 1 cannot write " + file + ": its slice is double[5]",
        world ->
            SharedFiles.write(world, file, Slice.of(new double[4 + world.rank()]), row(world)));
    assertFailsAlike(
        MismatchException.class,
        "its slice is of int, but rank 0's of double",
        world ->
            SharedFiles.write(
                world, file, world.rank() == 2 ? Slice.of(new int[4]) : four(), row(world)));
    assertFailsAlike(
        MismatchException.class,
        "the shape [4, 4], but rank 0 [3, 4]",
        world ->
            SharedFiles.write(
                world,
                file,
                four(),
                SharedFiles.part(new long[] {3 + world.rank(), 4}, new long[2], new int[] {1, 4})));
    assertFailsAlike(
        MismatchException.class,
        "overlaps rank 1's",
        world ->
            SharedFiles.write(
                world, file, four(), SharedFiles.part(SHAPE, new long[2], new int[] {1, 4})));
    assertFailsAlike(
        MismatchException.class,
        "only 12 of the 15 elements",
        world ->
            SharedFiles.write(
                world,
                file,
                four(),
                SharedFiles.part(
                    new long[] {3, 5}, new long[] {world.rank(), 0}, new int[] {1, 4})));
    assertFailsAlike(
        MismatchException.class,
        "rank 0 names another file",
        world -> SharedFiles.write(world, folder.resolve("part" + world.rank()), four()));
  }

  @Test
  void aFolderThatOneRankLacksOrDoesNotShareIsNamed() throws IOException {
    Path elsewhere = folder.resolve("elsewhere/a.npy");
    Consumer<Communicator> write =
        world -> SharedFiles.write(world, world.rank() == 2 ? elsewhere : file, four());
    assertFailsAlike(
        MusterException.class, "its host has no folder " + elsewhere.getParent(), write);
    Files.createDirectory(elsewhere.getParent());
    assertFailsAlike(MusterException.class, "not the one that rank 0 sees", write);
    assertFailsAlike(
        MusterException.class,
        "rank 2 cannot read " + elsewhere + ": there is no such file",
        world -> SharedFiles.read(world, world.rank() == 2 ? elsewhere : file, four(), row(world)));
    assertFailsAlike(
        MusterException.class, "it is a folder", world -> SharedFiles.write(world, folder, four()));
    assertFailsAlike(
        MusterException.class, "it is a folder", world -> SharedFiles.read(world, folder, four()));
  }

  @Test
  void copiesOfAFileAreReadOnlyIfTheyAreEqual() throws IOException {
    Path copy = Files.createDirectory(folder.resolve("elsewhere")).resolve("a.npy");
    Consumer<Communicator> read =
        world -> {
          double[] got = new double[4];
          SharedFiles.read(world, world.rank() == 0 ? file : copy, Slice.of(got), row(world));
          assertThat(got).containsExactly(1, 2, 3, 4);
        };
    Files.write(copy, old);
    job.run(rank -> read.accept(rank.world()));

    byte[] other = old.clone();
    other[other.length - 1]++;
    Files.write(copy, other);
    Files.setLastModifiedTime(copy, Files.getLastModifiedTime(file));
    assertFailsAlike(
        MismatchException.class,
        "rank 1 cannot read " + copy + ": it is not the file that rank 0 sees",
        read);
  }

  @Test
  void aFileOfAnotherShapeOrTypeIsNotRead() throws IOException {
    assertFailsAlike(
        MismatchException.class,
        "the value 2.0 at index [0, 1] does not fit a slice of boolean",
        world -> SharedFiles.read(world, file, Slice.of(new boolean[4]), row(world)));
    assertFailsAlike(
        MismatchException.class,
        "it holds double[3, 4], not double[12]",
        world -> SharedFiles.read(world, file, four()));
    Path bare = Files.write(folder.resolve("bare"), new byte[95]);
    assertFailsAlike(
        MismatchException.class,
        "it has 95 bytes, but an array of double[3, 4] takes 96",
        world -> SharedFiles.read(world, bare, four(), row(world)));
    assertFailsAlike(
        IllegalArgumentException.class,
        "only a .npy file",
        world -> SharedFiles.shape(world, bare));
  }

  @Test
  void aShortOrDamagedFileIsNotRead() throws IOException {
    String whole = new String(old, ISO_8859_1);
    assertUnreadable(whole.substring(0, 223), "it ends too soon, after 223 of 224 bytes");
    assertUnreadable(whole.substring(0, 40), "it ends too soon, after 40 bytes");
    assertUnreadable("", "it ends too soon, after 0 bytes");
    assertUnreadable(whole.replace("NUMPY", "NUMBY"), "not in NumPy's format");
    assertUnreadable(whole.replace("NUMPY\1", "NUMPY\4"), "version 4");
    assertUnreadable(whole.replace("NUMPY\1", "NUMPY\2"), "its header claims");
    assertUnreadable(whole.replace("False", "Maybe"), "it gives no fortran_order");
    assertUnreadable(whole.replace("(3, 4)", "(3,-4)"), "it gives the shape (3,-4)");
  }

  private void assertUnreadable(String content, String reason) throws IOException {
    Path damaged = Files.writeString(folder.resolve("damaged.npy"), content, ISO_8859_1);
    assertFailsAlike(
        MusterException.class,
        reason,
        world -> SharedFiles.read(world, damaged, four(), row(world)));
  }

  /** A limit on the size of files fails a write midway, as a full disk does, and needs no root. */
  @Test
  void aWriteThatRunsOutOfRoomOnOneRankFailsOnAll() {
    Launch launch = Launch.java(TooLarge.class).args(file.toString()).finish(0);
    assertThat(launch.stdout().lines())
        .hasSize(3)
        .allMatch(line -> line.matches("rank [12] cannot write .*a.npy: .+"));
    assertThat(file).hasBinaryContent(old);
    assertThat(folder).isDirectoryNotContaining("glob:**.tmp");
  }

  public static final class TooLarge {
    /** Any earlier, the limit would stop rank 0 from setting the file's length. */
    private static void limitFiles(String step) throws IOException, InterruptedException {
      if (step.equals("allToAll")) {
        String self = "--pid=" + ProcessHandle.current().pid();
        new ProcessBuilder("prlimit", self, "--fsize=4600000").start().waitFor();
      }
    }

    public static void main(String[] args) {
      Muster.builder()
          .ranks(3)
          .run(
              rank -> {
                try {
                  SharedFiles.write(
                      Steps.watched(rank.world(), TooLarge::limitFiles),
                      Path.of(args[0]),
                      Slice.of(new byte[4 << 20]));
                } catch (MusterException e) {
                  System.out.println(e.getMessage());
                }
              });
    }
  }

  @Test
  void aPartOutsideItsArrayIsRefused() {
    assertThatThrownBy(() -> SharedFiles.part(SHAPE, new long[] {2, 0}, new int[] {2, 4}))
        .hasMessage("there are no [2, 4] elements at [2, 0] in an array of [3, 4]");
    assertThatThrownBy(() -> SharedFiles.part(SHAPE, new long[1], new int[2]))
        .hasMessageContaining("number of dimensions");
    assertThatThrownBy(
            () -> SharedFiles.part(new long[] {1L << 40, 1L << 40}, new long[2], new int[2]))
        .hasMessageContaining("no file holds");
  }

  @Test
  void aDeathBeforeAnyStepLeavesTheOldFileOrTheWholeNewOne() throws IOException {
    byte[] fresh = Arrays.copyOf(Arrays.copyOf(old, 128), old.length);
    AtomicBoolean died = new AtomicBoolean(true);
    for (int step = 1; died.getAndSet(false); step++) {
      int fatal = step;
      Files.write(file, old);
      try (LocalJob mortal = LocalJob.start(Link.IN_JVM, 3)) {
        mortal.run(
            rank -> {
              Communicator world = rank.world();
              Runnable crash =
                  () -> {
                    if (world.rank() == fatal % 3) {
                      died.set(true);
                      rank.crash();
                    }
                  };
              try {
                SharedFiles.write(beforeCollective(world, fatal, crash), file, four(), row(world));
                assertThat(died).isFalse();
              } catch (RankFailedException expected) {
                world.acknowledgeFailures();
              }
            });
      }
      assertThat(Files.readAllBytes(file)).isIn(died.get() ? old : fresh, fresh);
      assertThat(folder).isDirectoryNotContaining("glob:**.tmp");
    }
  }

  @Test
  void aRevocationEndsAWriteOnEveryRank() {
    job.run(
        rank -> {
          Communicator world = rank.world().duplicate();
          Communicator revoking =
              world.rank() == 1 ? beforeCollective(world, 10, world::revoke) : world;
          assertThatThrownBy(() -> SharedFiles.write(revoking, file, four(), row(world)))
              .isInstanceOf(RevokedException.class);
        });
    assertThat(file).hasBinaryContent(old);
    assertThat(folder).isDirectoryNotContaining("glob:**.tmp");
  }

  private static Communicator beforeCollective(Communicator world, int nth, Runnable action) {
    AtomicInteger calls = new AtomicInteger();
    return Steps.watched(
        world,
        step -> {
          if (calls.incrementAndGet() == nth) {
            action.run();
          }
        });
  }
}
